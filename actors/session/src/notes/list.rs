use agentic_html_model::{Id, NoteState, VersionNo};

use super::{PlacedNote, located, place};
use crate::{Result, Session, contents::expect_page};

pub struct Listing {
    /// Oldest first.
    pub notes: Vec<PlacedNote>,
    pub head: Id<VersionNo>,
    /// Pending notes that never reached the version listed.
    pub newer_pending: usize,
}

/// The notes made on a version and the pending ones carried to it. With `all`, the others too.
pub async fn list(session: &Session, version: Id<VersionNo>, all: bool) -> Result<Listing> {
    let state = session.state().await?;
    expect_page(&state.record, session.id())?;
    state.check_version(version)?;
    let (mut listed, mut newer_pending) = (Vec::new(), 0);
    for tracked in state.sent_notes() {
        let is_pending = tracked.note.state.is_pending();
        if all || is_pending || tracked.note.made_on == version.part {
            match located(&state, tracked, version) {
                Some(note) => listed.push(note),
                None => newer_pending += usize::from(is_pending),
            }
        }
    }
    Ok(Listing { notes: place(session, listed).await?, head: state.head(), newer_pending })
}

/// The head, and the caller's drafts in it.
pub async fn drafts(session: &Session) -> Result<(Id<VersionNo>, Vec<PlacedNote>)> {
    let (state, author) = (session.state().await?, &session.call.principal.author);
    expect_page(&state.record, session.id())?;
    let own =
        state.notes.values().filter(|it| it.note.state == NoteState::Draft && it.note.author.id == author.id);
    let own = own.filter_map(|draft| located(&state, draft, state.head())).collect();
    Ok((state.head(), place(session, own).await?))
}
