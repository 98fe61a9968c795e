//! The team's page of a hosted server: signing in and out, and the calls that it makes for a member.

use std::{collections::HashMap, sync::Arc};

use agentic_html_accounts::{
    identity::{Attempt, Fault},
    oauth::connections::{self, Token},
    sign_in::{self, Membership, SIGN_IN_LIFE},
};
use agentic_html_model::{Hash, KeyRole, new_secret};
use agentic_html_proto::v1::ErrorCode;
use axum::{
    Extension, Json, Router,
    body::Body,
    extract::{Path, Query, State},
    http::{HeaderMap, HeaderName, header},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{
    api::{call_tool, enveloped},
    cookies, studio,
};
use crate::{CallError, caller::Caller, origins::StudioOrigin, registry::Gateway};

pub(super) const PAGE: &str = "/team/";
pub(crate) const CALLBACK: &str = "/team/callback";

const PASS: Cookie = Cookie { name: "agentic_html_member", seconds: SIGN_IN_LIFE.as_secs() };
const ATTEMPT: Cookie = Cookie { name: "agentic_html_sign_in", seconds: 600 };

type Shared = State<Arc<Gateway>>;
type Origin = Extension<StudioOrigin>;

pub(super) fn router() -> Router<Arc<Gateway>> {
    Router::new()
        .route(
            PAGE,
            get(async |State(gateway): Shared, Extension(origin): Origin| {
                studio::file(&gateway, &origin, "team/index.html")
            }),
        )
        .route("/team/sign-in", get(begin_sign_in))
        .route(CALLBACK, get(finish_sign_in))
        .route("/team/sign-out", post(sign_out))
        .route("/team/me", get(describe_member))
        .route("/team/{tenant}/agents", get(list_agents))
        .route("/team/{tenant}/agents/{connection}/disconnect", post(disconnect_agent))
        .route("/team/{tenant}/v1/tools/{name}", post(call))
}

struct Cookie {
    name: &'static str,
    seconds: i64,
}

impl Cookie {
    /// The prefix keeps a neighbouring host from planting one of its own.
    fn name(&self, origin: &StudioOrigin) -> String {
        format!("{}{}", if origin.is_secure() { "__Host-" } else { "" }, self.name)
    }

    fn read(&self, origin: &StudioOrigin, headers: &HeaderMap) -> Option<String> {
        let name = self.name(origin);
        cookies::named(headers, &name).into_iter().find_map(|(found, value)| (found == name).then_some(value))
    }

    /// `None` removes it.
    fn set(&self, origin: &StudioOrigin, value: Option<&str>) -> (HeaderName, String) {
        let (value, seconds) = value.map_or(("", 0), |value| (value, self.seconds));
        cookies::set(origin, &self.name(origin), value, "/", seconds)
    }
}

pub(super) async fn memberships(
    gateway: &Gateway,
    origin: &StudioOrigin,
    headers: &HeaderMap,
) -> Result<Vec<Membership>, CallError> {
    Ok(sign_in::memberships(&*gateway.store, &PASS.read(origin, headers).unwrap_or_default()).await?)
}

pub(super) async fn membership(
    gateway: &Gateway,
    origin: &StudioOrigin,
    headers: &HeaderMap,
    tenant: &str,
) -> Result<Membership, CallError> {
    let memberships = memberships(gateway, origin, headers).await?;
    let membership = memberships.into_iter().find(|membership| membership.tenant.as_str() == tenant);
    membership.ok_or_else(|| CallError::new(ErrorCode::Unauthenticated, "Sign in again."))
}

/// Each with the role that `shown` makes of the member's.
pub(super) async fn describe_teams(
    gateway: &Gateway,
    memberships: &[Membership],
    shown: impl Fn(KeyRole) -> KeyRole,
) -> Result<Vec<Value>, CallError> {
    let mut teams = Vec::new();
    for Membership { tenant, role, .. } in memberships {
        let found = gateway.store.tenant(tenant).await?;
        teams.extend(
            found.map(|(team, _)| json!({ "tenant_id": tenant, "name": team.name, "role": shown(*role) })),
        );
    }
    Ok(teams)
}

/// Back to the page, which has words for each problem.
fn turn_away(problem: &str) -> Redirect {
    Redirect::to(&format!("{PAGE}?problem={problem}"))
}

fn failed(error: Fault) -> Redirect {
    let cause = error.source().map(ToString::to_string);
    tracing::warn!(%error, cause, "a sign-in failed");
    turn_away("failed")
}

async fn begin_sign_in(State(gateway): Shared, Extension(origin): Origin) -> Result<Response, Redirect> {
    let (provider, secret) = (gateway.identity.as_ref().ok_or_else(|| Redirect::to(PAGE))?, new_secret());
    let url = provider.begin(Attempt(&secret)).await.map_err(failed)?;
    Ok(([ATTEMPT.set(&origin, Some(&secret))], Redirect::to(url.as_str())).into_response())
}

async fn finish_sign_in(
    State(gateway): Shared,
    Extension(origin): Origin,
    Query(query): Query<HashMap<String, String>>,
    headers: HeaderMap,
) -> Result<Response, Redirect> {
    let provider = gateway.identity.as_ref().ok_or_else(|| Redirect::to(PAGE))?;
    // Only the browser that began a sign-in may finish it. Hashes compare in constant time.
    let state = query.get("state").map(|state| Hash::of(state.as_bytes()));
    let secret = ATTEMPT.read(&origin, &headers);
    let attempt =
        secret.as_deref().map(Attempt).filter(|attempt| state == Some(Hash::of(attempt.state().as_bytes())));
    let (attempt, code) = attempt.zip(query.get("code")).ok_or_else(|| turn_away("interrupted"))?;

    let identity = provider.finish(attempt, code).await.map_err(failed)?;
    let email = identity.email.ok_or_else(|| turn_away("unverified"))?;
    let pass = sign_in::sign_in(&*gateway.store, &email, identity.name)
        .await
        .map_err(|error| failed(error.into()))?;
    let pass = pass.ok_or_else(|| turn_away("stranger"))?;
    let cookies = [ATTEMPT.set(&origin, None), PASS.set(&origin, Some(&pass))];
    Ok((AppendHeaders(cookies), Redirect::to(PAGE)).into_response())
}

async fn sign_out(
    State(gateway): Shared,
    Extension(origin): Origin,
    headers: HeaderMap,
) -> Result<Response, CallError> {
    sign_in::sign_out(&*gateway.store, &PASS.read(&origin, &headers).unwrap_or_default()).await?;
    Ok(([PASS.set(&origin, None)], enveloped(json!({ "success": true }))).into_response())
}

async fn describe_member(
    State(gateway): Shared,
    Extension(origin): Origin,
    headers: HeaderMap,
) -> Result<Response, CallError> {
    let memberships = memberships(&gateway, &origin, &headers).await?;
    let teams = describe_teams(&gateway, &memberships, |role| role).await?;
    let name = memberships.first().map(|membership| &membership.sign_in.name);
    let member = json!({ "has_sign_in": gateway.identity.is_some(), "name": name, "teams": teams });
    Ok(([(header::CACHE_CONTROL, "no-store")], enveloped(member)).into_response())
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
