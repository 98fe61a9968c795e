//! Captures a page, traces it, and keeps it.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use agentic_html_browser::{self as browser, AppPage, AppVisit, RenderError, SignIn, connect, fetch};
use agentic_html_files::sources_but;
use agentic_html_model::{
    Capture, DevServer, File, Hash, Id, ListedCapture, Literal, Position, SignedDuration, Source, SourceKind,
    Trace, VersionNo, Viewport,
};
use agentic_html_source::{self as source, Captured, Project, Served};
use agentic_html_store::BlobUse;
use futures_util::{StreamExt, future::join_all, stream};
use tokio::time::sleep;
use url::Url;

use super::rules::checked_route;
use crate::{Call, CapturedPage, Error, Limit, Result, Session, Snapshot, cores::blocking, sync};

const CAPTURES_LISTED: usize = 100;
/// Of one page with the same files. A menu may be open in one, and closed in the next.
const STATES_OF_A_TAB: usize = 4;
/// An app's data changes while its files do not.
const FRESH_FOR: SignedDuration = SignedDuration::from_mins(5);
const STORAGE: Limit = Limit::new("storage_bytes", 5 << 20, "bytes of local storage");
/// A dev server learns of a save from its own watcher, a moment after we do.
const REBUILD_STARTS_WITHIN: Duration = Duration::from_millis(300);
/// Some restart whenever a file is saved.
const RESTART_PAUSES: [Duration; 10] = [Duration::from_millis(400); 10];
/// Modules, and then their source maps.
const ROUNDS_OF_FETCHES: usize = 4;
const FETCHES_AT_ONCE: usize = 8;

/// What a reviewer's tab shows.
pub struct FromTab {
    pub route: String,
    pub viewport: Viewport,
    /// What the capture script gave.
    pub reading: String,
    pub local_storage: BTreeMap<String, String>,
}

/// With the head, whose files it shows.
pub async fn capture_from_tab(session: &Session, tab: FromTab) -> Result<(Id<Hash>, Id<VersionNo>)> {
    let FromTab { route, viewport, reading, local_storage } = tab;
    let server =
        session.dev_server().await?.ok_or_else(|| Error::invalid("capture", "is for running apps"))?;
    let (route, head) = (checked_route("path", &route)?, level_with_disk(session).await?);
    Limit::new("page_bytes", 2 * session.limits().page_bytes, "bytes in a capture").check(reading.len())?;
    STORAGE.check(local_storage.iter().map(|(key, value)| key.len() + value.len()).sum())?;
    if !session.call.is_guest {
        session.disk().memory(&session.key, |memory| memory.sign_in.local_storage = local_storage);
    }
    let page = AppPage { reading, ..AppPage::default() };
    let capture = traced(session, &server, &head, route, page).await?;
    Ok((session.id().id(keep(session, &head, capture, viewport, true).await?.blob), head.id))
}

/// `None` if it is no longer kept. A guest gets only their own, since another's tab may be signed in.
pub(crate) async fn load(session: &Session, blob: Hash) -> Result<Option<Arc<CapturedPage>>> {
    let page = match session.contents().captures.get(&session.key, blob) {
        None => match session.store().blob(&session.key, blob).await? {
            Some(bytes) => parse(session, bytes.into()).await?,
            None => None,
        },
        cached => cached,
    };
    Ok(page.filter(|page| !session.call.is_guest || page.capture.guest == guest(session)))
}

fn guest(session: &Session) -> Option<String> {
    session.call.is_guest.then(|| session.call.principal.author.id.clone())
}

/// The newest of the listed captures that is wanted, and whether it is still fresh.
pub(crate) async fn listed(
    session: &Session,
    is_wanted: impl Fn(&ListedCapture) -> bool,
) -> Result<Option<(Arc<CapturedPage>, bool)>> {
    let Some(found) = session.record().await?.captures.into_iter().rfind(is_wanted) else { return Ok(None) };
    let is_fresh = session.store().now().duration_since(found.at) < FRESH_FOR;
    Ok(load(session, found.blob).await?.map(|page| (page, is_fresh)))
}

async fn parse(session: &Session, bytes: Arc<[u8]>) -> Result<Option<Arc<CapturedPage>>> {
    let limits = *session.limits();
    let page = session.cores().run(move || CapturedPage::read(&bytes, &limits)).await??.map(Arc::new);
    if let Some(page) = &page {
        session.contents().captures.insert(&session.key, page.blob, page.clone(), page.weight());
    }
    Ok(page)
}

