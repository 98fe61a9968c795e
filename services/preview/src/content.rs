//! The answer to one request: the page with our overlay in it, or an asset.

use agentic_html_model::{Id, SessionKey, VersionNo};
use agentic_html_session::{
    Result, Session, Sessions,
    site::{self, Asked, OpenFile, Page, Requester, Resource},
};
use axum::{
    http::{HeaderMap, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Redirect, Response},
};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::range;

pub(crate) const OVERLAY_PATH: &str = "__agentic-html/overlay.js";
/// The overlay asks with this for its page as a version has it, to bring an edit in without a reload.
const VERSION_HEADER: &str = "agentic-html-version";

/// What a label shows, and to whom.
pub(crate) struct Shown {
    pub(crate) key: SessionKey,
    pub(crate) grant: String,
    pub(crate) requester: Requester,
    /// By default, the head.
    pub(crate) version: Option<VersionNo>,
    /// The browser may hold what another page stored on this origin.
    pub(crate) has_changed_hands: bool,
    /// The URL's path starts with the label, which an app would take for a part of its route.
    pub(crate) is_under_label: bool,
    /// The origin is a port, which another session may have next.
    pub(crate) is_on_port: bool,
}

pub(crate) async fn serve(
    sessions: &Sessions,
    shown: Option<Shown>,
    request: &Parts,
    path: &str,
) -> Result<Response> {
    if ![Method::GET, Method::HEAD].contains(&request.method) {
        return Ok((StatusCode::METHOD_NOT_ALLOWED, "A preview only shows pages.").into_response());
    }
    // A service worker would outlive its page and answer for the next version.
    if request.headers.contains_key("service-worker") {
        return Ok(StatusCode::FORBIDDEN.into_response());
    }
    if path == OVERLAY_PATH {
        let script = agentic_html_studio::overlay_script();
        // The studio asks for it too, to learn whether this origin can be reached.
        let headers = [(header::CONTENT_TYPE, "text/javascript"), (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
        return Ok((headers, script).into_response());
    }
    let Some(shown) = shown else { return Ok(not_found()) };
    let text_of = |name: &str| request.headers.get(name).and_then(|value| value.to_str().ok());
    let named = text_of(VERSION_HEADER).and_then(|id| id.parse::<Id<VersionNo>>().ok());
    let named = named.filter(|id| id.session == shown.key.session).map(|id| id.part);
    let (session, requester, version) =
        (sessions.internal(&shown.key), shown.requester, named.or(shown.version));
    // Only a browser that is going somewhere asks for XHTML. `Sec-Fetch-Dest` is not sent over plain HTTP.
    let is_navigation = named.is_some()
        || text_of("accept").is_some_and(|accepted| accepted.contains("application/xhtml+xml"));
    let is_fetched = !is_navigation && text_of("sec-fetch-dest") == Some("empty");
    match site::resource(&session, Asked { requester, version, url: path, is_navigation }).await? {
        Some(Resource::Page(page)) if is_fetched => {
            let file = site::open_file(&session, &page.snapshot, &page.path).await?;
            of_file(&session, version, &request.headers, file).await
        }
        Some(Resource::Page(page)) => with_overlay(&session, page, &shown).await,
        Some(Resource::File(file)) => of_file(&session, version, &request.headers, file).await,
        Some(Resource::Folder) => {
            let (name, query) =
                (request.uri.path().rsplit('/').next().unwrap_or_default(), request.uri.query());
            Ok(Redirect::temporary(&format!(
                "./{name}/{}",
                query.map(|it| format!("?{it}")).unwrap_or_default()
            ))
            .into_response())
        }
        None => Ok(not_found()),
    }
}

pub(crate) fn not_found() -> Response {
    // Safari shows the overlay this header of a failed load, but not its status.
    (StatusCode::NOT_FOUND, [("server-timing", "agentic-html-missing")], "This preview has no such file.")
        .into_response()
}

async fn with_overlay(session: &Session, page: Page, shown: &Shown) -> Result<Response> {
    // Browsers obey the header only on loopback and over HTTPS. The overlay does the same elsewhere.
    let clear = shown.has_changed_hands.then_some([("clear-site-data", r#""storage""#)]);
    let hides_label = shown.is_under_label && session.record().await?.is_single_page;
    let flags = [(shown.has_changed_hands, " data-clear-storage"), (hides_label, " data-hide-label")];
    let flags: String = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect();
    let (version, path) = (page.snapshot.id, utf8_percent_encode(&page.path, NON_ALPHANUMERIC));
    let overlay = format!(
        r#"<script src="/{OVERLAY_PATH}" data-version="{version}" data-path="{path}"{flags}></script>"#
    );
    let html = session.cores().run_over(page.size(), move || page.document.stamped(&overlay)).await?;
    Ok(([(header::CONTENT_TYPE, "text/html; charset=utf-8")], clear, html).into_response())
}

async fn of_file(
    session: &Session,
    version: Option<VersionNo>,
    request: &HeaderMap,
    file: OpenFile,
) -> Result<Response> {
    let (media_type, size) = (file.media_type, file.size);
    if !matches!(media_type, "text/css" | "text/javascript") {
        return Ok(([(header::CONTENT_TYPE, media_type)], range::respond(request, file)).into_response());
    }
    // A stylesheet or script takes its page's encoding, and we serve every page as UTF-8.
    let version = session.id().id(version.unwrap_or(session.record().await?.head));
    let encoding = site::page(session, version, None, None).await?.document.encoding();
    if encoding == "UTF-8" {
        return Ok(([(header::CONTENT_TYPE, media_type)], range::respond(request, file)).into_response());
    }
    let bytes = file.read(0..size).await?;
    let charset =
        if str::from_utf8(&bytes).is_ok() { String::new() } else { format!("; charset={encoding}") };
    Ok(([(header::CONTENT_TYPE, format!("{media_type}{charset}"))], bytes).into_response())
}
