//! OTLP over gRPC or HTTP, set up by the standard variables. The SDK reads most of them itself.

use agentic_html_model::new_secret;
use opentelemetry::KeyValue;
use opentelemetry_otlp::{
    ExporterBuildError, MetricExporter, Protocol, SpanExporter, WithExportConfig, WithTonicConfig,
};
use opentelemetry_sdk::{
    Resource,
    resource::{EnvResourceDetector, TelemetryResourceDetector},
};
use tonic::transport::ClientTlsConfig;

use crate::{CallError, tls};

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
        // HTTP's client needs it. This fails only if it has been done already.
        let _ = tls::provider().install_default();
        let spans = exporter("TRACES", |transport| match transport {
            Transport::Grpc { is_plain } => over_grpc(SpanExporter::builder().with_tonic(), is_plain).build(),
            Transport::Http => SpanExporter::builder().with_http().build(),
        })?;
        let metrics = exporter("METRICS", |transport| match transport {
            Transport::Grpc { is_plain } => {
                over_grpc(MetricExporter::builder().with_tonic(), is_plain).build()
            }
            Transport::Http => MetricExporter::builder().with_http().build(),
        })?;
        Ok(Self { spans, metrics })
    }
}

enum Transport {
    Grpc { is_plain: bool },
    Http,
}

fn over_grpc<Builder: WithExportConfig + WithTonicConfig>(builder: Builder, is_plain: bool) -> Builder {
    let builder = builder.with_protocol(Protocol::Grpc);
    if is_plain { builder } else { builder.with_tls_config(ClientTlsConfig::new().with_native_roots()) }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Nothing is sent unless a variable asks for it.
fn exporter<Exporter>(
    signal: &str,
    build: fn(Transport) -> Result<Exporter, ExporterBuildError>,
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
    // The library would ignore a value that it does not know. The first here is the default.
    let is_second = |name, [first, second]: [&str; 2]| match setting(name) {
        Some((value, _)) if value.eq_ignore_ascii_case(second) => Ok(true),
        Some((value, name)) if !value.eq_ignore_ascii_case(first) => {
            Err(CallError::invalid(&name, format!("must be `{first}` or `{second}`")))
        }
        _ => Ok(false),
    };
    is_second("COMPRESSION", ["none", "gzip"])?;
    let is_plain = endpoint.as_ref().is_none_or(|(url, _)| url.starts_with("http://"));
    let transport = match is_second("PROTOCOL", ["grpc", "http/protobuf"])? {
        true => Transport::Http,
        false => Transport::Grpc { is_plain },
    };
    // The library's own message would quote the URL, which may hold a password.
    let name = endpoint.as_ref().map_or(&choice, |(_, name)| name);
    let unusable = || CallError::invalid(name, "must be a collector's http or https URL");
    let lacks_scheme = !is_plain && endpoint.as_ref().is_some_and(|(url, _)| !url.starts_with("https://"));
    if lacks_scheme && matches!(transport, Transport::Http) {
        return Err(unusable());
    }
    build(transport).map(Some).map_err(|_| unusable())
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
