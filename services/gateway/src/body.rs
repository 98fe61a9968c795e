//! Reads a request's body, which its sender pays for as it arrives.

use agentic_html_catalog as catalog;
use agentic_html_proto::v1::ErrorCode;
use axum::body::Body;
use bytes::Bytes;
use futures_util::TryStreamExt;
use serde_json::Value as Json;

use crate::{
    CallError,
    workload::{Memory, Payer, Workload},
};

/// A parsed value takes some 70 bytes, however short its text.
const MOST_VALUES: usize = 500_000;

/// Drop the [`Memory`] when the body has been decoded. From there the registry charges for the message.
pub(crate) async fn read(
    workload: &Workload,
    payer: &Payer,
    body: Body,
    limit: usize,
) -> Result<(Bytes, Memory), CallError> {
    let _slot = workload.take_slot(payer)?;
    let mut kept = Ok((Vec::new(), workload.take_memory(payer, 0)?));
    let (mut chunks, mut size) = (body.into_data_stream(), 0);
    // A body that has no room is still read, as an HTTP/1 client that is cut off never sees the reply.
    while let Some(chunk) = chunks.try_next().await.map_err(|_| incomplete())? {
        size += chunk.len();
        if size > limit {
            return Err(CallError::request_too_large(limit));
        }
        kept = kept.and_then(|(mut bytes, mut memory)| {
            memory.grow_to(size)?;
            bytes.extend_from_slice(&chunk);
            Ok::<_, agentic_html_session::Error>((bytes, memory))
        });
    }
    let (bytes, memory) = kept?;
    Ok((bytes.into(), memory))
}

/// The other cause, a caller that hangs up, has nobody to tell.
fn incomplete() -> CallError {
    let message = "The request's body did not arrive in time. Nothing was changed. Send it again, and large \
                   assets in pieces, with put_assets.";
    CallError::new(ErrorCode::Unavailable, message)
}

pub(crate) fn parse(body: &[u8]) -> Result<Json, CallError> {
    if body.len() > MOST_VALUES {
        weigh(body)?;
    }
    Ok(catalog::parse_arguments(body)?)
}

/// The bytes of JSON text that are not padding. It refuses text with too many values, counted near enough
/// as the commas and opening brackets outside strings.
pub(crate) fn weigh(json: &[u8]) -> Result<usize, CallError> {
    let (mut values, mut padding, mut in_string, mut is_escaped) = (0, 0, false, false);
    for byte in json {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b',' | b'[' | b'{' => values += 1,
            b' ' | b'\t' | b'\n' | b'\r' => padding += 1,
            _ => {}
        }
    }
    if values > MOST_VALUES {
        let message = format!("The limit `json_values` is {MOST_VALUES} in a request. Split the call.");
        return Err(CallError::limit("json_values", message));
    }
    Ok(json.len() - padding)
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

    #[test]
    fn only_space_outside_strings_is_padding() {
        assert_eq!(weigh(b"[ \"a b\" ]\n"), Ok(7));
    }
}
