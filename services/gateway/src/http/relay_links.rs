//! The relay's own routes, for whoever has a link and perhaps no key.

use std::sync::Arc;

use agentic_html_catalog::typed_to_json;
use agentic_html_proto::v1::{ErrorCode, ReadRelayResponse};
use agentic_html_session::sketch::relay::RELAY_BYTES;
use agentic_html_sketch::export::file_stem;
use axum::{
    Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::api::{call_tool, enveloped};
use crate::{CallError, body, caller::Caller, registry::Gateway, workload::Payer};

/// Room for a sketch at the limit as a JSON string, with its summary.
const LONGEST_BODY: usize = 2 * RELAY_BYTES.most;
const KEEP_TO_YOURSELF: [(&str, &str); 3] =
    [("cache-control", "no-store"), ("x-robots-tag", "noindex"), ("x-content-type-options", "nosniff")];

pub(super) fn router() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/relay", post(send))
        .route("/relay/{token}", get(read))
        .route("/relay/{token}/file", get(download))
}

async fn caller(gateway: &Gateway, headers: &HeaderMap) -> Result<Caller, CallError> {
    match gateway.settings.is_hosted() && !gateway.settings.sketches.anonymous_relay {
        true => gateway.authenticate(headers).await,
        false => Ok(Caller::anonymous()),
    }
}

async fn fetch(
    gateway: &Arc<Gateway>,
    headers: &HeaderMap,
    token: &str,
) -> Result<ReadRelayResponse, CallError> {
    gateway.call_typed("read_relay", caller(gateway, headers).await?, json!({ "relay": token })).await
}

async fn send(
    State(gateway): State<Arc<Gateway>>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, CallError> {
    let caller = caller(&gateway, &headers).await?;
    let name_the_limit = |error: CallError| match error.code() {
        ErrorCode::LimitExceeded => {
            CallError::limit(RELAY_BYTES.name, format!("The relay takes {} bytes.", RELAY_BYTES.most))
        }
        _ => error,
    };
    let (body, _memory) = body::read(&gateway.workload, &Payer::of(&caller), body, LONGEST_BODY)
        .await
        .map_err(name_the_limit)?;
    let mut arguments = body::parse(&body)?;
    // A file is JSON already, so it may be given without being quoted.
    match arguments.get_mut("napkin") {
        Some(Value::String(_)) => {}
        Some(napkin @ Value::Object(_)) => *napkin = napkin.to_string().into(),
        _ => return Err(CallError::invalid("napkin", "is required")),
    }
    Ok(call_tool(&gateway, caller, "send_relay", arguments.to_string().into()).await?.into_response())
}

/// A person's browser gets words, and a program the data.
async fn read(
    State(gateway): State<Arc<Gateway>>,
    Path(token): Path<String>,
    headers: HeaderMap,
) -> Result<Response, CallError> {
    let parcel = fetch(&gateway, &headers, &token).await?;
    let data = typed_to_json(&parcel);
    if !headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html")) {
        return Ok((KEEP_TO_YOURSELF, enveloped(data)).into_response());
    }
    let words = format!(
        "A sketch was sent to you. The link expires at {}.\n{}\n\nTo open it, choose \"Open from a relay link\" in a \
         sketch's menu, or download\n{}/relay/{token}/file\n\nThe sender calls it \"{}\", and says:\n\n{}\n",
        data["expires_at"].as_str().unwrap_or_default(),
        parcel.notice,
        gateway.origins.url(),
        parcel.name,
        parcel.summary,
    );
    Ok((KEEP_TO_YOURSELF, words).into_response())
}

async fn download(
    State(gateway): State<Arc<Gateway>>,
    Path(token): Path<String>,
    headers: HeaderMap,
) -> Result<Response, CallError> {
    let parcel = fetch(&gateway, &headers, &token).await?;
    let stem = utf8_percent_encode(&file_stem(&parcel.name), NON_ALPHANUMERIC).to_string();
    let attachment = [(header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{stem}.napkin"))];
    Ok((KEEP_TO_YOURSELF, attachment, parcel.napkin).into_response())
}
