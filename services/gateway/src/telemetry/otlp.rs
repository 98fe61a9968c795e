//! OTLP over gRPC, set up by the standard variables. The SDK reads most of them itself.

use agentic_html_model::new_secret;
use opentelemetry::KeyValue;
use opentelemetry_otlp::{ExporterBuildError, MetricExporter, SpanExporter, WithTonicConfig};
use opentelemetry_sdk::{
    Resource,
    resource::{EnvResourceDetector, TelemetryResourceDetector},
};
use tonic::transport::ClientTlsConfig;

use crate::CallError;

#[derive(Default)]
pub(super) struct Exporters {
    pub(super) spans: Option<SpanExporter>,
    pub(super) metrics: Option<MetricExporter>,
}

impl Exporters {
    pub(super) fn from_environment() -> Result<Self, CallError> {
        if variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            return Ok(Self::default());
        }
        Ok(Self {
            spans: exporter("TRACES", SpanExporter::builder().with_tonic(), |builder| builder.build())?,
            metrics: exporter("METRICS", MetricExporter::builder().with_tonic(), |builder| builder.build())?,
        })
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Nothing is sent unless a variable asks for it.
fn exporter<Builder: WithTonicConfig, Exporter>(
    signal: &str,
    mut builder: Builder,
    build: fn(Builder) -> Result<Exporter, ExporterBuildError>,
) -> Result<Option<Exporter>, CallError> {
    let setting = |name| {
        let names = [format!("OTEL_EXPORTER_OTLP_{signal}_{name}"), format!("OTEL_EXPORTER_OTLP_{name}")];
        names.into_iter().find_map(|name| Some((variable(&name)?, name)))
    };
    let (choice, endpoint) = (format!("OTEL_{signal}_EXPORTER"), setting("ENDPOINT"));
    match variable(&choice).as_deref() {
        Some("otlp") => {}
        None if endpoint.is_some() => {}
        None | Some("none") => return Ok(None),
        Some(_) => return Err(CallError::invalid(&choice, "must be `otlp` or `none`")),
    }
    for (name, only) in [("PROTOCOL", "grpc"), ("COMPRESSION", "none")] {
        if let Some((_, name)) = setting(name).filter(|(value, _)| value != only) {
            return Err(CallError::invalid(&name, format!("must be `{only}`, or unset")));
        }
    }
    if endpoint.as_ref().is_some_and(|(url, _)| !url.starts_with("http://")) {
        builder = builder.with_tls_config(ClientTlsConfig::new().with_native_roots());
    }
    // The library's own message would quote the URL, which may hold a password.
    let name = endpoint.map_or(choice, |(_, name)| name);
    build(builder).map(Some).map_err(|_| CallError::invalid(&name, "must be a collector's http or https URL"))
}

/// `OTEL_RESOURCE_ATTRIBUTES` wins over our own, and `OTEL_SERVICE_NAME` over that.
pub(super) fn resource() -> Resource {
    let own = [
        KeyValue::new("service.name", "agentic-html"),
        KeyValue::new("service.version", env!("CARGO_PKG_VERSION")),
        KeyValue::new("service.instance.id", new_secret()),
    ];
    Resource::builder_empty()
        .with_attributes(own)
        .with_detector(Box::new(TelemetryResourceDetector))
        .with_detector(Box::new(EnvResourceDetector::new()))
        .with_attributes(variable("OTEL_SERVICE_NAME").map(|name| KeyValue::new("service.name", name)))
        .build()
}
