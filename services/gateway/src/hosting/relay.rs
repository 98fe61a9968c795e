//! Takes a studio's own requests to the node that owns its session.
//!
//! They carry the viewer's cookie, which the owner checks, so they need no seal.

use std::sync::Arc;

use agentic_html_proto::v1::ErrorCode;
use agentic_html_store::{SessionId, SessionKey};
use axum::{
    extract::{Request, State},
    http::{HeaderValue, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use tower::ServiceExt;

use super::cluster::begin_forward;
use crate::{
    ApiError,
    gateway::Gateway,
    origins::{RELAYED_HOST, authority_of},
};

pub(crate) async fn relay(
    State(gateway): State<Arc<Gateway>>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let (Some(cluster), Some(session)) = (&gateway.cluster, session_to_relay_for(&request)) else {
        return Ok(next.run(request).await);
    };
    let owner = match gateway.store.tenant_of(session).await? {
        Some(tenant) => gateway.sessions.owner_elsewhere(&SessionKey { tenant, session }).await?,
        None => None,
    };
    let Some(owner) = owner else { return Ok(next.run(request).await) };
    let unanswered =
        || ApiError::new(ErrorCode::Unavailable, "The node that owns the session did not answer.");
    let host = authority_of(&request).and_then(|host| HeaderValue::from_str(host.as_str()).ok());
    request.headers_mut().remove(header::HOST);
    request.headers_mut().insert(RELAYED_HOST, host.ok_or_else(unanswered)?);
    let _span = begin_forward(&owner, request.headers_mut());
    let channel = cluster.channel(&owner).map_err(|_| unanswered())?;
    Ok(channel.oneshot(request.map(tonic::body::Body::new)).await.map_err(|_| unanswered())?.into_response())
}

/// A WebSocket only reads the log, which any node can.
fn session_to_relay_for(request: &Request) -> Option<SessionId> {
    let stays =
        [header::UPGRADE.as_str(), RELAYED_HOST].iter().any(|name| request.headers().contains_key(*name));
    request.uri().path().strip_prefix("/s/").filter(|_| !stays)?.split('/').next()?.parse().ok()
}
