//! The studio's files, and the calls that it makes for its viewer.
//!
//! A review link carries a token, which is swapped for a cookie that reaches one session's routes.

use std::{collections::HashMap, sync::Arc};

use agentic_html_accounts::entry::Arrival;
use agentic_html_model::{Admission, DocumentKind, Hash, SessionId, ViewerCredential};
use agentic_html_proto::v1::{ErrorCode, GetImageResponse, Role};
use agentic_html_session::review::EntryWatch;
use axum::{
    Extension, Json, Router,
    body::Body,
    extract::{FromRequestParts, Path, Query, RawQuery, State, WebSocketUpgrade},
    http::{HeaderMap, HeaderName, StatusCode, header, request::Parts},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{api::call_tool, cookies, live, sign_in, stream};
use crate::{
    CallError,
    caller::{Caller, came_through_a_proxy},
    origins::StudioOrigin,
    registry::{Context, Gateway},
};

const COOKIE: &str = "agentic_html_viewer";
const COOKIE_LIFE_SECONDS: i64 = 30 * 24 * 3600;

pub(super) fn router() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/", get(front_page))
        .route("/studio/{*path}", get(static_file))
        .route("/s/{session}/", get(enter))
        .route("/s/{session}/v1/tools/{name}", post(call))
        .route("/s/{session}/images/{hash}", get(image))
        .route("/s/{session}/live", get(follow_live))
}

