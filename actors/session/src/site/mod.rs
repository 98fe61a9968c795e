//! Reading a version as a site: its pages, what its URLs lead to, and which file does what.

mod archive;
mod hints;
mod neighbours;
mod paths;
mod repeats;
mod resource;
mod search;
mod source_map;
mod styles;
mod unloaded;
mod usage;

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_browser::{self as browser, Renderer};
use agentic_html_engine::Document;
use agentic_html_files::FileKind;
use agentic_html_model::{DevServer, Id, VersionNo, Viewport};

pub use self::{
    archive::zip,
    hints::StyleHints,
    neighbours::look_at,
    paths::pages_matching,
    repeats::repeats,
    resource::{Asked, OpenFile, Requester, Resource, open_file, resource},
    search::find_text,
    styles::{Declaration, Rule, StyleQuery, Variable, styles},
    unloaded::{report_unloaded, unloaded_warnings},
    usage::{affected_pages, listed_url},
};
pub(crate) use self::{
    paths::{Globs, Matched, plain_path},
    styles::RuleName,
    usage::{files_used_by, pages_using},
};
use crate::{
    CapturedPage, Error, Result, Session, Snapshot, app,
    render::{Rendition, page_url},
    state::State,
};

/// One page of one version, parsed.
#[derive(Clone)]
pub struct Page {
    pub snapshot: Arc<Snapshot>,
    pub path: String,
    pub document: Arc<Document>,
    /// Set for a running app's page, whose `path` is a route.
    pub capture: Option<Arc<CapturedPage>>,
}

impl Page {
    pub(crate) fn of_capture(snapshot: Arc<Snapshot>, path: String, capture: Arc<CapturedPage>) -> Self {
        Self { snapshot, path, document: capture.document.clone(), capture: Some(capture) }
    }

    /// As the renderer loads it.
    pub(crate) async fn staged(&self, session: &Session, fragment: &str) -> Result<browser::Page> {
        match &self.capture {
            Some(capture) => app::staged(session, capture).await,
            None => Rendition::of(session, self.snapshot.clone()).await?.page(&self.path, fragment).await,
        }
    }

    pub fn size(&self) -> usize {
        self.document.bytes().len()
    }
}

/// The page at `path`, by default the one that the session opened at. `selector` is what the caller wants in it.
pub async fn page(
    session: &Session,
    version: Id<VersionNo>,
    path: Option<&str>,
    selector: Option<&str>,
) -> Result<Page> {
    if let Some(server) = session.dev_server().await? {
        return Box::pin(page_of_app(session, &server, version, path, selector)).await;
    }
    let (snapshot, named) = held_file(session, version, path).await?;
    if snapshot.kind_of(&named) != FileKind::Page {
        return Err(Error::invalid("path", format!("must name a page, and {named} is not one")));
    }
    if let Some(selector) = selector.filter(|_| path.is_none() && snapshot.pages().nth(1).is_some()) {
        check_entry_is_meant(session, &*session.state().await?, &snapshot, "path", selector).await?;
    }
    Ok(Page { document: session.document(&snapshot, &named).await?, snapshot, path: named, capture: None })
}

async fn page_of_app(
    session: &Session,
    server: &DevServer,
    version: Id<VersionNo>,
    path: Option<&str>,
    selector: Option<&str>,
) -> Result<Page> {
    let (snapshot, state) = (session.snapshot(version).await?, session.state().await?);
    app::refuse_guest(session, &state.record)?;
    let route = route_meant(&state, server, version.part, ("path", path), selector)?;
    let capture = app::showing(session, &snapshot, &route, selector).await?;
    Ok(Page::of_capture(snapshot, route, capture))
}

