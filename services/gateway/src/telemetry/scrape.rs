//! The metrics for Prometheus. They name tenants, so they have a listener of their own.

use std::net::SocketAddr;

use axum::{
    Router,
    http::{StatusCode, header::CONTENT_TYPE},
    routing::get,
};
use opentelemetry_prometheus::PrometheusExporter;
use prometheus::{Registry, TEXT_FORMAT, TextEncoder};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::{
    CallError,
    connection::{Endpoint, Timeouts},
};

/// Serves `/metrics` for as long as the process lives, so a node that drains is still seen.
pub(super) async fn serve(address: SocketAddr) -> Result<PrometheusExporter, CallError> {
    let unusable = |error| CallError::invalid("--metrics-address", format!("cannot be opened: {error}"));
    let listener = TcpListener::bind(address).await.map_err(unusable)?;
    let registry = Registry::new();
    let exporter =
        opentelemetry_prometheus::exporter().with_registry(registry.clone()).scope_info_enabled(false);
    let exporter = exporter.build().expect("the registry is empty");
    let metrics = async move || match TextEncoder::new().encode_to_string(&registry.gather()) {
        Ok(text) => Ok(([(CONTENT_TYPE, TEXT_FORMAT)], text)),
        Err(_) => Err(StatusCode::INTERNAL_SERVER_ERROR),
    };
    let router = Router::new().route("/metrics", get(metrics));
    let endpoint =
        Endpoint { router, tls: None, timeouts: Timeouts::default(), closing: CancellationToken::new() };
    tokio::spawn(endpoint.serve(listener));
    Ok(exporter)
}
