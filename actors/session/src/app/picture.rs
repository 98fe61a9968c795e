//! Which capture shows a note's element in a version.

use std::sync::Arc;

use agentic_html_browser::RenderError;
use agentic_html_engine::{Anchor, NodeId};
use agentic_html_model::{Note, NoteCapture};

use super::{
    capture::{in_our_browser, load},
    choose::address_of,
    identity::find_again,
};
use crate::{CapturedPage, Error, Result, Session, Snapshot};

type Found = (Arc<CapturedPage>, Option<NodeId>);

/// Until the note is answered, that is what the reviewer saw. Later it is their tab again, or else our browser.
pub(crate) async fn picturing(
    session: &Session,
    snapshot: &Snapshot,
    note: &Note,
    seen: &NoteCapture,
    anchor: Anchor,
) -> Result<Found> {
    let not_for_guests = || RenderError::Page("a guest sees only their own notes, as they made them".into());
    let own = match load(session, seen.blob).await? {
        None if session.call.is_guest => return Err(not_for_guests().into()),
        own => own.ok_or(RenderError::Gone)?,
    };
    // An edit that is recorded was saved, and became a version, before the one that answers the note.
    let is_as_seen = note.answers().next().is_none_or(|first| snapshot.id.part < first);
    if is_as_seen || snapshot.version.fork {
        let element = own.document.resolve(&anchor.selector).ok();
        return Ok((own, element));
    }
    if session.call.is_guest {
        return Err(not_for_guests().into());
    }

    let (files, route) = (snapshot.files.fingerprint(), snapshot.page_of(note));
    let captures = session.record().await?.captures.into_iter().rev();
    for in_a_tab in captures.filter(|it| it.is_from_tab && it.files == files && it.route == route) {
        if let Some(page) = load(session, in_a_tab.blob).await?
            && let found @ Some(_) = find_again(session, &own, &anchor.selector, &page).await?
        {
            return Ok((page, found));
        }
    }
    let (address, viewport) = (address_of(note), session.renderer().default_viewport().into());
    let viewport = note.body.viewport.unwrap_or(viewport);
    let ours = match in_our_browser(session, snapshot, &address, viewport).await {
        // The server no longer has those files, but the change is among those that it has.
        Err(Error::Stale { latest }) => {
            in_our_browser(session, &*session.snapshot(latest).await?, &address, viewport).await
        }
        ours => ours,
    };
    let ours = ours?;
    let element = find_again(session, &own, &anchor.selector, &ours).await?;
    Ok((ours, element))
}
