//! Everything on the server's port: the API's three doors, the studio, and the pages under review.

mod api;
pub(crate) mod body;
mod home;
mod live;
mod mcp;
mod preview;
mod range;
mod relay_links;
mod stream;
mod studio;
mod team;

use std::sync::Arc;

use agentic_html_proto::v1::ErrorCode;
use axum::{
    Json, Router,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use serde_json::json;

pub(crate) use self::{
    home::home_url,
    preview::{decoded_path, label_of_version, port_router as preview_port_router},
    team::CALLBACK as SIGN_IN_CALLBACK,
};
use crate::{
    ApiError, caller::PROXY_HEADERS, catalog::quoted, gateway::Gateway, grpc, hosting, origins::Addressee,
    telemetry,
};

const COOKIE_LIFE_SECONDS: u32 = 30 * 24 * 3600;

pub(crate) fn router(gateway: &Arc<Gateway>) -> Router {
    Router::new()
        .merge(api::router())
        .merge(studio::router())
        .merge(home::router())
        .merge(relay_links::router())
        .merge(if gateway.settings.is_hosted() { team::router() } else { Router::new() })
        .merge(grpc::router())
        .merge(hosting::peer_router())
        .method_not_allowed_fallback(async |method, uri| {
            (StatusCode::METHOD_NOT_ALLOWED, no_such_route(method, uri).await)
        })
        .with_state(gateway.clone())
        .merge(mcp::router(gateway))
        .fallback(no_such_route)
        .layer(middleware::from_fn_with_state(gateway.clone(), guard))
        .layer(middleware::from_fn(telemetry::observe_request))
}

/// Keeps other sites out of the API, and previewed pages on their own origins.
async fn guard(State(gateway): State<Arc<Gateway>>, mut request: Request, next: Next) -> Response {
    let refuse = if grpc::is_grpc(request.headers()) { grpc::refuse } else { ApiError::into_response };
    match gateway.origins.addressee(&request) {
        Err(error) => refuse(error),
        Ok(Addressee::Preview { grant }) => {
            preview::serve_on_host(&gateway, grant, request.into_parts().0).await
        }
        Ok(Addressee::Studio(studio)) => {
            if request.headers().get(header::ORIGIN).is_some_and(|origin| !studio.is(origin.as_bytes())) {
                return refuse(ApiError::new(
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

async fn no_such_route(method: Method, uri: Uri) -> ApiError {
    let route = quoted(&format!("{method} {}", uri.path()));
    let message = format!(
        "There is no route {route}. Commands are at POST /v1/tools/<name>; GET /v1/tools lists them."
    );
    ApiError::new(ErrorCode::UnknownTool, message)
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let retry_after = self.retry_after_s().map(|seconds| [(header::RETRY_AFTER, seconds)]);
        (status, retry_after, Json(json!({ "error": self.to_json() }))).into_response()
    }
}

/// A few of the values that a request has for one cookie. A page can add more of the same name.
fn cookies<'a>(headers: &'a HeaderMap, name: &str) -> Vec<&'a str> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    let pairs = lines.flat_map(|line| line.split(';')).filter_map(|pair| pair.trim().split_once('='));
    pairs.filter(|(key, _)| *key == name).map(|(_, value)| value).take(4).collect()
}
