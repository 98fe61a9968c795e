//! Opens ports as pages need them: those of `--preview-port`, or any for a browser that lacks `*.localhost`.

use std::sync::Arc;

use agentic_html_model::SessionKey;
use agentic_html_preview::{MOST_PORTS, Ports};
use axum::{Router, extract::Request, http::StatusCode, response::IntoResponse};

use crate::{
    CallError, Settings,
    origins::{StudioOrigin, may_fall_back_to_ports},
    registry::Gateway,
};

/// `None` where no page can be given a port.
pub(crate) fn pool(settings: &Settings) -> Option<Arc<Ports>> {
    let first = settings.preview_port.or(may_fall_back_to_ports(settings).then_some(0));
    first.map(|first| Arc::new(Ports::starting_at(first)))
}

/// `None` where pages have host names of their own.
pub(crate) async fn lease(
    gateway: &Gateway,
    studio: &StudioOrigin,
    key: &SessionKey,
) -> Result<Option<u16>, CallError> {
    let Some(ports) = gateway.previews.ports.as_ref().filter(|_| studio.needs_ports()) else {
        return Ok(None);
    };
    ports.lease(key, || open_next(gateway, ports)).await.map(Some)
}

pub(crate) async fn open_next(gateway: &Gateway, ports: &Arc<Ports>) -> Result<(), CallError> {
    let message = format!("All {MOST_PORTS} ports for previews are in use. Close another page's studio.");
    let mut bound = Err(CallError::limit("preview_ports", message));
    for port in ports.candidates() {
        match gateway.listeners.bind(port).await {
            Ok(again) if ports.was_used(again.address.port()) => continue,
            other => bound = other,
        }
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
    ports.add(port, gateway.listeners.serve_while_held(bound, Router::new().fallback(serve)));
    Ok(())
}
