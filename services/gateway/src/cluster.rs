//! The calls that one node passes to another.
//!
//! The first node has authenticated and metered the call. It passes the caller on, sealed with the
//! cluster's secret, in one gRPC method that is no part of the public API.

use std::{sync::Arc, time::Duration};

use agentic_html_catalog::{self as catalog, Command};
use agentic_html_model::{Hash, SignedDuration, TenantId, Timestamp};
use agentic_html_proto::v1::{self, ErrorCode};
use agentic_html_session::Error;
use agentic_html_store::{Peer, Redis};
use axum::http::{HeaderMap, HeaderName, uri::PathAndQuery};
use prost::Message;
use prost_reflect::DynamicMessage;
use quick_cache::sync::Cache;
use tonic::{
    Status,
    metadata::MetadataMap,
    transport::{Channel, ClientTlsConfig, Endpoint},
};
use tonic_prost::ProstCodec;
use tracing::Span;

use crate::{CallError, caller::Caller, telemetry::pass_trace_on, workload::Payer};

pub(crate) const FORWARD: &str = "/agentic_html.cluster.Peer/Forward";
/// Says whose memory a forwarded call takes, before any of it is read.
const PAYER: &str = "x-agentic-html-payer";
/// A paused owner is given up on before its leases lapse, however long the call itself may take.
const PING: Duration = Duration::from_secs(1);
const PING_TIMEOUT: Duration = Duration::from_secs(3);
const SEAL_LIFE: SignedDuration = SignedDuration::from_mins(1);
const CHANNELS: usize = 1024;

#[derive(Message)]
pub(crate) struct Forwarded {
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

impl Forwarded {
    pub(crate) fn new(
        command: &Command,
        caller: &Caller,
        request: &DynamicMessage,
        timeout: Option<Duration>,
        now: Timestamp,
    ) -> Result<Self, Error> {
        Ok(Self {
            command: command.name.clone(),
            arguments: request.encode_to_vec(),
            caller: serde_json::to_string(caller)?,
            expires_at: (now + SEAL_LIFE).as_second(),
            timeout_ms: timeout.and_then(|timeout| timeout.as_millis().try_into().ok()),
            seal: String::new(),
        })
    }
}

/// A forwarded call whose seal holds.
pub(crate) struct Unsealed {
    pub(crate) command: &'static Command,
    pub(crate) caller: Caller,
    pub(crate) request: DynamicMessage,
    pub(crate) timeout: Option<Duration>,
}

/// With neither field, the node is not the owner and did nothing.
#[derive(Message)]
pub(crate) struct Answer {
    #[prost(bytes = "vec", optional, tag = 1)]
    reply: Option<Vec<u8>>,
    /// Whole, which it would not be in a status.
    #[prost(message, optional, tag = 2)]
    error: Option<v1::Error>,
}

impl From<Result<Vec<u8>, CallError>> for Answer {
    fn from(outcome: Result<Vec<u8>, CallError>) -> Self {
        match outcome {
            Ok(reply) => Self { reply: Some(reply), error: None },
            Err(error) => Self { reply: None, error: Some(error.into()) },
        }
    }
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

    pub(crate) fn unseal(&self, call: Forwarded, now: Timestamp) -> Option<Unsealed> {
        // Hashes compare in constant time.
        let is_sealed = call.seal.parse::<Hash>().ok()? == self.seal(&call);
        let is_fresh = Timestamp::from_second(call.expires_at).ok()? > now;
        let command = catalog::find_for_studio(&call.command).ok().filter(|_| is_sealed && is_fresh)?;
        Some(Unsealed {
            command,
            caller: serde_json::from_str(&call.caller).ok()?,
            request: DynamicMessage::decode(command.input(), call.arguments.as_slice()).ok()?,
            timeout: call.timeout_ms.map(Duration::from_millis),
        })
    }

    fn payer_seal(&self, tenant: &str) -> Hash {
        Hash::of_parts(&[self.secret.as_bytes(), PAYER.as_bytes(), tenant.as_bytes()])
    }

    pub(crate) fn payer(&self, headers: &HeaderMap) -> Option<Payer> {
        let (seal, tenant) = headers.get(PAYER)?.to_str().ok()?.split_once(' ')?;
        (seal.parse::<Hash>().ok()? == self.payer_seal(tenant))
            .then(|| Payer::of_tenant(TenantId::new(tenant)))
    }

    fn channel(&self, peer: &Peer, tenant: &TenantId) -> Result<Channel, tonic::transport::Error> {
        self.channels.get_or_insert_with(&(peer.url.clone(), tenant.clone()), || {
            let mut endpoint = Endpoint::from_shared(peer.url.clone())?;
            if peer.url.starts_with("https:") {
                endpoint = endpoint.tls_config(ClientTlsConfig::new().with_native_roots())?;
            }
            let endpoint = endpoint.connect_timeout(PING_TIMEOUT).http2_keep_alive_interval(PING);
            Ok(endpoint.keep_alive_timeout(PING_TIMEOUT).connect_lazy())
        })
    }

    /// The reply. `None` if the peer is no longer the owner, and did nothing.
    pub(crate) async fn send(
        &self,
        peer: &Peer,
        tenant: &TenantId,
        call: Forwarded,
    ) -> Result<Option<Vec<u8>>, CallError> {
        match self.exchange(peer, tenant, call).await {
            Ok(Answer { error: Some(error), .. }) => Err(catalog::ApiError::from(error).into()),
            Ok(Answer { reply, .. }) => Ok(reply),
            // It may have been carried out, so only the caller, with its key, can send it again.
            Err(status) => {
                tracing::warn!(peer = peer.url, cause = status.message(), "a session's owner did not answer");
                let message = "The node that owns the session did not answer. Call again with the same `idempotency_key`.";
                Err(CallError::new(ErrorCode::Unavailable, message))
            }
        }
    }

    async fn exchange(&self, peer: &Peer, tenant: &TenantId, call: Forwarded) -> Result<Answer, Status> {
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
