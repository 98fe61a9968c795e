//! The HTTP transport.

use std::sync::Arc;

use agentic_html_catalog::{self as catalog, Command};
use agentic_html_proto::v1::ErrorCode;
use axum::{
    Json, Router,
    body::Body,
    extract::{FromRequestParts, Path, RawQuery, State},
    http::{HeaderMap, request::Parts},
    response::IntoResponse,
    routing::{get, post},
};
use serde_json::{Map, Value, json};

use super::stream;
use crate::{
    CallError, body,
    caller::Caller,
    registry::{Context, Gateway},
    workload::Payer,
};

type Reply = Result<Json<Value>, CallError>;

pub(super) fn router() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/v1/health", get(health))
        .route("/v1/ready", get(ready))
        .route("/v1/openapi.json", get(openapi))
        .route("/v1/tools", get(async |_: Caller| tools(describe)))
        .route("/v1/tools/openai", get(async |_: Caller| tools(describe_for_openai)))
        .route("/v1/tools/{name}", post(call))
        .route("/v1/activity", get(activity))
        .route("/v1/activity/stream", get(activity_stream))
        .route("/v1/stop", post(stop))
        .route("/install.sh", get(skill_installer))
}

impl FromRequestParts<Arc<Gateway>> for Caller {
    type Rejection = CallError;

    async fn from_request_parts(request: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, CallError> {
        gateway.authenticate(&request.headers).await
    }
}

async fn health() -> Json<Value> {
    let (tools, version) = (catalog::commands().len(), env!("CARGO_PKG_VERSION"));
    Json(json!({ "ok": true, "name": "agentic-html", "tools": tools, "version": version }))
}

async fn ready(State(gateway): State<Arc<Gateway>>) -> Reply {
    gateway.readiness.check(&gateway.listeners, &*gateway.store).await?;
    Ok(Json(json!({ "ok": true })))
}

/// It holds only the manual, and so needs no key.
async fn skill_installer(State(gateway): State<Arc<Gateway>>) -> String {
    (gateway.settings.skill_installer)(&gateway.origins.url())
}

async fn openapi(State(gateway): State<Arc<Gateway>>, _: Caller) -> Json<Value> {
    Json(catalog::openapi(gateway.settings.is_hosted()))
}

fn tools(describe: fn(&Command) -> Value) -> Json<Value> {
    Json(json!({ "tools": catalog::commands().iter().map(describe).collect::<Value>() }))
}

fn describe(command: &Command) -> Value {
    json!({
        "name": command.name,
        "tool_name": command.tool_name(),
        "title": command.title(),
        "description": command.description,
        "profile": command.profile,
        "read_only": !command.mutates,
        "input_schema": catalog::input_schema(command),
        "invoke": { "method": "POST", "path": format!("/v1/tools/{}", command.name) },
    })
}

fn describe_for_openai(command: &Command) -> Value {
    let (name, parameters) = (command.tool_name(), catalog::input_schema(command));
    json!({ "type": "function", "function": { "name": name, "description": command.description, "parameters": parameters } })
}

async fn call(
    State(gateway): State<Arc<Gateway>>,
    caller: Caller,
    Path(name): Path<String>,
    body: Body,
) -> Reply {
    call_tool(&gateway, caller, &name, body).await
}

pub(super) async fn call_tool(gateway: &Arc<Gateway>, caller: Caller, name: &str, body: Body) -> Reply {
    let command = if caller.visit.is_some() { catalog::find_for_studio(name) } else { catalog::find(name) }?;
    caller.authorise(command)?;
    let (body, memory) =
        body::read(&gateway.workload, &Payer::of(&caller), body, gateway.settings.request_bytes()).await?;
    // Not sooner, as an HTTP/1 client that is cut off while sending never sees the reply.
    gateway.metering.check_known_rate_limit(&caller.tenant, caller.rate_of(command)).await?;
    let size = body.len();
    let read = move || Ok(catalog::from_json(&command.input(), body::parse(&body)?)?);
    let request = gateway.translate(size, read).await?;
    drop(memory);
    Ok(enveloped(gateway.call_with_json(command, caller, request).await?))
}

pub(super) fn enveloped(data: Value) -> Json<Value> {
    Json(Map::from_iter([("data".into(), data)]).into())
}

/// A query string as arguments, where a number is written without quotes.
pub(super) fn query_arguments(query: Option<&str>) -> Map<String, Value> {
    let pairs = url::form_urlencoded::parse(query.unwrap_or_default().as_bytes());
    let value = |text: &str| text.parse::<u64>().map_or_else(|_| text.into(), Value::from);
    pairs.filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name.into_owned(), value(&text))).collect()
}

async fn activity(State(gateway): State<Arc<Gateway>>, caller: Caller, RawQuery(query): RawQuery) -> Reply {
    let command = catalog::find("get_activity")?;
    let request = catalog::from_json(&command.input(), query_arguments(query.as_deref()).into())?;
    Ok(Json(gateway.call_with_json(command, caller, request).await?))
}

async fn activity_stream(
    State(gateway): State<Arc<Gateway>>,
    caller: Caller,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<impl IntoResponse, CallError> {
    let events = stream::events(&Context::new(gateway, caller), query.as_deref(), &headers).await?;
    Ok(stream::as_sse(events))
}

async fn stop(State(gateway): State<Arc<Gateway>>, caller: Caller) -> Reply {
    if !caller.has_token {
        return Err(CallError::new(ErrorCode::Forbidden, "Stop the server with `agentic-html stop`."));
    }
    gateway.stop_requested.cancel();
    Ok(enveloped(json!({ "stopping": true })))
}