/// The page as our own browser shows it with these files. Only the head's can be captured anew.
pub(crate) async fn in_our_browser(
    session: &Session,
    snapshot: &Snapshot,
    route: &str,
    viewport: Viewport,
) -> Result<Arc<CapturedPage>> {
    let name = format!("{} {route} {viewport:?}", session.id());
    let (_alone, files) = (session.lock_name(Hash::of(name.as_bytes())).await?, snapshot.files.fingerprint());
    let is_wanted = |it: &ListedCapture| {
        !it.is_from_tab && it.files == files && it.route == route && it.viewport == viewport
    };
    let earlier = listed(session, is_wanted).await?;
    match earlier {
        Some((page, true)) => Ok(page),
        // The app's data may have changed since, but an old capture is better than none.
        Some((page, false)) => capture_again(session, snapshot, route, viewport).await.or(Ok(page)),
        None => capture_again(session, snapshot, route, viewport).await,
    }
}

pub(crate) async fn capture_again(
    session: &Session,
    snapshot: &Snapshot,
    route: &str,
    viewport: Viewport,
) -> Result<Arc<CapturedPage>> {
    let (server, files) = (session.dev_server().await?.ok_or(Error::Busy)?, snapshot.files.fingerprint());
    let head = head_with(session, files).await?;
    let age = session.store().now().duration_since(head.version.created_at).unsigned_abs();
    sleep(REBUILD_STARTS_WITHIN.saturating_sub(age)).await;
    wait_until_up(&server).await?;

    let url = Url::parse(&format!("{}{}", server.origin(), checked_route("path", route)?));
    let visit = AppVisit {
        url: url.map_err(|fault| Error::invalid("path", format!("is not a route: {fault}")))?,
        viewport: browser::Viewport::nearest(viewport.width, viewport.height),
        sign_in: sign_in(session),
        script: source::capture_script(),
    };
    let page = Box::pin(session.renderer().read_app(session.key.tenant.as_str(), &visit)).await?;
    // Many apps send their front door elsewhere. Any other page that is not there is not to be mistaken for it.
    let is_there = page.path.trim_end_matches('/') == visit.url.path().trim_end_matches('/');
    if !is_there && visit.url.path() != "/" && route.split('#').next() != Some(&server.route) {
        let why = format!(
            "{route} leads to {:.200}. If that is a sign-in, have the reviewer open it first",
            page.path
        );
        return Err(RenderError::Page(why).into());
    }
    let capture = traced(session, &server, &head, route.into(), page).await?;
    // After a save in between, nobody can say which files made the page.
    head_with(session, files).await?;
    keep(session, &head, capture, viewport, false).await
}

/// A verdict needs the page as it was before the edit, and by then the server shows only the page after it.
pub(crate) fn prepare_verdicts(
    session: &Session,
    snapshot: Arc<Snapshot>,
    route: String,
) -> impl Future<Output = ()> + Send + use<> {
    let session = session.with_call(Call::internal(&session.key.tenant));
    async move {
        let viewports = session.renderer().viewports().iter();
        let captures =
            viewports.map(|&viewport| in_our_browser(&session, &snapshot, &route, viewport.into()));
        for error in join_all(captures.collect::<Vec<_>>()).await.into_iter().filter_map(Result::err) {
            tracing::debug!(%error, "a page was not captured before its edit");
        }
    }
}

async fn level_with_disk(session: &Session) -> Result<Arc<Snapshot>> {
    let (state, _) = Box::pin(sync::take_in_everything(session, &session.lock_chain().await?)).await?;
    session.head(&state).await
}

async fn head_with(session: &Session, files: Hash) -> Result<Arc<Snapshot>> {
    let head = level_with_disk(session).await?;
    if head.files.fingerprint() == files { Ok(head) } else { Err(Error::Stale { latest: head.id }) }
}

async fn wait_until_up(server: &DevServer) -> Result<()> {
    for pause in RESTART_PAUSES {
        if connect(server).await.is_ok() {
            return Ok(());
        }
        sleep(pause).await;
    }
    Err(Error::AppIsDown(server.origin()))
}

fn sign_in(session: &Session) -> SignIn {
    session.disk().memory(&session.key, |memory| memory.sign_in.clone())
}

