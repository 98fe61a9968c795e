//! Where a trace enters a node, and where it leaves for another.

use std::{collections::HashMap, sync::LazyLock, time::Instant};

use agentic_html_store::SECONDS;
use axum::{
    extract::{MatchedPath, Request},
    http::{HeaderMap, HeaderName, HeaderValue},
    middleware::Next,
    response::Response,
};
use opentelemetry::{KeyValue, metrics::Histogram, propagation::TextMapPropagator, trace::Status};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::{Instrument, Span};
use tracing_opentelemetry::OpenTelemetrySpanExt;

/// The name of the span that every other descends from.
pub(super) const SPAN: &str = "request";
const TRACE_HEADERS: [&str; 2] = ["traceparent", "tracestate"];
const PROBES: [&str; 3] = ["/v1/health", "/v1/ready", "/grpc.health.v1.Health/{method}"];
const METHODS: [&str; 4] = ["GET", "HEAD", "OPTIONS", "POST"];

static DURATION: LazyLock<Histogram<f64>> = LazyLock::new(|| {
    let duration = super::calls::METER.f64_histogram("http.server.request.duration").with_unit("s");
    duration
        .with_description("Requests, until their headers are sent")
        .with_boundaries(SECONDS.into())
        .build()
});

/// Only the route's pattern is recorded: a host name or a query may be a secret.
pub(crate) async fn observe_request(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map(|route| route.as_str().to_owned());
    if route.as_deref().is_some_and(|route| PROBES.contains(&route)) {
        return next.run(request).await;
    }
    let method = METHODS.into_iter().find(|known| *known == request.method()).unwrap_or("_OTHER");
    let name = || route.as_ref().map_or_else(|| method.into(), |route| format!("{method} {route}"));
    let span = tracing::debug_span!(SPAN, otel.name = name(), otel.kind = "server");
    if !span.is_disabled() {
        let header =
            |name: &str| Some((name.to_owned(), request.headers().get(name)?.to_str().ok()?.to_owned()));
        let headers: HashMap<_, _> = TRACE_HEADERS.into_iter().filter_map(header).collect();
        // It fails where spans are only logged.
        let _ = span.set_parent(TraceContextPropagator::new().extract(&headers));
    }

    let started = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let status = KeyValue::new("http.response.status_code", i64::from(response.status().as_u16()));
    let mut labels = vec![KeyValue::new("http.request.method", method), status];
    labels.extend(route.map(|route| KeyValue::new("http.route", route)));
    DURATION.record(started.elapsed().as_secs_f64(), &labels);
    labels.into_iter().for_each(|label| span.set_attribute(label.key, label.value));
    if response.status().is_server_error() {
        span.set_status(Status::error(""));
    }
    response
}

/// Makes the request that has these headers a child of `span`.
pub(crate) fn pass_trace_on(span: &Span, headers: &mut HeaderMap) {
    let mut fields = HashMap::new();
    TraceContextPropagator::new().inject_context(&span.context(), &mut fields);
    for name in TRACE_HEADERS {
        if let Some(value) = fields.get(name).and_then(|value| HeaderValue::from_str(value).ok()) {
            headers.insert(HeaderName::from_static(name), value);
        }
    }
}
