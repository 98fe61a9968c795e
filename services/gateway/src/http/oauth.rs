//! The routes by which a member connects an MCP client, and the challenge that leads a client to them.

use std::sync::Arc;

use agentic_html_accounts::oauth::{Client, Issuer, Refusal, Request, SCOPES, scope_of, tokens::Exchange};
use agentic_html_model::KeyRole;
use agentic_html_proto::v1::ErrorCode;
use axum::{
    Extension, Form, Json, Router,
    extract::{
        self, DefaultBodyLimit, Query, State,
        rejection::{FormRejection, JsonRejection, QueryRejection},
    },
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{api::enveloped, sign_in, studio, team};
use crate::{CallError, origins::StudioOrigin, registry::Gateway};

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
/// These routes need no key.
const MOST_BODY_BYTES: usize = 16 << 10;

type Shared = State<Arc<Gateway>>;
type Origin = Extension<StudioOrigin>;
type Ours = Extension<Arc<Issuer>>;
type Asked = Result<Query<Request>, QueryRejection>;

/// `None` unless members can sign in, at an address that is fit for tokens.
fn issuer(gateway: &Gateway) -> Option<Issuer> {
    Issuer::at(gateway.origins.url()).filter(|_| gateway.settings.is_hosted() && gateway.identity.is_some())
}

pub(super) fn router(gateway: &Gateway) -> Router<Arc<Gateway>> {
    let Some(issuer) = issuer(gateway) else { return Router::new() };
    let page = async |State(gateway): Shared, Extension(origin): Origin| {
        studio::file(&gateway, &origin, "team/consent.html")
    };
    let never_stored = async |response: Response| ([(header::CACHE_CONTROL, "no-store")], response);
    Router::new()
        .route(RESOURCE_METADATA, get(describe_resource))
        .route(&format!("{RESOURCE_METADATA}/mcp"), get(describe_resource))
        .route("/.well-known/oauth-authorization-server", get(describe_server))
        .route("/oauth/register", post(register))
        .route("/oauth/authorize", get(page))
        .route("/oauth/consent", get(describe_request).post(decide))
        .route("/oauth/token", post(exchange))
        .route_layer(middleware::map_response(never_stored))
        .route_layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .route_layer(Extension(Arc::new(issuer)))
}

/// Says on every 401 how to authenticate.
pub(super) async fn challenge(State(gateway): Shared, request: extract::Request, next: Next) -> Response {
    let (is_mcp, has_token) =
        (request.uri().path() == "/mcp", request.headers().contains_key(header::AUTHORIZATION));
    let mut response = next.run(request).await;
    if response.status() == StatusCode::UNAUTHORIZED {
        let mut challenge = r#"Bearer realm="agentic-html""#.to_owned();
        if has_token {
            challenge += r#", error="invalid_token""#;
        }
        if let Some(issuer) = issuer(&gateway).filter(|_| is_mcp) {
            let (origin, scope) = (issuer.origin(), scope_of(KeyRole::Agent));
            challenge +=
                &format!(r#", resource_metadata="{origin}{RESOURCE_METADATA}/mcp", scope="{scope}""#);
        }
        response
            .headers_mut()
            .extend(HeaderValue::try_from(challenge).map(|it| (header::WWW_AUTHENTICATE, it)));
    }
    response
}

async fn describe_resource(Extension(issuer): Ours) -> Json<Value> {
    Json(json!({
        "resource": issuer.resource(),
        "resource_name": "agentic-html",
        "authorization_servers": [issuer.origin()],
        "scopes_supported": SCOPES.map(|(scope, _)| scope),
        "bearer_methods_supported": ["header"],
    }))
}

async fn describe_server(Extension(issuer): Ours) -> Json<Value> {
    let origin = issuer.origin();
    Json(json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/oauth/authorize"),
        "token_endpoint": format!("{origin}/oauth/token"),
        "registration_endpoint": format!("{origin}/oauth/register"),
        "scopes_supported": SCOPES.map(|(scope, _)| scope),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "token_endpoint_auth_methods_supported": ["none"],
        "code_challenge_methods_supported": ["S256"],
        "authorization_response_iss_parameter_supported": true,
    }))
}

