//! The answer to one request: the page with our overlay in it, or an asset.

use agentic_html_model::{SessionKey, VersionNo};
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

const OVERLAY_PATH: &str = "__agentic-html/overlay.js";

/// What a label shows, and to whom.
pub(crate) struct Shown {
    pub(crate) key: SessionKey,
    pub(crate) requester: Requester,
    /// By default, the head.
    pub(crate) version: Option<VersionNo>,
    /// The browser may hold what another page stored on this origin.
    pub(crate) has_changed_hands: bool,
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
        return Ok(([(header::CONTENT_TYPE, "text/javascript")], script).into_response());
    }
    let Some(Shown { key, requester, version, has_changed_hands }) = shown else { return Ok(not_found()) };
    let session = sessions.internal(&key);
    // Only a browser that is going somewhere asks for XHTML. `Sec-Fetch-Dest` is not sent over plain HTTP.
    let accepted = request.headers.get(header::ACCEPT).and_then(|accepted| accepted.to_str().ok());
    let is_navigation = accepted.is_some_and(|accepted| accepted.contains("application/xhtml+xml"));
    match site::resource(&session, Asked { requester, version, url: path, is_navigation }).await? {
        Some(Resource::Page(page)) => with_overlay(&session, page, has_changed_hands).await,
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
    (StatusCode::NOT_FOUND, "This preview has no such file.").into_response()
}

async fn with_overlay(session: &Session, page: Page, clears_storage: bool) -> Result<Response> {
    // Browsers obey the header only on loopback and over HTTPS. The overlay does the same elsewhere.
    let clear = clears_storage.then_some([("clear-site-data", r#""storage""#)]);
    let flag = if clears_storage { " data-clear-storage" } else { "" };
    let (version, path) = (page.snapshot.id, utf8_percent_encode(&page.path, NON_ALPHANUMERIC));
    let overlay = format!(
        r#"<script src="/{OVERLAY_PATH}" data-version="{version}" data-path="{path}"{flag}></script>"#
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
