//! The flags that say what a server tells its operator.

use std::{io, net::SocketAddr};

use agentic_html_client::output::wants_colour;
use agentic_html_gateway::{LogFormat, TelemetrySettings};
use tracing_subscriber::EnvFilter;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Telemetry (OTLP follows the OTEL_* variables)")]
pub(super) struct TelemetryOptions {
    /// What to log: a level, or a list such as `warn,agentic_html_session=debug`
    #[arg(long, env = "AGENTIC_HTML_LOG", value_name = "FILTER", default_value = "info", value_parser = filter)]
    log: String,

    /// How to log. JSON lines have their trace's id
    #[arg(long, env = "AGENTIC_HTML_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: Format,

    /// Serve /metrics for Prometheus here, such as 127.0.0.1:9464. It needs no key
    #[arg(long, env = "AGENTIC_HTML_METRICS_ADDRESS", value_name = "IP:PORT")]
    metrics_address: Option<SocketAddr>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl TelemetryOptions {
    /// A background server has its client's environment, whose `OTEL_*` variables are an agent's own.
    pub(super) fn settings(&self, is_background: bool) -> TelemetrySettings {
        TelemetrySettings {
            log: self.log.clone(),
            log_format: match self.log_format {
                Format::Text => LogFormat::Text { colour: wants_colour(&io::stderr()) },
                Format::Json => LogFormat::Json,
            },
            may_export: !is_background,
            metrics_address: self.metrics_address,
        }
    }
}

fn filter(text: &str) -> Result<String, String> {
    EnvFilter::try_new(text).map(|_| text.to_owned()).map_err(|error| error.to_string())
}
