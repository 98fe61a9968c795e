//! One JSON object a line, with the ids of the trace that it belongs to.

use std::fmt;

use opentelemetry::{Context, trace::TraceContextExt};
use serde_json::{Value as Json, json};
use tracing::{
    Event, Subscriber,
    field::{Field, Visit},
};
use tracing_subscriber::{
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    registry::LookupSpan,
};

pub(super) struct JsonLines;

impl<S, N> FormatEvent<S, N> for JsonLines
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        _: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let (time, about) = (jiff::Timestamp::now(), event.metadata());
        let mut line =
            Line(json!({ "timestamp": time, "level": about.level().as_str(), "target": about.target() }));
        event.record(&mut line);
        let span = Context::map_current(|context| context.span().span_context().clone());
        if span.is_valid() {
            line.0["trace_id"] = span.trace_id().to_string().into();
            line.0["span_id"] = span.span_id().to_string().into();
        }
        writeln!(writer, "{}", line.0)
    }
}

struct Line(Json);

impl Visit for Line {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.0[field.name()] = format!("{value:?}").into();
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0[field.name()] = value.into();
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.0[field.name()] = value.into();
    }
}
