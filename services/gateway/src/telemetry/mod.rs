//! Logs, traces and metrics.
//!
//! They hold ids, names of commands, codes and times, and never a page, a comment, a URL or a secret.
//! Exports run on threads of their own behind bounded queues, so a dead collector holds up no call.

mod calls;
mod gauges;
mod json_log;
mod otlp;
mod requests;
mod scrape;

use std::{io, net::SocketAddr, time::Duration};

use opentelemetry::{global, trace::TracerProvider};
use opentelemetry_sdk::{metrics::SdkMeterProvider, trace::SdkTracerProvider};
use tracing::Level;
use tracing_subscriber::{
    EnvFilter, Layer,
    filter::{FilterExt, Targets, dynamic_filter_fn},
    fmt,
    layer::SubscriberExt,
    registry,
};

pub(crate) use self::{
    calls::ObservedCall,
    gauges::watch,
    requests::{observe_request, pass_trace_on},
};
use crate::CallError;

/// How the names of our crates begin.
const OURS: &str = "agentic_html";
/// How long a stopping server waits for its collector.
const LAST_EXPORT: Duration = Duration::from_secs(2);

pub struct TelemetrySettings {
    /// As `EnvFilter` reads it.
    pub log: String,
    pub log_format: LogFormat,
    /// Whether the `OTEL_*` variables are meant for this process.
    pub may_export: bool,
    /// Where Prometheus may scrape.
    pub metrics_address: Option<SocketAddr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LogFormat {
    Text { colour: bool },
    Json,
}

/// A process starts it once, before its server.
pub struct Telemetry {
    traces: Option<SdkTracerProvider>,
    metrics: Option<SdkMeterProvider>,
}

impl Telemetry {
    pub async fn start(settings: TelemetrySettings) -> Result<Self, CallError> {
        let exporters =
            if settings.may_export { otlp::Exporters::from_environment()? } else { Default::default() };
        let resource = otlp::resource();

        let mut metrics = None;
        let meters = || SdkMeterProvider::builder().with_resource(resource.clone());
        if let Some(exporter) = exporters.metrics {
            metrics = Some(meters().with_periodic_exporter(exporter));
        }
        if let Some(address) = settings.metrics_address {
            metrics = Some(metrics.unwrap_or_else(meters).with_reader(scrape::serve(address).await?));
        }
        let metrics = metrics.map(|metrics| metrics.build());
        metrics.iter().cloned().for_each(global::set_meter_provider);

        let tracers = SdkTracerProvider::builder().with_resource(resource);
        let traces = match exporters.spans {
            Some(exporter) => Some(tracers.with_batch_exporter(exporter).build()),
            // Its lines have their caller's trace id even when no span is exported.
            None => (settings.log_format == LogFormat::Json).then(|| tracers.build()),
        };
        subscribe(&settings, traces.as_ref());
        Ok(Self { traces, metrics })
    }

    /// Sends what is still queued.
    pub async fn stop(self) {
        // A failed export has logged itself.
        let traces = tokio::task::spawn_blocking(|| drop(self.traces.map(|traces| traces.shutdown())));
        let metrics = tokio::task::spawn_blocking(|| drop(self.metrics.map(|metrics| metrics.shutdown())));
        let _ = tokio::time::timeout(LAST_EXPORT, async { tokio::join!(traces, metrics) }).await;
    }
}

fn subscribe(settings: &TelemetrySettings, traces: Option<&SdkTracerProvider>) {
    // Reporting a failed write would print to the same stderr, and panic if it is closed or full.
    let log = fmt::layer().with_writer(io::stderr).log_internal_errors(false);
    let log = match settings.log_format {
        LogFormat::Text { colour } => log.with_ansi(colour).boxed(),
        LogFormat::Json => log.event_format(json_log::JsonLines).boxed(),
    };
    // Libraries quote requests, so they stay at `warn`, and the MCP library's warnings quote them too.
    let discreet = Targets::new()
        .with_default(Level::WARN)
        .with_target("rmcp", Level::ERROR)
        .with_target(OURS, Level::TRACE);
    let mut layers = vec![log.with_filter(discreet.and(EnvFilter::new(&settings.log))).boxed()];

    layers.extend(traces.map(|traces| {
        // Housekeeping would otherwise start a trace every second.
        let of_a_request = dynamic_filter_fn(|span, context| {
            span.is_span() && (span.name() == requests::SPAN || context.lookup_current().is_some())
        });
        let filter = Targets::new()
            .with_target(OURS, Level::DEBUG)
            .and(of_a_request.with_max_level_hint(Level::DEBUG));
        let spans = tracing_opentelemetry::layer().with_tracer(traces.tracer("agentic-html"));
        let spans =
            spans.with_location(false).with_threads(false).with_target(false).with_tracked_inactivity(false);
        spans.with_filter(filter).boxed()
    }));
    // It fails only if it has been done already.
    let _ = tracing::subscriber::set_global_default(registry().with(layers));
}
