//! The studio's files, and the calls that it makes for its viewer.
//!
//! A review link carries a token, which is swapped for a cookie that reaches one session's routes.

use std::{collections::HashMap, sync::Arc};

use agentic_html_proto::v1::ErrorCode;
use agentic_html_store::{Hash, Id, SessionId, SessionKey, VersionNo, Viewer, ViewerCredential};
use axum::{
    Extension, Json, Router,
    body::Body,
    extract::{FromRequestParts, Path, Query, RawQuery, State, WebSocketUpgrade},
    http::{HeaderMap, StatusCode, header, request::Parts},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use serde_json::{Value, json};
use url::Url;

use super::{
    api::{call_tool, enveloped, read_body},
    cookies,
    entry::Arrival,
    live, preview, stream, team,
};
use crate::{
    ApiError,
    caller::Caller,
    catalog,
    gateway::Gateway,
    origins::{StudioOrigin, review_path},
    registry::Context,
};

const COOKIE: &str = "agentic_html_viewer";
const COOKIE_LIFE_SECONDS: u32 = 30 * 24 * 3600;
const LONGEST_BODY: usize = 16 << 10;

type Reply = Result<Json<Value>, ApiError>;
type Segments = Path<HashMap<String, String>>;

pub(super) fn router() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/", get(front_page))
        .route("/studio/{*path}", get(static_file))
        .route("/s/{session}/", get(enter))
        .route("/s/{session}/viewer", get(describe_viewer).post(name_viewer))
        .route("/s/{session}/frame", get(frame_of_version))
        .route("/s/{session}/follow", post(follow_link))
        .route("/s/{session}/v1/tools/{name}", post(call))
        .route("/s/{session}/live", get(follow_live))
        .merge(super::sketch::router())
}

async fn front_page(
    State(gateway): State<Arc<Gateway>>,
    Extension(origin): Extension<StudioOrigin>,
) -> Response {
    match gateway.settings.is_hosted() {
        true => Redirect::to(team::PAGE).into_response(),
        false => file(&gateway, &origin, "index.html"),
    }
}

async fn static_file(
    State(gateway): State<Arc<Gateway>>,
    Extension(origin): Extension<StudioOrigin>,
    Path(path): Path<String>,
) -> Response {
    file(&gateway, &origin, &path)
}

pub(super) fn file(gateway: &Gateway, origin: &StudioOrigin, path: &str) -> Response {
    let Some(file) = agentic_html_studio::file(path) else { return StatusCode::NOT_FOUND.into_response() };
    let policy = format!(
        "default-src 'self'; img-src 'self' data: blob:; frame-src {}; frame-ancestors 'none'; \
         base-uri 'none'; form-action 'none'; object-src 'none'",
        gateway.origins.frame_source(origin)
    );
    let headers = [
        (header::CONTENT_TYPE, file.media_type),
        (header::CONTENT_SECURITY_POLICY, &policy),
        (header::CACHE_CONTROL, "no-cache"),
        // `no-referrer` would make the browser send `Origin: null` with the studio's own calls.
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, file.bytes).into_response()
}

/// A viewer whose cookie admits them to the session in the path.
pub(super) struct Admitted {
    pub(super) key: SessionKey,
    pub(super) viewer: Viewer,
}

impl Admitted {
    pub(super) async fn find(
        gateway: &Gateway,
        session: SessionId,
        headers: &HeaderMap,
    ) -> Result<Option<Self>, ApiError> {
        for secret in cookies(headers, COOKIE) {
            let found =
                gateway.sessions.viewer(ViewerCredential::Secret(Hash::of(secret.as_bytes()))).await?;
            if let Some((key, viewer)) = found.filter(|(key, _)| key.session == session) {
                return Ok(Some(Self { key, viewer }));
            }
        }
        Ok(None)
    }

    pub(super) fn context(&self, gateway: Arc<Gateway>) -> Context {
        Context::new(gateway, Caller::viewer(&self.key, &self.viewer))
    }
}

impl FromRequestParts<Arc<Gateway>> for Admitted {
    type Rejection = ApiError;

