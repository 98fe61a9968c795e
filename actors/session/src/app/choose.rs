//! Which capture a caller means.

use std::sync::Arc;

use agentic_html_model::{Note, VersionNo};

use super::{
    capture::{in_our_browser, listed, load},
    identity::find_again,
};
use crate::{CapturedPage, Result, Session, Snapshot, state::State};

/// The newest pending note whose element has this very selector, on `route` if one is given.
pub(crate) fn note_for<'a>(
    state: &'a State,
    version: VersionNo,
    route: Option<&str>,
    selector: &str,
) -> Option<&'a Note> {
    let found = state.sent_notes().rfind(|tracked| {
        let pins = state
            .stored_placement(tracked, version)
            .into_iter()
            .flat_map(|it| it.more.iter().chain([&it.main]));
        tracked.note.state.is_pending()
            && route.is_none_or(|route| tracked.note.body.path.as_deref() == Some(route))
            && pins.filter_map(|pin| pin.current.as_ref()).any(|anchor| anchor.selector == selector)
    });
    found.map(|tracked| &*tracked.note)
}

/// A route with its fragment, by which some routers choose the page.
pub(crate) fn address(route: &str, fragment: Option<&str>) -> String {
    fragment
        .filter(|it| !it.is_empty())
        .map_or_else(|| route.into(), |fragment| format!("{route}#{fragment}"))
}

pub(crate) fn address_of(note: &Note) -> String {
    address(note.body.path.as_deref().unwrap_or("/"), note.body.fragment.as_deref())
}

/// The page at `route` with the files of `snapshot`.
///
/// What the reviewer saw comes first, since a menu may be open in it. But it must have the element that is wanted.
pub(crate) async fn showing(
    session: &Session,
    snapshot: &Snapshot,
    route: &str,
    selector: Option<&str>,
) -> Result<Arc<CapturedPage>> {
    let (state, files) = (session.state().await?, snapshot.files.fingerprint());
    let note = selector.and_then(|selector| note_for(&state, snapshot.id.part, Some(route), selector));
    let mut of_note = None;
    if let Some(seen) = note.and_then(|note| note.body.capture.as_ref()) {
        let is_current = session.snapshot_in(&state.record, seen.version).await?.files.fingerprint() == files;
        // A guest's capture was never traced.
        match load(session, seen.blob).await? {
            Some(page) if is_current && page.capture.guest.is_none() => return Ok(page),
            page => of_note = page,
        }
    }
    let in_a_tab = listed(session, |it| it.is_from_tab && it.files == files && it.route == route).await?;
    let in_a_tab = match in_a_tab {
        Some((page, is_fresh)) if has_element(session, &page, selector, of_note.as_ref()).await? => {
            match is_fresh {
                true => return Ok(page),
                false => Some(page),
            }
        }
        _ => None,
    };
    let opened = state.record.dev_server().filter(|server| server.route == route);
    let address =
        note.map_or_else(|| address(route, opened.and_then(|it| it.fragment.as_deref())), address_of);
    match in_our_browser(session, snapshot, &address, session.renderer().default_viewport().into()).await {
        Ok(page) if has_element(session, &page, selector, of_note.as_ref()).await? => Ok(page),
        ours => in_a_tab.or(of_note).map_or(ours, Ok),
    }
}

/// A note's selector means the note's element, and in a later page it may have come to name another.
async fn has_element(
    session: &Session,
    page: &Arc<CapturedPage>,
    selector: Option<&str>,
    of_note: Option<&Arc<CapturedPage>>,
) -> Result<bool> {
    let Some(selector) = selector else { return Ok(true) };
    Ok(match (page.document.resolve(selector).ok(), of_note) {
        (found @ Some(_), Some(of_note)) => find_again(session, of_note, selector, page).await? == found,
        (found, _) => found.is_some(),
    })
}
