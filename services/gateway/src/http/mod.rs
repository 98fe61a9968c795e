//! Everything on the server's port: the API's three transports, the studio, and the pages under review.

mod api;
mod cookies;
mod home;
mod live;
mod mail;
mod mcp;
mod oauth;
mod relay_links;
mod sign_in;
mod stream;
mod studio;
mod team;
mod thumbnails;

use std::sync::Arc;

use agentic_html_catalog::quoted;
use agentic_html_proto::v1::ErrorCode;
use axum::{
    Json, Router,
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, Uri, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use serde_json::json;

pub(crate) use self::sign_in::CALLBACK as SIGN_IN_CALLBACK;
use crate::{CallError, caller::PROXY_HEADERS, grpc, origins::Addressee, registry::Gateway, telemetry};

pub(crate) fn router(gateway: &Arc<Gateway>) -> Router {
    Router::new()
        .merge(api::router())
        .merge(studio::router())
        .merge(home::router())
        .merge(relay_links::router())
        .merge(if gateway.settings.is_hosted() { team::router() } else { Router::new() })
        .merge(if gateway.settings.is_hosted() { mail::router() } else { Router::new() })
        .merge(oauth::router(gateway))
        .merge(grpc::router())
        .method_not_allowed_fallback(async |method, uri| {
            (StatusCode::METHOD_NOT_ALLOWED, no_such_route(method, uri).await)
        })
        .with_state(gateway.clone())
        .merge(mcp::router(gateway))
        .fallback(no_such_route)
        .layer(middleware::from_fn_with_state(gateway.clone(), guard))
        .layer(middleware::from_fn_with_state(gateway.clone(), oauth::challenge))
        .layer(middleware::from_fn(telemetry::observe_request))
}

/// Keeps other sites out of the API, and previewed pages on their own origins.
async fn guard(State(gateway): State<Arc<Gateway>>, mut request: Request, next: Next) -> Response {
    let refuse = if grpc::is_grpc(request.headers()) { grpc::refuse } else { CallError::into_response };
    match gateway.origins.addressee(&request) {
        Err(error) => refuse(error),
        Ok(Addressee::Preview { grant }) => gateway.previews.serve_on_host(&grant, request).await,
        Ok(Addressee::Studio(studio)) => {
            if request.headers().get(header::ORIGIN).is_some_and(|origin| !studio.is(origin.as_bytes())) {
                return refuse(CallError::new(
                    ErrorCode::Forbidden,
                    "Pages of other origins may not call this server.",
                ));
            }
            // A plain tunnel adds no header of its own.
            if !studio.is_loopback() {
                request.headers_mut().insert(PROXY_HEADERS[0], HeaderValue::from_static("public"));
            }
            request.extensions_mut().insert(studio);
            next.run(request).await
        }
    }
}

async fn no_such_route(method: Method, uri: Uri) -> CallError {
    let route = quoted(&format!("{method} {}", uri.path()));
    let message = format!(
        "There is no route {route}. Commands are at POST /v1/tools/<name>; GET /v1/tools lists them."
    );
    CallError::new(ErrorCode::UnknownTool, message)
}

impl IntoResponse for CallError {
    fn into_response(self) -> Response {
        let error = self.as_ref();
        let status = StatusCode::from_u16(error.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let retry_after = error.details().and_then(|it| Some([(header::RETRY_AFTER, it.retry_after_s?)]));
        (status, retry_after, Json(json!({ "error": error.to_json() }))).into_response()
    }
}
