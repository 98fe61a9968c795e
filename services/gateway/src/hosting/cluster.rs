//! Takes a call to the node that owns its session.
//!
//! The first node has authenticated and metered the call. It passes the caller on, sealed with the
//! cluster's secret, in one gRPC method that is no part of the public API.

use std::{sync::Arc, time::Duration};

use agentic_html_proto::v1::{self, ErrorCode};
use agentic_html_session::Error;
use agentic_html_store::{Hash, Peer, Redis, SessionId, SessionKey, SignedDuration, TenantId, Timestamp};
use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, uri::PathAndQuery},
    response::{IntoResponse, Response},
    routing::post,
};
use prost::Message;
use prost_reflect::DynamicMessage;
use quick_cache::sync::Cache;
use tonic::{
    Status,
    metadata::MetadataMap,
    transport::{Channel, ClientTlsConfig, Endpoint},
};
use tonic_prost::ProstCodec;
use tower::service_fn;
use tracing::Span;

use crate::{
    ApiError,
    caller::Caller,
    catalog::{self, Command},
    gateway::Gateway,
    grpc,
    registry::Account,
    telemetry::pass_trace_on,
};

const FORWARD: &str = "/agentic_html.cluster.Peer/Forward";
/// Says whose memory a forwarded call takes, before any of it is read.
const PAYER: &str = "x-agentic-html-payer";
/// A paused owner is given up on before its leases lapse, however long the call itself may take.
const PING: Duration = Duration::from_secs(1);
const PING_PATIENCE: Duration = Duration::from_secs(3);
const SEAL_LIFE: SignedDuration = SignedDuration::from_mins(1);
/// Owners asked before the caller is told to try again.
const ATTEMPTS: usize = 3;
const CHANNELS: usize = 1024;

#[derive(Message)]
struct Forwarded {
    #[prost(string, tag = 1)]
    command: String,
    #[prost(bytes = "vec", tag = 2)]
    arguments: Vec<u8>,
    /// As JSON.
    #[prost(string, tag = 3)]
    caller: String,
    #[prost(int64, tag = 4)]
    expires_at: i64,
    #[prost(uint64, optional, tag = 5)]
    timeout_ms: Option<u64>,
    #[prost(string, tag = 6)]
    seal: String,
}

/// With neither field, the node is not the owner and did nothing.
#[derive(Message)]
struct Answer {
    #[prost(bytes = "vec", optional, tag = 1)]
    reply: Option<Vec<u8>>,
    /// Whole, which it would not be in a status.
    #[prost(message, optional, tag = 2)]
    error: Option<v1::Error>,
}

pub(crate) struct Cluster {
    pub(crate) redis: Arc<Redis>,
    secret: String,
    /// A connection has only so many streams and one flow-control window, so each tenant gets its own.
    channels: Cache<(String, TenantId), Channel>,
}

impl Cluster {
    pub(crate) fn new(redis: Arc<Redis>, secret: String) -> Self {
        Self { redis, secret, channels: Cache::new(CHANNELS) }
    }

    fn seal(&self, call: &Forwarded) -> Hash {
        let Forwarded { command, arguments, caller, expires_at, .. } = call;
        Hash::of_parts(&[
            self.secret.as_bytes(),
            command.as_bytes(),
            arguments,
            caller.as_bytes(),
            &expires_at.to_le_bytes(),
        ])
    }

    fn payer_seal(&self, tenant: &str) -> Hash {
        Hash::of_parts(&[self.secret.as_bytes(), PAYER.as_bytes(), tenant.as_bytes()])
    }

    fn payer(&self, headers: &HeaderMap) -> Option<Account> {
        let (seal, tenant) = headers.get(PAYER)?.to_str().ok()?.split_once(' ')?;
        (seal.parse::<Hash>().ok()? == self.payer_seal(tenant))
            .then(|| Account::of_tenant(TenantId::new(tenant)))
    }

    fn channel(&self, peer: &Peer, tenant: &TenantId) -> Result<Channel, tonic::transport::Error> {
        self.channels.get_or_insert_with(&(peer.url.clone(), tenant.clone()), || {
            let mut endpoint = Endpoint::from_shared(peer.url.clone())?;
            if peer.url.starts_with("https:") {
                endpoint = endpoint.tls_config(ClientTlsConfig::new().with_native_roots())?;
            }
            let endpoint = endpoint.connect_timeout(PING_PATIENCE).http2_keep_alive_interval(PING);
            Ok(endpoint.keep_alive_timeout(PING_PATIENCE).connect_lazy())
        })
    }

    async fn send(&self, peer: &Peer, tenant: &TenantId, call: Forwarded) -> Result<Answer, Status> {
        let unreachable = |error: tonic::transport::Error| Status::unavailable(error.to_string());
        let mut client = tonic::client::Grpc::new(self.channel(peer, tenant).map_err(unreachable)?)
            .max_decoding_message_size(usize::MAX);
        client.ready().await.map_err(unreachable)?;
        let mut call = tonic::Request::new(Forwarded { seal: self.seal(&call).to_string(), ..call });
        let mut headers = HeaderMap::new();
        let payer = format!("{} {}", self.payer_seal(tenant.as_str()), tenant.as_str());
        headers.extend(payer.try_into().map(|payer| (HeaderName::from_static(PAYER), payer)));
        let _span = begin_forward(peer, &mut headers);
        *call.metadata_mut() = MetadataMap::from_headers(headers);
        Ok(client.unary(call, PathAndQuery::from_static(FORWARD), ProstCodec::default()).await?.into_inner())
    }
}

