//! Signing in and out of a hosted server, and the cookie that says who a browser is.

use std::{collections::HashMap, sync::Arc};

use agentic_html_accounts::{
    Error,
    identity::{Attempt, Fault},
    new_teams,
    sign_in::{self, Membership, SIGN_IN_LIFE},
};
use agentic_html_model::{Hash, SessionId, new_secret};
use agentic_html_proto::v1::ErrorCode;
use agentic_html_store::StoreError;
use axum::{
    Extension, Router,
    extract::{Query, State},
    http::{HeaderMap, HeaderName},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use serde_json::json;
use url::Url;

use super::{api::enveloped, cookies};
use crate::{CallError, origins::StudioOrigin, registry::Gateway};

pub(super) const TEAM_PAGE: &str = "/team/";
pub(crate) const CALLBACK: &str = "/team/callback";

const PASS: Cookie = Cookie { name: "agentic_html_member", seconds: SIGN_IN_LIFE.as_secs() };
/// The attempt's secret, and after a dot the review to come back to.
const ATTEMPT: Cookie = Cookie { name: "agentic_html_sign_in", seconds: 600 };

type Shared = State<Arc<Gateway>>;
type Origin = Extension<StudioOrigin>;
type Parameters = Query<HashMap<String, String>>;

pub(super) fn router() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/team/sign-in", get(begin))
        .route(CALLBACK, get(finish))
        .route("/team/sign-out", post(sign_out))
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

    /// Empty if there is none.
    fn read(&self, origin: &StudioOrigin, headers: &HeaderMap) -> String {
        let name = self.name(origin);
        let found = cookies::named(headers, &name).into_iter().find(|(found, _)| *found == name);
        found.map(|(_, value)| value).unwrap_or_default()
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
    Ok(new_teams::memberships(&*gateway.store, &PASS.read(origin, headers)).await?)
}

pub(super) async fn membership(
    gateway: &Gateway,
    origin: &StudioOrigin,
    headers: &HeaderMap,
    tenant: &str,
) -> Result<Membership, CallError> {
    let membership = new_teams::membership(&*gateway.store, &PASS.read(origin, headers), tenant).await?;
    membership.ok_or_else(|| CallError::new(ErrorCode::Unauthenticated, "Sign in again."))
}

/// Where a sign-in leads. It can only be a review of this server, so no link can send a member elsewhere.
#[derive(Clone, Copy)]
struct Next(Option<SessionId>);

impl Next {
    fn arrive(self) -> Redirect {
        Redirect::to(&self.0.map_or_else(|| TEAM_PAGE.into(), |session| format!("/s/{session}/")))
    }

    /// To the team's page, which has words for each problem.
    fn turn_away(self, problem: &str) -> Redirect {
        let next = self.0.map(|session| format!("&next=/s/{session}/")).unwrap_or_default();
        Redirect::to(&format!("{TEAM_PAGE}?problem={problem}{next}"))
    }

    fn fail(self, error: Fault) -> Redirect {
        let cause = error.source().map(ToString::to_string);
        tracing::warn!(%error, cause, "a sign-in failed");
        self.turn_away("failed")
    }
}

async fn begin(
    State(gateway): Shared,
    Extension(origin): Origin,
    Query(query): Parameters,
) -> Result<Response, Redirect> {
    let (provider, secret) =
        (gateway.identity.as_ref().ok_or_else(|| Redirect::to(TEAM_PAGE))?, new_secret());
    let next =
        Next(query.get("next").and_then(|path| path.strip_prefix("/s/")?.strip_suffix('/')?.parse().ok()));
    let mut url = provider.begin(Attempt(&secret)).await.map_err(|error| next.fail(error))?;
    if query.contains_key("switch") {
        ask_for_an_account(&mut url);
    }
    let attempt = format!("{secret}.{}", next.0.map(String::from).unwrap_or_default());
    Ok(([ATTEMPT.set(&origin, Some(&attempt))], Redirect::to(url.as_str())).into_response())
}

/// A provider that knows the browser would otherwise sign the same person in again, without a word.
fn ask_for_an_account(url: &mut Url) {
    // Google lists no `login`, and several others refuse `select_account`.
    let prompt = if url.host_str() == Some("accounts.google.com") { "select_account" } else { "login" };
    url.query_pairs_mut().append_pair("prompt", prompt);
}

async fn finish(
    State(gateway): Shared,
    Extension(origin): Origin,
    Query(query): Parameters,
    headers: HeaderMap,
) -> Result<Response, Redirect> {
    let (provider, store) =
        (gateway.identity.as_ref().ok_or_else(|| Redirect::to(TEAM_PAGE))?, &*gateway.store);
    let begun = ATTEMPT.read(&origin, &headers);
    let (secret, next) = begun.split_once('.').unzip();
    let next = Next(next.and_then(|session| session.parse().ok()));
    // Only the browser that began a sign-in may finish it. Hashes compare in constant time.
    let state = query.get("state").map(|state| Hash::of(state.as_bytes()));
    let attempt = secret.map(Attempt).filter(|attempt| state == Some(Hash::of(attempt.state().as_bytes())));
    let (attempt, code) = attempt.zip(query.get("code")).ok_or_else(|| next.turn_away("interrupted"))?;

    let identity = provider.finish(attempt, code).await.map_err(|error| next.fail(error))?;
    let email = identity.email.ok_or_else(|| next.turn_away("unverified"))?;
    let pass = match sign_in::sign_in(store, &email, identity.name).await {
        Ok(pass) => pass.ok_or_else(|| next.turn_away("stranger"))?,
        Err(Error::Store(StoreError::Quota(_))) => return Err(next.turn_away("full")),
        Err(error) => return Err(next.fail(error.into())),
    };
    // The studios of the account before would otherwise stay open under its name.
    let earlier = PASS.read(&origin, &headers);
    if earlier.split('.').next() != pass.split('.').next() {
        sign_in::sign_out(store, &earlier).await.map_err(|error| next.fail(error.into()))?;
    }
    let cookies = [ATTEMPT.set(&origin, None), PASS.set(&origin, Some(&pass))];
    Ok((AppendHeaders(cookies), next.arrive()).into_response())
}

async fn sign_out(
    State(gateway): Shared,
    Extension(origin): Origin,
    headers: HeaderMap,
) -> Result<Response, CallError> {
    sign_in::sign_out(&*gateway.store, &PASS.read(&origin, &headers)).await?;
    Ok(([PASS.set(&origin, None)], enveloped(json!({ "success": true }))).into_response())
}
