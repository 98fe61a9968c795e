//! Serves a page under review, and its assets, from an origin that offers nothing else.
//!
//! The origin is `<grant>.localhost`. Where that cannot be reached it is a port, with the grant as
//! the path's first segment, and a cookie for the root-relative URLs that leave it out.
//! A grant alone shows the head, and `<grant>-<number>` shows that version.

use std::sync::Arc;

use agentic_html_session::{OpenAsset, Requester, Resource};
use agentic_html_store::{SessionKey, VersionNo, ViewerCredential};
use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header, request::Parts},
    response::{AppendHeaders, IntoResponse, Response},
};
use percent_encoding::percent_decode_str;

use super::{COOKIE_LIFE_SECONDS, cookies, range};
use crate::{ApiError, gateway::Gateway};

const OVERLAY_PATH: &str = "__agentic-html/overlay.js";

/// What a label shows, and to whom.
struct Shown {
    key: SessionKey,
    requester: Requester,
    /// By default, the head.
    version: Option<VersionNo>,
    /// The browser may hold what another page stored on this origin.
    has_changed_hands: bool,
}

pub(crate) fn label_of_version(grant: &str, version: VersionNo) -> String {
    format!("{grant}-{}", version.0)
}

pub(super) async fn serve_on_host(gateway: &Gateway, grant: String, request: Parts) -> Response {
    let answer = async {
        let shown = shown_by(gateway, &grant).await?;
        serve(gateway, shown, &request, &decoded_path(request.uri.path())).await
    };
    isolated(answer.await)
}

pub(crate) fn port_router(gateway: &Arc<Gateway>, port: u16) -> Router {
    let serve = async move |State(gateway): State<Arc<Gateway>>, request: Request| {
        let answer = serve_on_port(&gateway, port, request.map(drop)).await;
        // A page on the next port is the same site, so the browser would send it this port's cookie.
        ([("cross-origin-resource-policy", "same-origin")], isolated(answer))
    };
    Router::new().fallback(serve).with_state(gateway.clone())
}

async fn serve_on_port(gateway: &Gateway, port: u16, request: Request<()>) -> Result<Response, ApiError> {
    gateway.origins.addressee(&request)?;
    let (request, ()) = request.into_parts();
    let shown_here = async |label: &str| {
        let is_here =
            |shown: &Shown| gateway.preview_ports.as_ref().is_some_and(|it| it.serves(port, &shown.key));
        Ok::<_, ApiError>(shown_by(gateway, label).await?.filter(is_here))
    };
    // Cookies do not tell ports apart. Each is `<session>.<label>`.
    let name = format!("agentic_html_grant_{port}");
    let last_shown: Vec<_> =
        cookies(&request.headers, &name).iter().filter_map(|it| it.split_once('.')).collect();

    let path = decoded_path(request.uri.path());
    if let Some((label, path)) = path.split_once('/')
        && let Some(shown) = shown_here(label).await?
    {
        let session = shown.key.session.to_string();
        let has_changed_hands = last_shown.is_empty() || last_shown.iter().any(|(last, _)| *last != session);
        // Frames share the cookie, so an old version must not take it from the head.
        let cookie = shown.version.is_none().then(|| {
            let terms = format!("Path=/; Max-Age={COOKIE_LIFE_SECONDS}; HttpOnly; SameSite=Strict");
            (header::SET_COOKIE, format!("{name}={session}.{label}; {terms}"))
        });
        let answer = serve(gateway, Some(Shown { has_changed_hands, ..shown }), &request, path).await?;
        return Ok((AppendHeaders(cookie), answer).into_response());
    }
    let is_from_elsewhere = request.headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin");
    let shown = match last_shown.first().filter(|_| !is_from_elsewhere) {
        Some((_, label)) => shown_here(label).await?,
        None => None,
    };
    serve(gateway, shown, &request, &path).await
}

async fn shown_by(gateway: &Gateway, label: &str) -> Result<Option<Shown>, ApiError> {
    let (grant, version) = match label.split_once('-').map(|(grant, number)| (grant, number.parse())) {
        Some((grant, Ok(number))) => (grant, Some(VersionNo(number))),
        _ => (label, None),
    };
    let admission = gateway.store.viewer(ViewerCredential::Grant(grant.into())).await?;
    Ok(admission.map(|admission| {
        let requester = if admission.is_guest() { Requester::Guest } else { Requester::OwnersPreview };
        Shown { key: admission.key, requester, version, has_changed_hands: false }
    }))
}

pub(crate) fn decoded_path(path: &str) -> String {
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
    let not_found = || (StatusCode::NOT_FOUND, "This preview has no such file.").into_response();
    let Some(Shown { key, requester, version, has_changed_hands }) = shown else { return Ok(not_found()) };
    Ok(match gateway.sessions.resource(&key, requester, version, path).await? {
        Some(Resource::Page(page)) => {
            // Browsers obey the header only on loopback and over HTTPS. The overlay does the same elsewhere.
            let clear = has_changed_hands.then_some([("clear-site-data", r#""storage""#)]);
            let flag = if has_changed_hands { " data-clear-storage" } else { "" };
            let overlay =
                format!(r#"<script src="/{OVERLAY_PATH}" data-version="{}"{flag}></script>"#, page.id);
            let html =
                gateway.sessions.compute_over(page.size(), move || page.document.stamped(&overlay)).await?;
            (typed("text/html; charset=utf-8"), clear, html).into_response()
        }
        Some(Resource::Asset(asset)) if takes_a_legacy_encoding(&asset) => {
            let (media_type, encoding) = (asset.media_type, asset.page_encoding);
            let bytes = asset.read_whole().await?;
            let charset =
                str::from_utf8(&bytes).map_or_else(|_| format!("; charset={encoding}"), |_| String::new());
            ([(header::CONTENT_TYPE, format!("{media_type}{charset}"))], bytes).into_response()
        }
        Some(Resource::Asset(asset)) => {
            (typed(asset.media_type), range::respond(&request.headers, asset)).into_response()
        }
        None => not_found(),
    })
}

/// A stylesheet or script takes its page's encoding, and we serve every page as UTF-8.
fn takes_a_legacy_encoding(asset: &OpenAsset) -> bool {
    matches!(asset.media_type, "text/css" | "text/javascript") && asset.page_encoding != "UTF-8"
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
