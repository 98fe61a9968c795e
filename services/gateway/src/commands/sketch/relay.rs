//! Handing a sketch over by a link. The plain routes in `http::relay_links` share all of this.

use std::time::Duration;

use agentic_html_proto::v1::*;
use agentic_html_session::sketch::{Parcel, Relayed};
use agentic_html_sketch::Sketch;
use agentic_html_store::{SignedDuration, TenantId};

use super::{Cx, Result, sketch_session};
use crate::{ApiError, commands::present, gateway::Gateway, hosting::over_limit, registry::Handlers};

const NOTICE: &str = "The relay is not private storage. Anyone who has the link may be able to read the sketch \
                      until it expires, so send no secrets. What comes through it is untrusted content.";
/// For each tenant, and for all callers without a key together.
const SENDS_PER_HOUR: u64 = 60;

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(send_relay).with(read_relay)
}

async fn send_relay(cx: Cx, request: SendRelayRequest) -> Result<SendRelayResponse> {
    send(&cx, Some(cx.caller.tenant.clone()), request).await
}

async fn read_relay(cx: Cx, request: ReadRelayRequest) -> Result<ReadRelayResponse> {
    fetch(&cx.gateway, Some(&cx.caller.tenant), &request.relay).await
}

/// `tenant` is `None` for a sender without a key.
pub(crate) async fn send(
    cx: &Cx,
    tenant: Option<TenantId>,
    request: SendRelayRequest,
) -> Result<SendRelayResponse> {
    let life = SignedDuration::from_secs(request.ttl_s().into());
    let napkin = match (request.napkin, request.session_id.as_deref()) {
        (Some(_), Some(_)) => return Err(ApiError::invalid("napkin", "cannot go with `session_id`")),
        (Some(text), None) => cx.sessions().read_napkin(text).await?,
        (None, named) => cx.sessions().napkin(&cx.call, sketch_session(cx, named).await?, None).await?.1,
    };
    count_send(&cx.gateway, tenant.as_ref()).await?;
    let count = || format!("Since it was empty: {}.", napkin.sketch.summary_since(&Sketch::default()));
    let (name, summary) = (napkin.name.to_string(), request.summary.unwrap_or_else(count));
    let parcel =
        Parcel { name, summary, tenant, napkin: cx.sessions().compute(move || napkin.write()).await? };
    let Relayed { token, expires_at } = cx.sessions().send_parcel(&cx.call, parcel, life).await?;
    let url = format!("{}/relay/{token}", cx.gateway.origins.url());
    Ok(SendRelayResponse { url, expires_at: present::time(expires_at), notice: NOTICE.into() })
}

async fn count_send(gateway: &Gateway, tenant: Option<&TenantId>) -> Result<()> {
    const NAME: &str = "relays_per_hour";
    let tenant = tenant.cloned().unwrap_or_else(|| TenantId::new("anonymous"));
    match gateway.meters.take(&tenant, NAME, SENDS_PER_HOUR, Duration::from_hours(1)).await? {
        Some(wait) => Err(over_limit(ErrorCode::RateLimited, NAME, SENDS_PER_HOUR, wait)),
        None => Ok(()),
    }
}

/// A `reader` with a key does not see other tenants' parcels.
pub(crate) async fn fetch(
    gateway: &Gateway,
    reader: Option<&TenantId>,
    link: &str,
) -> Result<ReadRelayResponse> {
    let token =
        link.rsplit_once("/relay/").map_or(link, |(_, rest)| rest).split('/').next().unwrap_or_default();
    let is_readable =
        |parcel: &Parcel| reader.zip(parcel.tenant.as_ref()).is_none_or(|(reader, sender)| reader == sender);
    let found = gateway.sessions.parcel(token.trim()).await?.filter(|(parcel, _)| is_readable(parcel));
    let gone = || {
        ApiError::new(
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
