use std::sync::Arc;

use agentic_html_store::{Id, NoteNo, NoteState, SessionId, VersionNo};

use super::PlacedNote;
use crate::{Address, Call, Result, Sessions, actor::State};

pub struct Listing {
    /// Oldest first.
    pub notes: Vec<PlacedNote>,
    pub head: Id<VersionNo>,
    /// Pending notes that never reached the version listed.
    pub newer_pending: usize,
}

impl Sessions {
    /// The notes made on a version and the pending ones carried to it. With `all`, the others too.
    pub async fn notes(&self, call: &Call, version: Id<VersionNo>, all: bool) -> Result<Listing> {
        let state = self.state_with(call, version).await?;
        let mut listing =
            Listing { notes: Vec::new(), head: version.session.id(state.record.head), newer_pending: 0 };
        for tracked in state.sent_notes() {
            let is_pending = tracked.note.state.is_pending();
            match state.placed(tracked, version) {
                Some(placed) if all || is_pending || placed.note.made_on == version.part => {
                    listing.notes.push(placed);
                }
                Some(_) => {}
                None => listing.newer_pending += usize::from(is_pending),
            }
        }
        Ok(listing)
    }

    pub(crate) async fn note_in(
        &self,
        call: &Call,
        version: Id<VersionNo>,
        id: Id<NoteNo>,
    ) -> Result<PlacedNote> {
        let state = self.state_with(call, version).await?;
        let tracked = state.notes.get(&id.part).filter(|_| id.session == version.session);
        let sent = tracked.filter(|tracked| tracked.note.state != NoteState::Draft);
        sent.and_then(|tracked| state.placed(tracked, version)).ok_or_else(|| id.not_found())
    }

    /// The state of a page's session that has this version.
    async fn state_with(&self, call: &Call, version: Id<VersionNo>) -> Result<Arc<State>> {
        let state = self.state(call, version).await?;
        crate::sketch::expect_page(&state.record, version.session)?;
        if state.has_version(version.part) { Ok(state) } else { Err(version.not_found()) }
    }

    /// The head, and the caller's drafts in it.
    pub async fn drafts(&self, call: &Call, session: SessionId) -> Result<(Id<VersionNo>, Vec<PlacedNote>)> {
        let state = self.state(call, session).await?;
        crate::sketch::expect_page(&state.record, session)?;
        let own = state.notes.values().filter(|tracked| {
            tracked.note.state == NoteState::Draft && tracked.note.author.id == call.principal.author.id
        });
        Ok((
            session.id(state.record.head),
            own.filter_map(|draft| state.placed_in_head(draft, session)).collect(),
        ))
    }
}
