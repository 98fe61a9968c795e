//! The calls that the home page makes for the local user.
//!
//! Where the API needs the user's token, the home page needs a key made from it, which admits to
//! a few commands. The key travels in a fragment and then in a header: a cookie would also go to
//! every other port of this host.

use std::sync::Arc;

use agentic_html_catalog as catalog;
use agentic_html_model::Hash;
use agentic_html_proto::v1::ErrorCode;
use axum::{
    Json, Router,
    body::Body,
    extract::{Path, State},
    http::HeaderMap,
    routing::post,
};
use serde_json::Value;

use super::api::call_tool;
use crate::{CallError, caller::Caller, registry::Gateway};

const KEY_HEADER: &str = "x-agentic-html-home";

pub(super) fn router() -> Router<Arc<Gateway>> {
    Router::new().route("/home/v1/tools/{name}", post(call))
}

async fn call(
    State(gateway): State<Arc<Gateway>>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Value>, CallError> {
    // Hashes compare in constant time.
    let caller = match headers.get(KEY_HEADER).map(|shown| Hash::of(shown.as_bytes())) {
        Some(shown)
            if !gateway.settings.is_hosted() && shown == Hash::of(gateway.settings.home_key().as_bytes()) =>
        {
            Caller::at_home()
        }
        _ => gateway.authenticate(&headers).await?,
    };
    if !catalog::find(&name).is_ok_and(|command| command.for_home_page) {
        return Err(CallError::new(ErrorCode::Forbidden, "The home page only lists and opens reviews."));
    }
    call_tool(&gateway, caller, &name, body).await
}
