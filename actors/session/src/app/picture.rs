//! Which capture shows a note's element in a version.

use std::sync::Arc;

use agentic_html_browser::RenderError;
use agentic_html_engine::{Anchor, Edit, NodeId};
use agentic_html_model::{Note, NoteCapture};

use super::{
    capture::{in_our_browser, listed, load},
    choose::address_of,
    rules::{fingerprint, refuse_guest},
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
    let own = load(session, seen.blob).await?.ok_or(RenderError::Gone)?;
    // An edit that is recorded was saved, and became a version, before the one that answers the note.
    let is_as_seen = note.answers().next().is_none_or(|first| snapshot.id.part < first);
    if is_as_seen || snapshot.version.fork {
        let element = own.document.resolve(&anchor.selector).ok();
        return Ok((own, element));
    }
    refuse_guest(session, &session.record().await?)?;

    let (files, route) = (fingerprint(&snapshot.files), snapshot.page_of(note));
    let in_a_tab = listed(session, |it| it.is_from_tab && it.files == files && it.route == route).await?;
    if let Some((page, _)) = in_a_tab
        && let found @ (_, Some(_)) = find_again(session, &own, &anchor, page).await?
    {
        return Ok(found);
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
    find_again(session, &own, &anchor, ours?).await
}

async fn find_again(
    session: &Session,
    old: &CapturedPage,
    anchor: &Anchor,
    page: Arc<CapturedPage>,
) -> Result<Found> {
    let (old, new, anchor) = (old.document.clone(), page.document.clone(), anchor.clone());
    let find = move || {
        let moved = old.reanchor(&anchor, &Edit::between(old.bytes(), new.bytes()), &new);
        new.resolve(&moved.unwrap_or(anchor).selector).ok()
    };
    Ok((page, session.cores().run(find).await?))
}