    async fn from_request_parts(request: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, ApiError> {
        let closed =
            || ApiError::new(ErrorCode::Unauthenticated, "This review is closed. Ask for a new link.");
        let segments = Segments::from_request_parts(request, gateway).await.map_err(|_| closed())?;
        let session = segments.get("session").and_then(|id| id.parse().ok()).ok_or_else(closed)?;
        Self::find(gateway, session, &request.headers).await?.ok_or_else(closed)
    }
}

/// A link that admits nobody still shows the studio, which says that the review is closed.
async fn enter(
    State(gateway): State<Arc<Gateway>>,
    Extension(origin): Extension<StudioOrigin>,
    Path(session): Path<String>,
    Query(query): Query<HashMap<String, String>>,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let page = super::sketch::page_for(&gateway, &session, &headers).await?;
    let (studio, token) = (file(&gateway, &origin, page), query.get("token").map(String::as_str));
    let memberships = team::memberships(&gateway, &origin, &headers).await?;
    let session = session.parse::<SessionId>().ok().filter(|_| token.is_some() || !memberships.is_empty());
    let Some(session) = session else { return Ok(studio) };
    let viewer = Admitted::find(&gateway, session, &headers).await?.map(|admitted| admitted.viewer);
    let secret = Arrival { token, memberships, viewer }.admit(&gateway, session).await?;
    let (path, secure) = (format!("/s/{session}/"), if origin.is_secure() { "; Secure" } else { "" });
    let cookie = secret.map(|secret| {
        let cookie = format!(
            "{COOKIE}={secret}; Path={path}; Max-Age={COOKIE_LIFE_SECONDS}; HttpOnly; SameSite=Lax{secure}"
        );
        (header::SET_COOKIE, cookie)
    });
    // The token must not stay in the address bar, and only a viewer is told which kind of studio it is.
    let onward =
        if token.is_some() || cookie.is_some() { Redirect::to(&path).into_response() } else { studio };
    Ok((AppendHeaders(cookie), [(header::CACHE_CONTROL, "no-store")], onward).into_response())
}

async fn describe_viewer(
    State(gateway): State<Arc<Gateway>>,
    Extension(origin): Extension<StudioOrigin>,
    admitted: Admitted,
) -> Reply {
    let (context, Admitted { key, viewer }) = (admitted.context(gateway.clone()), &admitted);
    let last_seq = gateway.sessions.activity(&context.call, Some(key.session), u64::MAX, 1).await?.latest_seq;
    let page_path = gateway.sessions.page_path(key).await?;
    Ok(enveloped(json!({
        "session_id": key.session,
        "name": gateway.sessions.branch(&context.call, key.session).await?.name,
        "viewer": viewer.author,
        "name_is_fixed": viewer.credential.is_some(),
        "frame_url": gateway.origins.frame_url(&origin, &viewer.grant, &page_path),
        "finished": gateway.sessions.is_finished(&context.call, key.session).await?,
        "last_seq": last_seq,
    })))
}

async fn name_viewer(State(gateway): State<Arc<Gateway>>, admitted: Admitted, body: Body) -> Reply {
    let arguments = catalog::parse_arguments(&read_body(body, LONGEST_BODY).await?)?;
    let name = arguments["name"].as_str().ok_or_else(|| ApiError::invalid("name", "must be a string"))?;
    let context = admitted.context(gateway);
    context.sessions().name_viewer(&context.call, admitted.key.session, admitted.viewer.secret, name).await?;
    Ok(enveloped(json!({ "success": true })))
}

/// Where a frame can load one version, with the assets that it had.
async fn frame_of_version(
    State(gateway): State<Arc<Gateway>>,
    Extension(origin): Extension<StudioOrigin>,
    Query(query): Query<HashMap<String, String>>,
    admitted: Admitted,
) -> Reply {
    let context = admitted.context(gateway.clone());
    let version: Id<VersionNo> = context.id(query.get("version_id").map_or("", String::as_str))?;
    gateway.sessions.page(&context.call, version).await?;
    let label = preview::label_of_version(&admitted.viewer.grant, version.part);
    let url = gateway.origins.frame_url(&origin, &label, &gateway.sessions.page_path(&admitted.key).await?);
    Ok(enveloped(json!({ "url": url })))
}

async fn call(
    State(gateway): State<Arc<Gateway>>,
    admitted: Admitted,
    Path(segments): Segments,
    body: Body,
) -> Reply {
    let name = segments.get("name").map_or("", String::as_str);
    call_tool(&gateway, Caller::viewer(&admitted.key, &admitted.viewer), name, body).await
}

async fn follow_link(State(gateway): State<Arc<Gateway>>, admitted: Admitted, body: Body) -> Reply {
    let arguments = catalog::parse_arguments(&read_body(body, LONGEST_BODY).await?)?;
    let url = arguments["url"].as_str().and_then(|url| Url::parse(url).ok());
    let url = url.ok_or_else(|| ApiError::invalid("url", "must be a URL on the page's own origin"))?;
    let path = preview::decoded_path(url.path());
    let path = path.strip_prefix(&format!("{}/", admitted.viewer.grant)).unwrap_or(&path).to_owned();
    let context = admitted.context(gateway);
    let opened = context.sessions().follow_link(&context.call, admitted.key.session, path).await?;
    Ok(enveloped(json!({ "url": review_path(opened.head.session, &opened.review) })))
}

async fn follow_live(
    State(gateway): State<Arc<Gateway>>,
    admitted: Admitted,
    RawQuery(query): RawQuery,
    upgrade: WebSocketUpgrade,
) -> Result<Response, ApiError> {
    let (context, headers) = (admitted.context(gateway.clone()), HeaderMap::new());
    let events = match stream::events(&context, query.as_deref(), &headers).await {
        // A studio reads everything afresh when it connects, so it has missed nothing.
        Err(error) if error.code() == ErrorCode::CursorExpired => {
            stream::events(&context, None, &headers).await?
        }
        events => events?,
    };
    let presence = gateway.sessions.attend(&admitted.key, admitted.viewer.author);
    Ok(live::serve(upgrade, admitted.key.session, events, presence))
}
