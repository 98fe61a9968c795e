//! The pictures in a team's inbox.

use std::sync::Arc;

use agentic_html_model::{DocumentKind, Id, VersionNo};
use agentic_html_session::sketch;
use agentic_html_sketch::export;
use axum::{
    Extension, Router,
    body::Bytes,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};

use super::sign_in;
use crate::{
    CallError,
    caller::Caller,
    origins::StudioOrigin,
    registry::{Context, Gateway},
    workload::Payer,
};

const LARGEST_SKETCH_BYTES: usize = 512 << 10;

pub(super) fn router() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/team/{tenant}/thumbnails/{version}", get(for_member))
        .route("/team/key/thumbnails/{version}", get(for_key))
}

async fn for_member(
    State(gateway): State<Arc<Gateway>>,
    Extension(origin): Extension<StudioOrigin>,
    Path((tenant, version)): Path<(String, String)>,
    headers: HeaderMap,
) -> Result<Response, CallError> {
    let member = sign_in::membership(&gateway, &origin, &headers, &tenant).await?;
    serve(Context::new(gateway, Caller::member(member)), &version).await
}

async fn for_key(
    State(gateway): State<Arc<Gateway>>,
    caller: Caller,
    Path(version): Path<String>,
) -> Result<Response, CallError> {
    serve(Context::new(gateway, caller), &version).await
}

/// A version that has no picture is no error, since a server need have no browser.
async fn serve(context: Context, version: &str) -> Result<Response, CallError> {
    let _slot = context.gateway.workload.take_slot(&Payer::of(&context.caller))?;
    let Some((media_type, bytes)) = picture(&context, context.parse(version)?).await? else {
        return Ok((StatusCode::NO_CONTENT, [(header::CACHE_CONTROL, "no-store")]).into_response());
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "private, max-age=604800, immutable"),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, bytes).into_response())
}

async fn picture(
    context: &Context,
    version: Id<VersionNo>,
) -> Result<Option<(&'static str, Bytes)>, CallError> {
    let (session, sessions) = (context.at(version), context.sessions());
    if session.record().await?.kind == DocumentKind::Page {
        let image = Box::pin(sessions.thumbnails.get(&session, version)).await?;
        return Ok(image.map(|image| ("image/png", image.png)));
    }
    let (_, napkin) = sketch::napkin(&session, &sessions.sketches, Some(version.part)).await?;
    let drawn = sessions.cores().run(move || export::picture(&napkin, None)).await?;
    Ok(drawn.filter(|it| it.svg.len() <= LARGEST_SKETCH_BYTES).map(|it| ("image/svg+xml", it.svg.into())))
}
