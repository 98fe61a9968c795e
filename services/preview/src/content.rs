//! The answer to one request: the page with our overlay in it, or an asset.

use std::sync::Arc;

use agentic_html_session::{OpenAsset, Page, Requester, Resource, Result, Sessions};
use agentic_html_store::{SessionKey, VersionNo};
use axum::{
    http::{HeaderMap, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};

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
    match sessions.resource(&key, requester, version, path).await? {
        Some(Resource::Page(page)) => with_overlay(sessions, page, has_changed_hands).await,
        Some(Resource::Asset(asset)) => of_asset(&request.headers, asset).await,
        None => Ok(not_found()),
    }
}

pub(crate) fn not_found() -> Response {
    (StatusCode::NOT_FOUND, "This preview has no such file.").into_response()
}

async fn with_overlay(sessions: &Sessions, page: Arc<Page>, clears_storage: bool) -> Result<Response> {
    // Browsers obey the header only on loopback and over HTTPS. The overlay does the same elsewhere.
    let clear = clears_storage.then_some([("clear-site-data", r#""storage""#)]);
    let flag = if clears_storage { " data-clear-storage" } else { "" };
    let overlay = format!(r#"<script src="/{OVERLAY_PATH}" data-version="{}"{flag}></script>"#, page.id);
    let html = sessions.compute_over(page.size(), move || page.document.stamped(&overlay)).await?;
    Ok(([(header::CONTENT_TYPE, "text/html; charset=utf-8")], clear, html).into_response())
}

async fn of_asset(request: &HeaderMap, asset: OpenAsset) -> Result<Response> {
    let (media_type, encoding) = (asset.media_type, asset.page_encoding);
    // A stylesheet or script takes its page's encoding, and we serve every page as UTF-8.
    if matches!(media_type, "text/css" | "text/javascript") && encoding != "UTF-8" {
        let bytes = asset.read_whole().await?;
        let charset =
            if str::from_utf8(&bytes).is_ok() { String::new() } else { format!("; charset={encoding}") };
        return Ok(([(header::CONTENT_TYPE, format!("{media_type}{charset}"))], bytes).into_response());
    }
    Ok(([(header::CONTENT_TYPE, media_type)], range::respond(request, asset)).into_response())
}
