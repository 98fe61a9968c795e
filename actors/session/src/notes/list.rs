use agentic_html_model::{Id, Note, NoteNo, NoteState, VersionNo};

use super::{PlacedNote, located, place};
use crate::{Result, Session, contents::expect_page};

pub struct Listing {
    /// Oldest first.
    pub notes: Vec<PlacedNote>,
    /// How many notes come before these, and how many there are in all.
    pub earlier: usize,
    pub count: usize,
    /// The first that did not fit.
    pub next: Option<NoteNo>,
    pub head: Id<VersionNo>,
    /// Pending notes that never reached the version listed.
    pub newer_pending: usize,
}

/// The notes made on a version and the pending ones carried to it. With `all`, the others too.
pub async fn list(session: &Session, version: Id<VersionNo>, all: bool) -> Result<Listing> {
    list_some(session, version, all, |_| true, (NoteNo(0), usize::MAX)).await
}

/// [`list`], with only `limit` of the wanted notes, from `first` on. Only those are looked up in their pages.
pub async fn list_some(
    session: &Session,
    version: Id<VersionNo>,
    all: bool,
    is_wanted: impl Fn(&Note) -> bool,
    (first, limit): (NoteNo, usize),
) -> Result<Listing> {
    let state = session.state().await?;
    expect_page(&state.record, session.id())?;
    state.check_version(version)?;
    let (mut listed, mut newer_pending) = (Vec::new(), 0);
    for tracked in state.sent_notes() {
        let is_pending = tracked.note.state.is_pending();
        let is_listed =
            (all || is_pending || tracked.note.made_on == version.part) && is_wanted(&tracked.note);
        if is_listed || is_pending {
            match located(&state, tracked, version) {
                Some(note) => listed.extend(is_listed.then_some(note)),
                None => newer_pending += usize::from(is_pending),
            }
        }
    }
    let (count, earlier) = (listed.len(), listed.partition_point(|it| it.note.number < first));
    let next = listed.get(earlier.saturating_add(limit)).map(|it| it.note.number);
    let notes = place(session, listed.into_iter().skip(earlier).take(limit).collect()).await?;
    Ok(Listing { notes, earlier, count, next, head: state.head(), newer_pending })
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
