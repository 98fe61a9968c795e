//! Serves a page under review, and its assets, from an origin that offers nothing else.
//!
//! The origin is `<grant>.localhost`. Where that cannot be reached it is a port of its own, with the
//! grant as the path's first segment, and a cookie for the root-relative URLs that leave it out.
//! A grant alone shows the head, and `<grant>-<number>` shows that version.

use std::sync::Arc;

use agentic_html_session::Resource;
use agentic_html_store::{SessionKey, VersionNo, ViewerCredential};
use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header, request::Parts},
    response::{AppendHeaders, IntoResponse, Response},
};
use percent_encoding::percent_decode_str;

use super::{cookies, range};
use crate::{ApiError, gateway::Gateway};

const OVERLAY_PATH: &str = "__agentic-html/overlay.js";
const GRANT_COOKIE: &str = "agentic_html_grant";

/// What a label shows: a session, and one version of it or else the head.
type Shown = (SessionKey, Option<VersionNo>);

pub(super) fn label_of_version(grant: &str, version: VersionNo) -> String {
    format!("{grant}-{}", version.0)
}

pub(super) async fn serve_on_host(gateway: &Gateway, grant: String, request: Parts) -> Response {
    let answer = async {
        let shown = shown_by(gateway, grant).await?;
        serve(gateway, shown, &request, &decoded_path(request.uri.path())).await
    };
    isolated(answer.await)
}

pub(crate) fn port_router(gateway: &Arc<Gateway>) -> Router {
    let serve = async |State(gateway): State<Arc<Gateway>>, request: Request| {
        let request = request.map(drop);
        isolated(serve_on_port(&gateway, request).await)
    };
    Router::new().fallback(serve).with_state(gateway.clone())
}

async fn serve_on_port(gateway: &Gateway, request: Request<()>) -> Result<Response, ApiError> {
    gateway.origins.addressee(&request)?;
    let (request, ()) = request.into_parts();
    let path = decoded_path(request.uri.path());
    if let Some((grant, path)) = path.split_once('/')
        && let Some(shown) = shown_by(gateway, grant.into()).await?
    {
        // Frames share the cookie, so an old version must not take it from the head.
        let cookie = format!("{GRANT_COOKIE}={grant}; Path=/; HttpOnly; SameSite=Strict");
        let cookie = shown.1.is_none().then_some((header::SET_COOKIE, cookie));
        return Ok(
            (AppendHeaders(cookie), serve(gateway, Some(shown), &request, path).await?).into_response()
        );
    }
    let shown = match cookies(&request.headers, GRANT_COOKIE).first() {
        Some(&grant) => shown_by(gateway, grant.into()).await?,
        None => None,
    };
    serve(gateway, shown, &request, &path).await
}

async fn shown_by(gateway: &Gateway, label: String) -> Result<Option<Shown>, ApiError> {
    let (grant, version) = match label.split_once('-').map(|(grant, number)| (grant, number.parse())) {
        Some((grant, Ok(number))) => (grant.into(), Some(VersionNo(number))),
        _ => (label, None),
    };
    Ok(gateway.sessions.viewer(ViewerCredential::Grant(grant)).await?.map(|(key, _)| (key, version)))
}

pub(super) fn decoded_path(path: &str) -> String {
    percent_decode_str(path.strip_prefix('/').unwrap_or(path)).decode_utf8_lossy().into_owned()
}

async fn serve(
    gateway: &Gateway,
    shown: Option<Shown>,
    request: &Parts,
    path: &str,
) -> Result<Response, ApiError> {
    if ![Method::GET, Method::HEAD].contains(&request.method) {
        return Ok((StatusCode::METHOD_NOT_ALLOWED, "A preview only shows pages.").into_response());
    }
    // A service worker would outlive its page and answer for the next version.
    if request.headers.contains_key("service-worker") {
        return Ok(StatusCode::FORBIDDEN.into_response());
    }
    let typed = |media_type| [(header::CONTENT_TYPE, media_type)];
    if path == OVERLAY_PATH {
        return Ok((typed("text/javascript"), agentic_html_studio::overlay_script()).into_response());
    }
    let resource = match shown {
        Some((key, version)) => gateway.sessions.resource(&key, version, path).await?,
        None => None,
    };
    Ok(match resource {
        Some(Resource::Page(page)) => {
            let overlay = format!(r#"<script src="/{OVERLAY_PATH}" data-version="{}"></script>"#, page.id);
            let html =
                gateway.sessions.compute_over(page.size(), move || page.document.stamped(&overlay)).await?;
            (typed("text/html; charset=utf-8"), html).into_response()
        }
        Some(Resource::Asset { media_type, bytes, page_encoding }) => {
            // A stylesheet or script takes its page's encoding, and we have served that as UTF-8.
            let is_legacy =
                matches!(media_type, "text/css" | "text/javascript") && str::from_utf8(&bytes).is_err();
            let media_type =
                if is_legacy { format!("{media_type}; charset={page_encoding}") } else { media_type.into() };
            ([(header::CONTENT_TYPE, media_type)], range::respond(&request.headers, bytes)).into_response()
        }
        None => (StatusCode::NOT_FOUND, "This preview has no such file.").into_response(),
    })
}

fn isolated(answer: Result<Response, ApiError>) -> Response {
    let mut response = answer.into_response();
    for (name, value) in [
        ("cache-control", "no-store"),
        ("permissions-policy", "tools=()"),
        // The URL holds the grant.
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ] {
        response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    response
}
