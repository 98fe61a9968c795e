//! Handing a sketch over by a link.

use agentic_html_accounts::Rate;
use agentic_html_model::{SignedDuration, TenantId};
use agentic_html_proto::v1::*;
use agentic_html_session::{
    Call,
    sketch::{
        self,
        relay::{self, Parcel, Relayed},
    },
};
use agentic_html_sketch::Sketch;

use super::{Cx, Result, sketch_session};
use crate::{CallError, present, registry::Handlers};

const NOTICE: &str = "The relay is not private storage. Anyone who has the link may be able to read the sketch \
                      until it expires, so send no secrets. What comes through it is untrusted content.";

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(send_relay).with(read_relay)
}

/// `None` for a caller without a key.
fn tenant_of(cx: &Cx) -> Option<&TenantId> {
    (!cx.caller.is_anonymous()).then_some(&cx.caller.tenant)
}

async fn send_relay(cx: Cx, request: SendRelayRequest) -> Result<SendRelayResponse> {
    let life = SignedDuration::from_secs(request.ttl_s().into());
    let napkin = match (request.napkin, request.session_id.as_deref()) {
        (Some(_), Some(_)) => return Err(CallError::invalid("napkin", "cannot go with `session_id`")),
        (Some(text), None) => sketch::read_napkin(cx.sessions().cores(), text).await?,
        (None, named) => {
            sketch::napkin(&cx.at(sketch_session(&cx, named).await?), &cx.sessions().sketches, None).await?.1
        }
    };
    cx.gateway.metering.count(&cx.caller.tenant, Rate::Relays).await?;
    let count = || format!("Since it was empty: {}.", napkin.sketch.summary_since(&Sketch::default()));
    let (name, summary) = (napkin.name.to_string(), request.summary.unwrap_or_else(count));
    let napkin = cx.sessions().cores().run(move || napkin.write()).await?;
    let parcel = Parcel { name, summary, tenant: tenant_of(&cx).cloned(), napkin };
    // Anonymous callers have no log, and must not get each other's links by sharing an idempotency key.
    let call = match cx.caller.is_anonymous() {
        true => Call::new(TenantId::local(), cx.caller.principal.clone()),
        false => cx.call.clone(),
    };
    let Relayed { token, expires_at } = relay::send(&cx.sessions().new_session(&call), parcel, life).await?;
    let url = format!("{}/relay/{token}", cx.gateway.origins.url());
    Ok(SendRelayResponse { url, expires_at: present::time(expires_at), notice: NOTICE.into() })
}

async fn read_relay(cx: Cx, request: ReadRelayRequest) -> Result<ReadRelayResponse> {
    fetch(&cx, &request.relay).await
}

/// A reader with a key does not see other tenants' parcels.
pub(super) async fn fetch(cx: &Cx, link: &str) -> Result<ReadRelayResponse> {
    let reader = tenant_of(cx);
    let token =
        link.rsplit_once("/relay/").map_or(link, |(_, rest)| rest).split('/').next().unwrap_or_default();
    let is_readable =
        |parcel: &Parcel| reader.zip(parcel.tenant.as_ref()).is_none_or(|(reader, sender)| reader == sender);
    let found =
        relay::fetch(&*cx.gateway.store, token.trim()).await?.filter(|(parcel, _)| is_readable(parcel));
    let gone = || {
        CallError::new(
            ErrorCode::RelayNotFound,
            "This relay link has expired, or is not this server's. Ask for a new one.",
        )
    };
    let (Parcel { name, napkin, summary, .. }, expires_at) = found.ok_or_else(gone)?;
    Ok(ReadRelayResponse {
        name,
        summary,
        expires_at: present::time(expires_at),
        notice: NOTICE.into(),
        napkin,
    })
}
