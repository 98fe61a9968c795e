//! The team's page of a hosted server, and the calls that it makes for a member or for the holder of a key.

use std::{collections::HashMap, sync::Arc};

use agentic_html_accounts::{
    entry,
    oauth::connections::{self, Token},
    sign_in::Membership,
};
use agentic_html_model::{Credential, Grant, Hash, KeyRole, SessionId, SessionKey, TenantId};
use agentic_html_proto::v1::ErrorCode;
use axum::{
    Extension, Json, Router,
    body::Body,
    extract::{Path, Query, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{
    api::{call_tool, enveloped},
    sign_in::{self, TEAM_PAGE, membership, memberships},
    studio, thumbnails,
};
use crate::{CallError, caller::Caller, origins::StudioOrigin, registry::Gateway};

type Shared = State<Arc<Gateway>>;
type Origin = Extension<StudioOrigin>;

pub(super) fn router() -> Router<Arc<Gateway>> {
    Router::new()
        .route(
            TEAM_PAGE,
            get(async |State(gateway): Shared, Extension(origin): Origin| {
                studio::file(&gateway, &origin, "team/index.html")
            }),
        )
        .route("/team/me", get(describe_member))
        .route("/team/key", post(describe_key))
        .route("/team/{tenant}/agents", get(list_agents))
        .route("/team/{tenant}/agents/{connection}/disconnect", post(disconnect_agent))
        .route("/team/{tenant}/v1/tools/{name}", post(call))
        .route("/s/{session}/enter", post(enter_with_key))
        .merge(sign_in::router())
        .merge(thumbnails::router())
}

async fn describe_team(
    gateway: &Gateway,
    tenant: &TenantId,
    role: KeyRole,
) -> Result<Option<Value>, CallError> {
    let found = gateway.store.tenant(tenant).await?;
    Ok(found.map(|(team, _)| json!({ "tenant_id": tenant, "name": team.name, "role": role })))
}

/// Each with the role that `shown` makes of the member's.
pub(super) async fn describe_teams(
    gateway: &Gateway,
    memberships: &[Membership],
    shown: impl Fn(KeyRole) -> KeyRole,
) -> Result<Vec<Value>, CallError> {
    let mut teams = Vec::new();
    for Membership { tenant, role, .. } in memberships {
        teams.extend(describe_team(gateway, tenant, shown(*role)).await?);
    }
    Ok(teams)
}

/// With `review`, also whether that is open, if it belongs to one of their teams.
async fn describe_member(
    State(gateway): Shared,
    Extension(origin): Origin,
    Query(query): Query<HashMap<String, String>>,
    headers: HeaderMap,
) -> Result<Response, CallError> {
    let memberships = memberships(&gateway, &origin, &headers).await?;
    let review = match query.get("review").and_then(|id| id.parse().ok()) {
        Some(session) => describe_review(&gateway, &memberships, session).await?,
        None => None,
    };
    let member = json!({
        "has_sign_in": gateway.identity.is_some(),
        "name": memberships.first().map(|membership| &membership.sign_in.name),
        "teams": describe_teams(&gateway, &memberships, |role| role).await?,
        "review": review,
    });
    Ok(([(header::CACHE_CONTROL, "no-store")], enveloped(member)).into_response())
}

async fn describe_review(
    gateway: &Gateway,
    memberships: &[Membership],
    session: SessionId,
) -> Result<Option<Value>, CallError> {
    for Membership { tenant, .. } in memberships {
        if let Some(record) = gateway.store.session(&SessionKey { tenant: tenant.clone(), session }).await? {
            return Ok(Some(json!({ "tenant_id": tenant, "open": record.review.is_some() })));
        }
    }
    Ok(None)
}

/// The API key that a request shows, with refusals for a person who has typed it.
async fn shown_key(
    gateway: &Gateway,
    headers: &HeaderMap,
) -> Result<(TenantId, Credential, KeyRole), CallError> {
    let refusal = |message| CallError::new(ErrorCode::Unauthenticated, message);
    let unknown =
        || refusal("That key is unknown, or has expired or been revoked. Ask your team's admin for another.");
    let caller = match gateway.authenticate(headers).await {
        Err(error) if error.code() == ErrorCode::Unauthenticated => return Err(unknown()),
        caller => caller?,
    };
    let secret = caller
        .key
        .ok_or_else(|| refusal("That key runs the server, and is in no team. Use a team's key."))?;
    let (tenant, key) = gateway.authenticator.credential(secret).await?;
    let Grant::Key { role, .. } = key.grant else { return Err(unknown()) };
    Ok((tenant, key, role))
}

async fn describe_key(State(gateway): Shared, headers: HeaderMap) -> Result<Json<Value>, CallError> {
    let (tenant, key, role) = shown_key(&gateway, &headers).await?;
    Ok(enveloped(json!({ "name": key.name, "team": describe_team(&gateway, &tenant, role).await? })))
}

/// A browser cannot show a key when it follows a link, so the team's page gets the studio's cookie first.
async fn enter_with_key(
    State(gateway): Shared,
    Extension(origin): Origin,
    Path(session): Path<SessionId>,
    headers: HeaderMap,
) -> Result<Response, CallError> {
    let (tenant, key, role) = shown_key(&gateway, &headers).await?;
    let done = enveloped(json!({ "success": true }));
    let known = studio::admission(&gateway, session, &headers).await?;
    if known.is_some_and(|known| known.credential.secret == key.secret) {
        return Ok(done.into_response());
    }
    let review = SessionKey { tenant, session };
    let secret = entry::admit_key(&*gateway.store, &review, key, role).await?;
    let gone =
        || CallError::new(ErrorCode::PreviewSessionNotFound, "That review is closed, or is not this team's.");
    Ok(([studio::viewer_cookie(&gateway, &origin, session, &secret.ok_or_else(gone)?)], done).into_response())
}

async fn call(
    State(gateway): Shared,
    Extension(origin): Origin,
    Path((tenant, name)): Path<(String, String)>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Value>, CallError> {
    let membership = membership(&gateway, &origin, &headers, &tenant).await?;
    call_tool(&gateway, Caller::member(membership), &name, body).await
}

async fn list_agents(
    State(gateway): Shared,
    Extension(origin): Origin,
    Path(tenant): Path<String>,
    headers: HeaderMap,
) -> Result<Response, CallError> {
    let member = membership(&gateway, &origin, &headers, &tenant).await?;
    let describe = |Token { connection, role, credential, .. }| json!({ "id": connection, "name": credential.name, "role": role, "expires_at": credential.expires_at });
    let agents = connections::list(&*gateway.store, &member).await?.into_iter().map(describe).collect();
    Ok(([(header::CACHE_CONTROL, "no-store")], enveloped(agents)).into_response())
}

async fn disconnect_agent(
    State(gateway): Shared,
    Extension(origin): Origin,
    Path((tenant, connection)): Path<(String, Hash)>,
    headers: HeaderMap,
) -> Result<Json<Value>, CallError> {
    let member = membership(&gateway, &origin, &headers, &tenant).await?;
    connections::end(&*gateway.store, &member.tenant, &member.sign_in.id, connection).await?;
    Ok(enveloped(json!({ "success": true })))
}
