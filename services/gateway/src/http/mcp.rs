//! Connects the MCP transport at `/mcp` to the registry.

use std::sync::Arc;

use agentic_html_catalog::{self as catalog, Command};
use agentic_html_mcp::{self as mcp, Dispatch, Parts};
use axum::{
    Router,
    extract::{Request, State},
    middleware::{self, Next},
    response::Response,
};
use serde_json::Value as Json;
use tracing::{Instrument, Span};

use crate::{CallError, body, caller::Caller, registry::Gateway, workload::Payer};

pub(super) fn router(gateway: &Arc<Gateway>) -> Router {
    mcp::router(InProcess(gateway.clone()), gateway.settings.request_bytes())
        .route_layer(middleware::from_fn_with_state(gateway.clone(), admit))
}

async fn admit(
    State(gateway): State<Arc<Gateway>>,
    request: Request,
    next: Next,
) -> Result<Response, CallError> {
    let caller =
        Caller::authenticate_for_mcp(&gateway.settings, &gateway.authenticator, request.headers()).await?;
    let ((mut head, body), limit) = (request.into_parts(), gateway.settings.request_bytes());
    let (body, mut memory) = body::read(&gateway.workload, &Payer::of(&caller), body, limit).await?;
    // The library keeps the parsed message until it has answered.
    let text = body.clone();
    memory.shrink_to(gateway.translate(body.len(), move || body::weigh(&text)).await?);
    head.extensions.insert(caller);
    // The library answers from a task of its own.
    head.extensions.insert(Span::current());
    Ok(next.run(Request::from_parts(head, body.into())).await)
}

#[derive(Clone)]
struct InProcess(Arc<Gateway>);

impl Dispatch for InProcess {
    async fn call(
        &self,
        command: &'static Command,
        arguments: Json,
        request: Option<&Parts>,
    ) -> Result<Json, Json> {
        let caller = request.and_then(|request| request.extensions.get::<Caller>());
        let caller = caller.expect("the route's layer has authenticated every request").clone();
        let call = async {
            self.0.call_with_json(command, caller, catalog::from_json(&command.input(), arguments)?).await
        };
        let span = request.and_then(|request| request.extensions.get::<Span>()).cloned();
        call.instrument(span.unwrap_or_else(Span::none))
            .await
            .map_err(|error: CallError| error.as_ref().to_json())
    }
}