async fn traced(
    session: &Session,
    server: &DevServer,
    head: &Arc<Snapshot>,
    route: String,
    AppPage { reading, errors, missing, .. }: AppPage,
) -> Result<Capture> {
    let limits = session.limits().of_page();
    let page = session.cores().run(move || Captured::read(&reading, limits)).await?;
    let page = page.map_err(|fault| Error::invalid("capture", format!("cannot be used: {fault}")))?;
    let mut capture = Capture {
        route,
        version: head.id.part,
        guest: guest(session),
        html: page.document.text().into(),
        numbers: page.numbers.clone(),
        traces: BTreeMap::new(),
        build_error: page.build_error.clone(),
        errors,
        missing,
    };
    // A guest could make up a page whose words lead to any string of the project.
    if !session.call.is_guest {
        let (served, project) = tokio::join!(served_for(session, server, &page), project(session, head));
        let project = project?;
        let trace = move || source::trace(&page, &served, &project);
        capture.traces =
            session.cores().run(trace).await?.into_iter().map(|(at, it)| (at, stored(it))).collect();
    }
    Ok(capture)
}

async fn served_for(session: &Session, server: &DevServer, page: &Captured) -> Served {
    let (mut served, cookies) = (Served::new(), &sign_in(session).cookies);
    for _ in 0..ROUNDS_OF_FETCHES {
        let fetches = page.wants(&served).into_iter().map(|target| async move {
            let fetched = fetch(server, &target, cookies).await;
            (target, fetched.map(|it| it.body.to_vec()))
        });
        let fetches = stream::iter(fetches.collect::<Vec<_>>()).buffer_unordered(FETCHES_AT_ONCE);
        served.extend(fetches.collect::<Vec<_>>().await);
    }
    served
}

/// Read from disk, which is quicker than the store. A file that has changed since `head` is left out.
pub(super) async fn project(session: &Session, head: &Arc<Snapshot>) -> Result<Project> {
    let (site, head) = (session.site(&session.record().await?), head.clone());
    let root = session.disk().project.display().to_string();
    blocking(move || {
        let files = sources_but(&site, |path| !head.files.contains(path));
        let unchanged =
            files.filter(|(path, bytes)| head.files.digest(path) == Some(File::of(bytes).digest()));
        Project { root, files: unchanged.map(|(path, bytes)| (path, bytes.into())).collect() }
    })
    .await
}

/// Like an attachment, it is kept for a day, or for as long as a note holds it.
async fn keep(
    session: &Session,
    head: &Snapshot,
    capture: Capture,
    viewport: Viewport,
    is_from_tab: bool,
) -> Result<Arc<CapturedPage>> {
    let route = capture.route.clone();
    let bytes: Arc<[u8]> = session.cores().run(move || serde_json::to_vec(&capture)).await??.into();
    let page = parse(session, bytes.clone()).await?.expect("a capture reads as it was written");
    let (write, blob) = (session.stage(BlobUse::Attachment, page.blob, bytes).await?, page.blob);
    let (files, is_listed) = (head.files.fingerprint(), !session.call.is_guest);
    let list = session.decide(move |turn| {
        turn.write(write);
        if is_listed {
            let all = &mut turn.state.record.captures;
            let key = (files, &route, viewport, is_from_tab);
            let is_alike = |it: &ListedCapture| (it.files, &it.route, it.viewport, it.is_from_tab) == key;
            all.retain(|it| it.blob != blob || !is_alike(it));
            if all.iter().filter(|it| is_alike(it)).count() >= if is_from_tab { STATES_OF_A_TAB } else { 1 } {
                all.extract_if(.., |it| is_alike(it)).next();
            }
            all.push(ListedCapture { blob, files, route, viewport, is_from_tab, at: turn.now });
            all.drain(..all.len().saturating_sub(CAPTURES_LISTED));
        }
        Ok(())
    });
    list.await.map(|()| page)
}

fn stored(source::Trace { source, candidates, literals }: source::Trace) -> Trace {
    let position = |source::Position { path, line, column }| Position { path, line, column };
    let source = source.map(|source::Source { at, kind, instances, used_from }| Source {
        at: position(at),
        kind: match kind {
            source::Kind::Tag => SourceKind::Tag,
            source::Kind::Component => SourceKind::Component,
        },
        instances,
        used_from: used_from.into_iter().map(position).collect(),
    });
    let literal =
        |source::Literal { at, range, text, instances }| Literal { at: position(at), range, text, instances };
    Trace {
        source,
        candidates: candidates.into_iter().map(|it| position(it).into()).collect(),
        literals: literals.into_iter().map(literal).collect(),
    }
}
