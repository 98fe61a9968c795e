//! The gRPC transport. One route serves every RPC, by its descriptor.

mod codec;
mod health;
mod peer;

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use agentic_html_catalog::{self as catalog, SERVICE};
use agentic_html_proto::{
    FILE_DESCRIPTOR_SET,
    v1::{ErrorCode, StreamActivityRequest, StreamActivityResponse},
};
use axum::{
    Router,
    extract::{Path, Request, State},
    http::HeaderMap,
    response::{IntoResponse, Response},
    routing::post,
};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use prost::Message;
use prost_reflect::DynamicMessage;
use tonic::{Code, Status, server::Grpc};
use tonic_health::pb::health_server::HealthServer;
use tonic_reflection::server::Builder as Reflection;
use tower::{ServiceExt, service_fn};

use self::{codec::Undecoded, health::Health};
use crate::{
    CallError, body,
    cluster::FORWARD,
    commands::activity::stream_activity,
    registry::{Context, Gateway},
    workload::{Memory, Payer},
};

/// Room for a name or two, which is all that health, reflection and a stream are sent.
const SMALL_REQUEST: usize = 4 << 10;
const REFLECTION_V1: &str = "/grpc.reflection.v1.ServerReflection/{method}";
const REFLECTION_V1_ALPHA: &str = "/grpc.reflection.v1alpha.ServerReflection/{method}";

/// It holds megabytes of descriptors, which most servers are never asked for.
static REFLECTION: LazyLock<Router> = LazyLock::new(|| {
    const VALID: &str = "the build wrote valid descriptors";
    let reflection = || {
        Reflection::configure()
            .register_encoded_file_descriptor_set(FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    Router::new()
        .route_service(
            REFLECTION_V1,
            reflection().build_v1().expect(VALID).max_decoding_message_size(SMALL_REQUEST),
        )
        .route_service(
            REFLECTION_V1_ALPHA,
            reflection().build_v1alpha().expect(VALID).max_decoding_message_size(SMALL_REQUEST),
        )
});

pub(crate) fn router() -> Router<Arc<Gateway>> {
    let health = post(move |State(gateway), request: Request| {
        HealthServer::new(Health { gateway }).max_decoding_message_size(SMALL_REQUEST).oneshot(request)
    });
    let reflect = post(|request: Request| REFLECTION.clone().oneshot(request));
    Router::new()
        .route(&format!("/{SERVICE}/StreamActivity"), post(stream))
        .route(&format!("/{SERVICE}/{{method}}"), post(unary))
        .route("/grpc.health.v1.Health/{method}", health)
        .route(FORWARD, post(peer::serve))
        .route(REFLECTION_V1, reflect.clone())
        .route(REFLECTION_V1_ALPHA, reflect)
}

pub(crate) fn is_grpc(headers: &HeaderMap) -> bool {
    headers.get("content-type").is_some_and(|value| value.as_bytes().starts_with(b"application/grpc"))
}

pub(crate) fn refuse(error: CallError) -> Response {
    Status::from(error).into_http()
}

/// Takes in the whole request, where tonic would buffer it with nobody paying. The request then holds its
/// [`Memory`] in its extensions.
async fn receive(
    gateway: &Gateway,
    payer: &Payer,
    request: Request,
    limit: usize,
) -> Result<Request, CallError> {
    let (mut head, body) = request.into_parts();
    let (body, memory) = body::read(&gateway.workload, payer, body, limit).await?;
    head.extensions.insert::<Arc<Memory>>(memory.into());
    Ok(Request::from_parts(head, body.into()))
}

async fn unary(
    State(gateway): State<Arc<Gateway>>,
    Path(method): Path<String>,
    request: Request,
) -> Response {
    try_unary(gateway, &method, request).await.unwrap_or_else(refuse)
}

async fn try_unary(gateway: Arc<Gateway>, method: &str, request: Request) -> Result<Response, CallError> {
    let caller = gateway.authenticate(request.headers()).await?;
    let command = catalog::commands().iter().find(|command| command.method.name() == method);
    let command = command.ok_or_else(|| {
        CallError::new(ErrorCode::UnknownTool, format!("There is no RPC {}.", catalog::quoted(method)))
    })?;
    gateway.metering.check_known_rate_limit(&caller.tenant, caller.rate_of(command)).await?;
    let (timeout, limit) = (timeout(request.headers()), gateway.settings.request_bytes());
    let request = receive(&gateway, &Payer::of(&caller), request, limit).await?;
    let call = service_fn(move |request: tonic::Request<Bytes>| {
        let (gateway, caller) = (gateway.clone(), caller.clone());
        async move {
            let (_, memory, message) = request.into_parts();
            let size = message.len();
            let decode = move || DynamicMessage::decode(command.input(), message).map_err(malformed);
            let request = gateway.translate(size, decode).await?;
            drop(memory);
            Ok(tonic::Response::new(gateway.call(command, caller, request, timeout).await?))
        }
    });
    let response = Grpc::new(Undecoded).max_decoding_message_size(limit).unary(call, request).await;
    // Ours always have details, so this is tonic's own refusal of a message that claims to be long.
    let is_too_large = |status: &Status| status.code() == Code::OutOfRange && status.details().is_empty();
    match Status::from_header_map(response.headers()).filter(is_too_large) {
        Some(_) => Err(CallError::request_too_large(limit)),
        None => Ok(response.into_response()),
    }
}

async fn stream(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    try_stream(gateway, request).await.unwrap_or_else(refuse)
}

async fn try_stream(gateway: Arc<Gateway>, request: Request) -> Result<Response, CallError> {
    let caller = gateway.authenticate(request.headers()).await?;
    let request = receive(&gateway, &Payer::of(&caller), request, SMALL_REQUEST).await?;
    let context = Arc::new(Context::new(gateway, caller));
    let follow = service_fn(move |request: tonic::Request<Bytes>| {
        let context = context.clone();
        async move {
            let request = StreamActivityRequest::decode(request.into_inner()).map_err(malformed)?;
            let events = stream_activity(&context, request).await?;
            // The log has no end, so a stream that ends must not look complete.
            let stopping = CallError::new(
                ErrorCode::Unavailable,
                "The server is stopping. Resume from your last `seq`.",
            );
            let events = events.chain(stream::iter([Err(stopping)])).map_err(Status::from);
            Ok(tonic::Response::new(
                events.map_ok(|event| StreamActivityResponse { event: Some(event) }.encode_to_vec()),
            ))
        }
    });
    Ok(Grpc::new(Undecoded).server_streaming(follow, request).await.into_response())
}

fn malformed(error: prost::DecodeError) -> CallError {
    CallError::new(ErrorCode::InvalidParams, format!("The request is not a message of this RPC: {error}."))
}

/// `grpc-timeout` is up to eight digits and a unit.
fn timeout(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get("grpc-timeout")?.to_str().ok()?;
    let (digits, unit) = value.split_at_checked(value.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(digits.parse().ok()?)
}
