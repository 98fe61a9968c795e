//! Bounds the memory that JSON requests can take, alone and together.

use std::time::Duration;

use agentic_html_session::Error;
use axum::body::{Body, HttpBody};
use bytes::Bytes;
use serde_json::Value as Json;
use tokio::{sync::SemaphorePermit, time::timeout};

use super::api::read_body;
use crate::{ApiError, catalog, gateway::Gateway, registry::BODY_ROOM_KIB};

/// A parsed value takes some 70 bytes, however short its text.
const MOST_VALUES: usize = 500_000;
const WAIT_FOR_ROOM: Duration = Duration::from_secs(10);
const WAIT_FOR_BODY: Duration = Duration::from_mins(5);
/// A body this small never waits behind large ones.
const FREE_KIB: usize = 64;

/// The body, and its share of the memory that all bodies may have.
pub(super) async fn read_for<'a>(
    gateway: &'a Gateway,
    body: Body,
) -> Result<(Bytes, SemaphorePermit<'a>), ApiError> {
    let limit = gateway.settings.request_bytes();
    let declared = body.size_hint().upper().and_then(|size| size.try_into().ok()).unwrap_or(limit);
    let share = (declared.min(limit) >> 10).saturating_sub(FREE_KIB).min(BODY_ROOM_KIB) as u32;
    let room = timeout(WAIT_FOR_ROOM, gateway.registry.body_room.acquire_many(share)).await;
    let room = room.ok().and_then(Result::ok).ok_or(Error::Busy)?;
    Ok((timeout(WAIT_FOR_BODY, read_body(body, limit)).await.map_err(|_| Error::Busy)??, room))
}

pub(super) fn parse(body: &[u8]) -> Result<Json, ApiError> {
    if body.len() > MOST_VALUES && count_values(body) > MOST_VALUES {
        return Err(ApiError::limit(
            "json_values",
            format!("The limit `json_values` is {MOST_VALUES} in a request."),
        ));
    }
    catalog::parse_arguments(body)
}

/// Near enough: the commas and opening brackets outside strings.
fn count_values(json: &[u8]) -> usize {
    let (mut count, mut in_string, mut is_escaped) = (0, false, false);
    for byte in json {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_values_are_refused_and_a_long_string_is_not() {
        let many = "0,".repeat(MOST_VALUES);
        assert!(parse(format!("[{many}0]").as_bytes()).is_err());
        assert!(parse(format!(r#"["\\","\"{many}"]"#).as_bytes()).is_ok());
    }
}
