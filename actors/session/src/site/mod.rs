//! Reading a version as a site: its pages, what its URLs lead to, and which file does what.

mod archive;
mod hints;
mod resource;
mod search;
mod source_map;
mod styles;
mod usage;

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_browser::{self as browser, Renderer};
use agentic_html_engine::Document;
use agentic_html_files::{FileKind, pages_under};
use agentic_html_model::{Id, VersionNo, Viewport};
use globset::GlobBuilder;

pub(crate) use self::styles::RuleName;
pub(crate) use self::usage::{files_used_by, pages_using};
pub use self::{
    archive::zip,
    hints::StyleHints,
    resource::{Asked, OpenFile, Requester, Resource, open_file, resource},
    search::find_text,
    styles::{Declaration, Rule, StyleQuery, Variable, styles},
    usage::{affected_pages, listed_url},
};
use crate::{Error, Result, Session, Snapshot, cores::blocking, render::page_url, state::State, sync};

/// One page of one version, parsed.
#[derive(Clone)]
pub struct Page {
    pub snapshot: Arc<Snapshot>,
    pub path: String,
    pub document: Arc<Document>,
}

impl Page {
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
    let (snapshot, named) = file(session, version, path).await?;
    if snapshot.kind_of(&named) != FileKind::Page {
        return Err(Error::invalid("path", format!("must name a page, and {named} is not one")));
    }
    if let Some(selector) = selector.filter(|_| path.is_none() && snapshot.pages().nth(1).is_some()) {
        check_entry_is_meant(session, &*session.state().await?, &snapshot, "path", selector).await?;
    }
    Ok(Page { document: session.document(&snapshot, &named).await?, snapshot, path: named })
}

/// A version that holds the file at `path`, by default its entry, and that path as we spell it.
pub async fn file(
    session: &Session,
    version: Id<VersionNo>,
    path: Option<&str>,
) -> Result<(Arc<Snapshot>, String)> {
    let path = path.map(plain_path);
    let snapshot = holding(session, version, Vec::from_iter(path.clone())).await?;
    let path = path.unwrap_or_else(|| snapshot.entry.clone());
    if snapshot.files.contains(&path) { Ok((snapshot, path)) } else { Err(Error::no_file(&path)) }
}

/// The version, once it has taken in the local pages among `paths`. A guest cannot ask for one by name.
pub(crate) async fn holding(
    session: &Session,
    version: Id<VersionNo>,
    mut paths: Vec<String>,
) -> Result<Arc<Snapshot>> {
    let snapshot = session.snapshot(version).await?;
    paths.retain(|path| FileKind::of(path) == FileKind::Page && !snapshot.files.contains(path));
    if paths.is_empty() || session.call.is_guest || session.record().await?.file.is_none() {
        return Ok(snapshot);
    }
    Box::pin(sync::join(session, paths)).await?;
    session.snapshot(version).await
}

pub(crate) fn plain_path(path: &str) -> String {
    let path = path.replace('\\', "/");
    path.strip_prefix("./").unwrap_or(&path).into()
}

/// A selector that was copied from a note on another page may well match something in the entry too.
pub(crate) async fn check_entry_is_meant(
    session: &Session,
    state: &State,
    snapshot: &Snapshot,
    parameter: &str,
    selector: &str,
) -> Result<()> {
    let mut noted = BTreeMap::<_, Vec<_>>::new();
    for tracked in state.sent_notes().filter(|it| it.note.state.is_pending() && it.note.body.path.is_some()) {
        let pins = state
            .placement(tracked, snapshot.id.part)
            .into_iter()
            .flat_map(|it| it.more.iter().chain([&it.main]));
        let selectors = pins.filter_map(|pin| Some(pin.current.as_ref()?.selector.clone()));
        noted.entry(snapshot.page_of(&tracked.note)).or_default().extend(selectors);
    }
    for (other, selectors) in noted {
        let (Some(page), selector) = (session.usable_document(snapshot, other).await?, selector.to_owned())
        else {
            continue;
        };
        let is_noted = move || {
            page.resolve(&selector)
                .is_ok_and(|meant| selectors.iter().any(|it| page.resolve(it).ok() == Some(meant)))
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

/// The files of this kind that `pattern` names: itself, or those that match it as a glob.
pub async fn matching(
    session: &Session,
    version: Id<VersionNo>,
    parameter: &str,
    pattern: &str,
    kind: FileKind,
) -> Result<(Arc<Snapshot>, Vec<String>)> {
    let (pattern, snapshot) = (plain_path(pattern), session.snapshot(version).await?);
    let Some(first_wild) = pattern.find(['*', '?', '[', '{']).filter(|_| !snapshot.files.contains(&pattern))
    else {
        return Ok((holding(session, version, vec![pattern.clone()]).await?, vec![pattern]));
    };
    let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
    let glob = glob
        .map_err(|cause| Error::invalid(parameter, format!("is not a glob: {}", cause.kind())))?
        .compile_matcher();

    let (record, mut on_disk) = (session.record().await?, Vec::new());
    let (site, folder) = (
        session.site(&record),
        pattern[..first_wild].rsplit_once('/').map_or("", |(folder, _)| folder).to_owned(),
    );
    // A folder's session holds its pages already.
    if kind == FileKind::Page
        && !session.call.is_guest
        && record.file.is_some_and(|file| file.folder.is_none())
    {
        on_disk = blocking(move || pages_under(&site, &folder)).await?;
        on_disk.retain(|path| glob.is_match(path));
    }
    let snapshot = holding(session, version, on_disk).await?;
    let paths = snapshot.files.paths().filter(|path| snapshot.kind_of(path) == kind && glob.is_match(path));
    let paths = paths.map(Into::into).collect();
    Ok((snapshot, paths))
}

/// The URL path at which a preview shows a page, by default the entry.
pub async fn url_of(session: &Session, path: Option<&str>) -> Result<String> {
    let record = session.record().await?;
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