/// A refusal in the form that OAuth's clients read.
struct ForClient(Refusal);

impl From<Refusal> for ForClient {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

impl IntoResponse for ForClient {
    fn into_response(self) -> Response {
        let (status, code, description) = match self.0 {
            Refusal::Protocol { code, description } if code == Refusal::TOO_OFTEN => {
                (StatusCode::TOO_MANY_REQUESTS, code, description)
            }
            Refusal::Protocol { code, description } => (StatusCode::BAD_REQUEST, code, description),
            Refusal::Store(error) => {
                tracing::warn!(%error, "a token could not be issued");
                (StatusCode::SERVICE_UNAVAILABLE, "temporarily_unavailable", "Try again shortly.".into())
            }
        };
        (status, Json(json!({ "error": code, "error_description": description }))).into_response()
    }
}

async fn register(asked: Result<Json<Client>, JsonRejection>) -> Result<Response, ForClient> {
    let unreadable =
        |_| Refusal::new("invalid_client_metadata", "Send up to 16 KB of JSON, with redirect_uris.");
    let (id, client) = asked.map_err(unreadable)?.0.register()?;
    let registered = json!({
        "client_id": id,
        "client_name": client.client_name,
        "redirect_uris": client.redirect_uris,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    });
    Ok((StatusCode::CREATED, Json(registered)).into_response())
}

async fn exchange(
    State(gateway): Shared,
    Extension(issuer): Ours,
    form: Result<Form<Exchange>, FormRejection>,
) -> Result<Response, ForClient> {
    let unreadable =
        |_| Refusal::new("invalid_request", "Send a form of up to 16 KB, with each parameter once.");
    let Form(exchange) = form.map_err(unreadable)?;
    Ok(Json(exchange.carry_out(&*gateway.store, &gateway.metering, &issuer).await?).into_response())
}

fn request_in(asked: Asked) -> Result<Request, CallError> {
    asked
        .map(|query| query.0)
        .map_err(|_| CallError::new(ErrorCode::InvalidParams, "A parameter is given twice."))
}

/// What the consent page shows.
async fn describe_request(
    State(gateway): Shared,
    Extension(origin): Origin,
    Extension(issuer): Ours,
    asked: Asked,
    headers: HeaderMap,
) -> Result<Json<Value>, CallError> {
    let consent = request_in(asked)?.check(&issuer)?;
    let memberships = sign_in::memberships(&gateway, &origin, &headers).await?;
    Ok(enveloped(json!({
        "client_name": consent.client.name(),
        "host": consent.redirect.host_str(),
        "is_local": consent.is_local(),
        "name": memberships.first().map(|membership| &membership.sign_in.name),
        "teams": team::describe_teams(&gateway, &memberships, |role| consent.role_under(role)).await?,
    })))
}

#[derive(Deserialize)]
struct Decision {
    /// The team to connect to. Without one, the answer is no.
    tenant_id: Option<String>,
}

/// No other site can send this: the guard refuses its origin, and its requests lack the cookie.
async fn decide(
    State(gateway): Shared,
    Extension(origin): Origin,
    Extension(issuer): Ours,
    asked: Asked,
    headers: HeaderMap,
    decision: Result<Json<Decision>, JsonRejection>,
) -> Result<Json<Value>, CallError> {
    let Json(decision) = decision.map_err(|_| CallError::invalid("tenant_id", "must be sent as JSON"))?;
    let consent = request_in(asked)?.check(&issuer)?;
    let url = match decision.tenant_id {
        Some(tenant) => {
            let member = sign_in::membership(&gateway, &origin, &headers, &tenant).await?;
            consent.give(&*gateway.store, &member).await?
        }
        None => consent.refuse(),
    };
    Ok(enveloped(json!({ "url": url.as_str() })))
}