async fn front_page(
    State(gateway): State<Arc<Gateway>>,
    Extension(origin): Extension<StudioOrigin>,
) -> Response {
    match gateway.settings.is_hosted() {
        true => Redirect::to(sign_in::TEAM_PAGE).into_response(),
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
        "default-src 'self'; img-src 'self' data: blob:; frame-src {frames}; connect-src 'self' {frames}; \
         frame-ancestors 'none'; base-uri 'none'; form-action 'none'; object-src 'none'",
        frames = gateway.origins.frame_source(origin)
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

/// A copy of a project has the same session ids, and cookies do not tell ports apart.
fn cookie_name(gateway: &Gateway) -> String {
    let project = Hash::of(gateway.settings.project.as_os_str().as_encoded_bytes()).to_string();
    if gateway.settings.is_hosted() { COOKIE.into() } else { format!("{COOKIE}_{project:.8}") }
}

pub(super) fn viewer_cookie(
    gateway: &Gateway,
    origin: &StudioOrigin,
    session: SessionId,
    secret: &str,
) -> (HeaderName, String) {
    cookies::set(origin, &cookie_name(gateway), secret, &format!("/s/{session}/"), COOKIE_LIFE_SECONDS)
}

/// Who the request's cookie makes it in this session.
pub(super) async fn admission(
    gateway: &Gateway,
    session: SessionId,
    headers: &HeaderMap,
) -> Result<Option<Admission>, CallError> {
    // One from before the project was moved still counts, after the one that was set here.
    let (mut shown, own) = (cookies::named(headers, COOKIE), cookie_name(gateway));
    shown.sort_by_key(|(name, _)| *name != own);
    for (_, secret) in shown {
        let found = gateway.store.viewer(ViewerCredential::Secret(Hash::of(secret.as_bytes()))).await?;
        if let Some(admission) = found.filter(|admission| admission.key.session == session) {
            return Ok(Some(admission));
        }
    }
    Ok(None)
}

/// A viewer whose cookie admits them to the session in the path.
struct Admitted(SessionId, Caller);

impl FromRequestParts<Arc<Gateway>> for Admitted {
    type Rejection = CallError;

    async fn from_request_parts(request: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, CallError> {
        // Whether the review is still open is not for an outsider to learn.
        let message =
            "Your link or sign-in no longer admits you to this review. Sign in, or ask for a new link.";
        let refusal = || CallError::new(ErrorCode::Unauthenticated, message);
        let segments = Path::<HashMap<String, String>>::from_request_parts(request, gateway).await;
        let session = segments.ok().and_then(|it| it.get("session")?.parse().ok()).ok_or_else(refusal)?;
        let admission = admission(gateway, session, &request.headers).await?.ok_or_else(refusal)?;
        let origin = request.extensions.get::<StudioOrigin>().ok_or_else(refusal)?;
        Ok(Self(session, Caller::viewer(admission, origin.clone())))
    }
}

async fn enter(
    State(gateway): State<Arc<Gateway>>,
    Extension(origin): Extension<StudioOrigin>,
    Path(session): Path<String>,
    Query(query): Query<HashMap<String, String>>,
    headers: HeaderMap,
) -> Result<Response, CallError> {
    let Ok(session) = session.parse() else {
        return Ok(file(&gateway, &origin, page_for(&gateway, None).await?));
    };
    let (token, known) =
        (query.get("token").map(String::as_str), admission(&gateway, session, &headers).await?);
    let (page, is_known) = (page_for(&gateway, known.as_ref()).await?, known.is_some());
    let memberships = sign_in::memberships(&gateway, &origin, &headers).await?;
    let secret = Arrival { token, memberships, known, is_remote: came_through_a_proxy(&headers) }
        .admit(&*gateway.store, session)
        .await?;
    let cookie = secret.map(|secret| viewer_cookie(&gateway, &origin, session, &secret));
    // The token must not stay in the address bar.
    let onward = match (token, &cookie) {
        (None, None) => file(&gateway, &origin, page),
        (Some(_), None) if !is_known && gateway.settings.is_hosted() => {
            Redirect::to(&format!("/s/{session}/?problem=link")).into_response()
        }
        _ => Redirect::to(&format!("/s/{session}/")).into_response(),
    };
    Ok((AppendHeaders(cookie), [(header::CACHE_CONTROL, "no-store")], onward).into_response())
}

/// Someone who is not admitted learns nothing of the session. A hosted server shows them the ways in.
async fn page_for(gateway: &Gateway, admission: Option<&Admission>) -> Result<&'static str, CallError> {
    let Some(admission) = admission else {
        return Ok(if gateway.settings.is_hosted() { "team/no-access.html" } else { "index.html" });
    };
    let record = gateway.store.session(&admission.key).await?;
    let is_sketch = record.is_some_and(|record| matches!(record.kind, DocumentKind::Sketch(_)));
    Ok(match (is_sketch, admission.viewer.read_only) {
        (true, true) => "team/read-only-sketch.html",
        (true, false) => "sketch/index.html",
        (false, _) => "index.html",
    })
}

async fn call(
    State(gateway): State<Arc<Gateway>>,
    Admitted(_, caller): Admitted,
    Path((_, name)): Path<(String, String)>,
    body: Body,
) -> Result<Json<Value>, CallError> {
    call_tool(&gateway, caller, &name, body).await
}

/// `get_image`, in a form that an `<img>` can load.
async fn image(
    State(gateway): State<Arc<Gateway>>,
    Admitted(session, caller): Admitted,
    Path((_, hash)): Path<(String, Hash)>,
) -> Result<Response, CallError> {
    let arguments = json!({ "image_id": session.id(hash).to_string() });
    let image: GetImageResponse = gateway.call_typed("get_image", caller, arguments).await?;
    let headers = [
        (header::CONTENT_TYPE, &*image.media_type),
        (header::CACHE_CONTROL, "private, max-age=86400, immutable"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, image.content_base64).into_response())
}

async fn follow_live(
    State(gateway): State<Arc<Gateway>>,
    Admitted(session, caller): Admitted,
    RawQuery(query): RawQuery,
    upgrade: WebSocketUpgrade,
) -> Result<Response, CallError> {
    let (context, headers) = (Context::new(gateway.clone(), caller), HeaderMap::new());
    let events = match stream::events(&context, query.as_deref(), &headers).await {
        // A studio reads everything afresh when it connects, so it has missed nothing.
        Err(error) if error.code() == ErrorCode::CursorExpired => {
            stream::events(&context, None, &headers).await?
        }
        Err(error) if error.code() == ErrorCode::QuotaExceeded => return Ok(live::refuse_for_quota(upgrade)),
        events => events?,
    };
    let key = context.call.key(session);
    let entry = EntryWatch::new(&gateway.sessions.session(&context.call, session)).await?;
    let mut presence = gateway.sessions.audience.attend(&key, context.caller.principal.author);
    // Nobody waits for someone who may only look.
    presence.set_done(context.caller.role == Role::Viewer);
    let preview_port = gateway.previews.ports.as_ref().and_then(|ports| ports.hold(&key));
    Ok(live::serve(upgrade, session, events, presence, entry, preview_port))
}