/// The route that is given, or else the one that the session opened at.
pub(crate) fn route_meant(
    state: &State,
    server: &DevServer,
    version: VersionNo,
    (parameter, path): (&str, Option<&str>),
    selector: Option<&str>,
) -> Result<String> {
    let noted_on = |route| selector.and_then(|selector| app::note_for(state, version, route, selector));
    match (path, noted_on(None).filter(|_| noted_on(Some(&server.route)).is_none())) {
        (None, Some(note)) => {
            let (entry, other) = (&server.route, app::address_of(note));
            let fault = format!(
                "is needed: without it the call means {entry}, but a pending note has that selector in {other}"
            );
            Err(Error::invalid(parameter, fault))
        }
        _ => app::checked_route(parameter, path.unwrap_or(&server.route)),
    }
}

/// A version that holds the file at `path`, by default its entry, and that path as we spell it.
pub async fn file(
    session: &Session,
    version: Id<VersionNo>,
    path: Option<&str>,
) -> Result<(Arc<Snapshot>, String)> {
    app::refuse(session).await?;
    held_file(session, version, path).await
}

async fn held_file(
    session: &Session,
    version: Id<VersionNo>,
    path: Option<&str>,
) -> Result<(Arc<Snapshot>, String)> {
    let path = path.map(plain_path);
    let snapshot = paths::holding(session, version, Vec::from_iter(path.clone())).await?;
    let path = path.unwrap_or_else(|| snapshot.entry.clone());
    if snapshot.files.contains(&path) { Ok((snapshot, path)) } else { Err(Error::no_file(&path)) }
}

/// A selector that was copied from a note on another page may well match something in the entry too.
pub(crate) async fn check_entry_is_meant(
    session: &Session,
    state: &State,
    snapshot: &Snapshot,
    parameter: &str,
    selector: &str,
) -> Result<()> {
    if snapshot.pages().nth(1).is_none() {
        return Ok(());
    }
    let mut noted = BTreeMap::<_, Vec<_>>::new();
    for tracked in state.sent_notes().filter(|it| it.note.state.is_pending() && it.note.body.path.is_some()) {
        let position = state.position(tracked, snapshot.id.part);
        noted.entry(snapshot.page_of(&tracked.note)).or_default().extend(position);
    }
    for (other, positions) in noted {
        let (Some(page), selector) = (session.usable_document(snapshot, other).await?, selector.to_owned())
        else {
            continue;
        };
        let is_noted = move || {
            page.resolve(&selector)
                .is_ok_and(|meant| positions.iter().flat_map(|it| it.elements(&page)).any(|it| it == meant))
        };
        if session.cores().run(is_noted).await? {
            let entry = &snapshot.entry;
            let fault = format!(
                "is needed: without it the call means {entry}, but a pending note has that selector in {other}"
            );
            return Err(Error::invalid(parameter, fault));
        }
    }
    Ok(())
}

/// The URL path at which a preview shows a page, by default the entry.
pub async fn url_of(session: &Session, path: Option<&str>) -> Result<String> {
    let record = session.record().await?;
    if let Some(server) = record.dev_server() {
        let opened = app::address(&server.route, server.fragment.as_deref());
        return Ok(app::checked_route("path", path.unwrap_or(&opened))?[1..].into());
    }
    let site = session.site(&record);
    Ok(page_url(&site, &record, path.unwrap_or(&site.entry)))
}

pub(crate) fn window(renderer: &Renderer, asked: Option<Viewport>) -> Result<browser::Viewport> {
    let (min, max) = (browser::Viewport::MIN_SIDE, browser::Viewport::MAX_SIDE);
    let unfit = || Error::invalid("viewport", format!("must be from {min} to {max} px on each side"));
    asked.map_or(Ok(renderer.default_viewport()), |it| {
        browser::Viewport::new(it.width, it.height).ok_or_else(unfit)
    })
}

pub(crate) fn nearest_window(renderer: &Renderer, seen: Option<Viewport>) -> browser::Viewport {
    seen.map_or(renderer.default_viewport(), |it| browser::Viewport::nearest(it.width, it.height))
}