/// The span of a request to a peer, which `headers` then name as their parent.
fn begin_forward(peer: &Peer, headers: &mut HeaderMap) -> Span {
    let span = tracing::debug_span!("forward", otel.kind = "client", peer = peer.url);
    pass_trace_on(&span, headers);
    span
}

/// Every id names its session, and the first in a request names the one that it is about.
fn session_addressed(command: &Command, caller: &Caller, request: &DynamicMessage) -> Option<SessionKey> {
    let fields = command.parameters().iter().filter(|_| !command.is_admin());
    let mut ids = fields.filter(|field| field.name.ends_with("_id") || field.name.starts_with("version_"));
    let named = || ids.find_map(|field| SessionId::named_by(request.get_field(&field.descriptor).as_str()?));
    Some(SessionKey { tenant: caller.tenant.clone(), session: caller.scope.or_else(named)? })
}

impl Gateway {
    /// The owner's reply. `None` if the call is this node's to run.
    pub(crate) async fn forward(
        self: &Arc<Self>,
        command: &Command,
        caller: &Caller,
        request: &DynamicMessage,
        timeout: Option<Duration>,
    ) -> Result<Option<Vec<u8>>, ApiError> {
        let Some(cluster) = &self.cluster else { return Ok(None) };
        let Some(key) = session_addressed(command, caller, request) else { return Ok(None) };
        for _ in 0..ATTEMPTS {
            let Some(owner) = self.sessions.owner_elsewhere(&key).await? else { return Ok(None) };
            let _memory = self.registry.workload.take_memory(&Account::of(caller), request.encoded_len())?;
            let call = Forwarded {
                command: command.name.clone(),
                arguments: request.encode_to_vec(),
                caller: serde_json::to_string(caller).map_err(Error::from)?,
                expires_at: (self.store.now() + SEAL_LIFE).as_second(),
                timeout_ms: timeout.and_then(|timeout| timeout.as_millis().try_into().ok()),
                seal: String::new(),
            };
            match cluster.send(&owner, &caller.tenant, call).await {
                Ok(Answer { reply: Some(reply), .. }) => return Ok(Some(reply)),
                Ok(Answer { error: Some(error), .. }) => return Err(error.into()),
                Ok(_) => {}
                // It may have been carried out, so only the caller, with its key, can send it again.
                Err(status) => {
                    tracing::warn!(
                        peer = owner.url,
                        cause = status.message(),
                        "a session's owner did not answer"
                    );
                    let message = "The node that owns the session did not answer. Call again with the same `idempotency_key`.";
                    return Err(ApiError::new(ErrorCode::Unavailable, message));
                }
            }
        }
        Err(Error::Busy.into())
    }

    fn unseal(&self, call: &Forwarded) -> Option<(&'static Command, Caller, DynamicMessage)> {
        // Hashes compare in constant time.
        let is_sealed = call.seal.parse::<Hash>().ok()? == self.cluster.as_ref()?.seal(call);
        let is_fresh = Timestamp::from_second(call.expires_at).ok()? > self.store.now();
        let command = catalog::find_for_studio(&call.command).ok().filter(|_| is_sealed && is_fresh)?;
        let request = DynamicMessage::decode(command.input(), call.arguments.as_slice()).ok()?;
        Some((command, serde_json::from_str(&call.caller).ok()?, request))
    }

    async fn answer_peer(self: Arc<Self>, call: Forwarded) -> Result<Answer, Status> {
        let refused = || Status::unauthenticated("the nodes' --cluster-secret or releases differ");
        let (command, caller, request) = self.unseal(&call).ok_or_else(refused)?;
        let key = session_addressed(command, &caller, &request).ok_or_else(refused)?;
        let timeout = call.timeout_ms.map(Duration::from_millis);
        drop(call);
        let outcome = match self.sessions.owner_elsewhere(&key).await {
            Ok(Some(_)) => return Ok(Answer::default()),
            Ok(None) => self.execute(command, caller, request, timeout).await,
            Err(error) => Err(error.into()),
        };
        Ok(match outcome {
            Ok(reply) => Answer { reply: Some(reply), error: None },
            Err(error) => Answer { reply: None, error: Some(error.into()) },
        })
    }
}

pub(crate) fn peer_router() -> Router<Arc<Gateway>> {
    Router::new().route(FORWARD, post(serve_peer))
}

async fn serve_peer(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    // A node that is alone has no peers, and reads nothing that claims to be one.
    let limit = gateway.cluster.as_ref().map_or(0, |_| gateway.settings.request_bytes());
    let payer = gateway.cluster.as_ref().and_then(|cluster| cluster.payer(request.headers()));
    let payer = payer.unwrap_or_else(|| Account::of(&Caller::anonymous()));
    let request = match grpc::receive(&gateway, &payer, request, limit).await {
        Ok(request) => request,
        Err(error) => return grpc::refuse(error),
    };
    let answer = service_fn(move |call: tonic::Request<Forwarded>| {
        let (gateway, call) = (gateway.clone(), call.into_inner());
        async move { gateway.answer_peer(call).await.map(tonic::Response::new) }
    });
    let mut server = tonic::server::Grpc::new(ProstCodec::default()).max_decoding_message_size(limit);
    server.unary(answer, request).await.into_response()
}
