//! Whether a node should be sent calls, as `/v1/ready` and gRPC's health service tell it.

use agentic_html_proto::v1::ErrorCode;

use crate::{CallError, registry::Gateway};

/// It does not ask Redis. A node serves without it, and its loss would fail every node at once.
pub(crate) async fn check(gateway: &Gateway) -> Result<(), CallError> {
    if gateway.listeners.is_closing() {
        return Err(CallError::new(ErrorCode::Unavailable, "The server is stopping."));
    }
    Ok(gateway.store.ping().await?)
}
