//! Reads from a version's pages where its notes point.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_model::{Note, Placement};

use crate::{
    Result, Session, Snapshot,
    state::{Position, State, TrackedNote},
};

/// `None` if the note never reached that version.
pub(crate) async fn of_note(
    session: &Session,
    state: &State,
    snapshot: &Snapshot,
    tracked: &TrackedNote,
) -> Result<Option<Arc<Placement>>> {
    let Some(position) = state.position(tracked, snapshot.id.part) else { return Ok(None) };
    Ok(of_notes(session, snapshot, vec![(&*tracked.note, position)]).await?.pop())
}

/// One for each, in their order.
pub(crate) async fn of_notes(
    session: &Session,
    snapshot: &Snapshot,
    notes: Vec<(&Note, Position)>,
) -> Result<Vec<Arc<Placement>>> {
    let (mut placements, mut by_page) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (index, (note, position)) in notes.into_iter().enumerate() {
        placements.push(position.stored.clone());
        if position.offsets.is_some() {
            by_page.entry(snapshot.page_of(note)).or_default().push((index, position));
        }
    }
    for (path, positions) in by_page {
        let page = session.usable_document(snapshot, path).await?;
        let read = move || -> Vec<_> {
            positions.into_iter().map(|(index, position)| (index, position.on(page.as_deref()))).collect()
        };
        for (index, placement) in session.cores().run_in_place(0, read).await? {
            placements[index] = placement;
        }
    }
    Ok(placements)
}
