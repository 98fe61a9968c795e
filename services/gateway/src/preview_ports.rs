//! Opens the ports of `--preview-port`, as pages need them.

use std::sync::Arc;

use agentic_html_model::SessionKey;
use agentic_html_preview::{MOST_PORTS, Ports};
use axum::{Router, extract::Request, http::StatusCode, response::IntoResponse};

use crate::{CallError, registry::Gateway};

/// `None` where pages have host names of their own.
pub(crate) async fn lease(gateway: &Gateway, key: &SessionKey) -> Result<Option<u16>, CallError> {
    let Some(ports) = &gateway.previews.ports else { return Ok(None) };
    ports.lease(key, || open_next(gateway, ports)).await.map(Some)
}

pub(crate) async fn open_next(gateway: &Gateway, ports: &Arc<Ports>) -> Result<(), CallError> {
    let message =
        format!("All {MOST_PORTS} ports from --preview-port are in use. Close another page's studio.");
    let mut bound = Err(CallError::limit("preview_ports", message));
    for port in ports.candidates() {
        bound = gateway.listeners.bind(port).await;
        if bound.is_ok() {
            break;
        }
    }
    let bound = bound?;
    let (port, origins, previews) = (bound.address.port(), gateway.origins.clone(), gateway.previews.clone());
    let serve = async move |request: Request| match origins.addressee(&request) {
        Ok(_) => previews.serve_on_port(port, request).await,
        Err(error) => (StatusCode::FORBIDDEN, error.to_string()).into_response(),
    };
    gateway.listeners.serve(bound, Router::new().fallback(serve));
    ports.add(port);
    Ok(())
}
