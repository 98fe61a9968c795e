//! Each command is counted once, by the node that took it, whichever transport it came through.

use std::{collections::HashSet, sync::LazyLock, time::Instant};

use agentic_html_catalog::{ApiError, Command};
use agentic_html_model::TenantId;
use agentic_html_store::SECONDS;
use opentelemetry::{
    KeyValue, global,
    metrics::{Counter, Histogram, Meter},
    trace::{Status, TraceContextExt},
};
use parking_lot::Mutex;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::caller::Caller;

/// The most tenants that a metric tells apart.
pub(super) const NAMED_TENANTS: u32 = 100;

struct Instruments {
    duration: Histogram<f64>,
    gate_refusals: Counter<u64>,
    tenant_calls: Counter<u64>,
    named_tenants: Mutex<HashSet<TenantId>>,
}

pub(super) static METER: LazyLock<Meter> = LazyLock::new(|| global::meter("agentic-html-gateway"));

static INSTRUMENTS: LazyLock<Instruments> = LazyLock::new(|| {
    let counter = |name, description| METER.u64_counter(name).with_description(description).build();
    let duration =
        METER.f64_histogram("rpc.server.call.duration").with_unit("s").with_boundaries(SECONDS.into());
    Instruments {
        duration: duration.with_description("Commands, through any transport").build(),
        gate_refusals: counter(
            "agentic_html.gate.refusals",
            "Checks that failed in edits which the gate refused",
        ),
        tenant_calls: counter("agentic_html.tenant.calls", "Commands, by tenant"),
        named_tenants: Mutex::default(),
    }
});

/// The first tenants to call keep their names, and the rest are `_OTHER`.
fn tenant_label(tenant: &TenantId) -> KeyValue {
    let mut named = INSTRUMENTS.named_tenants.lock();
    if named.len() < NAMED_TENANTS as usize {
        named.insert(tenant.clone());
    }
    KeyValue::new("tenant", if named.contains(tenant) { tenant.as_str() } else { "_OTHER" }.to_owned())
}

/// It is recorded when it is dropped, so a call whose caller hung up is too.
pub(crate) struct ObservedCall {
    pub(crate) span: Span,
    command: &'static str,
    started: Instant,
    error: Option<&'static str>,
}

impl ObservedCall {
    pub(crate) fn begin(command: &'static Command, caller: &Caller) -> Self {
        let (command, tenant) = (command.name.as_str(), &caller.tenant);
        let span = tracing::info_span!(
            "call",
            command,
            tenant = tenant.as_str(),
            principal = caller.principal.author.id
        );
        span.context().span().update_name(command);
        INSTRUMENTS.tenant_calls.add(1, &[tenant_label(tenant)]);
        Self { span, command, started: Instant::now(), error: Some("CANCELLED") }
    }

    /// Only a refusal's code is recorded, since its message may quote the page.
    pub(crate) fn end(mut self, refusal: Option<&ApiError>) {
        self.error = refusal.map(|refusal| refusal.code().as_str_name().trim_start_matches("ERROR_CODE_"));
        let gate = refusal.and_then(|refusal| refusal.details()?.gate.as_ref());
        for check in gate.iter().flat_map(|gate| &gate.checks).filter(|check| !check.ok) {
            let name = check.code().as_str_name().trim_start_matches("CHECK_CODE_");
            INSTRUMENTS.gate_refusals.add(1, &[KeyValue::new("check", name)]);
        }
        if refusal.is_some_and(|refusal| refusal.http_status() >= 500) {
            self.span.set_status(Status::error(""));
        }
    }
}

impl Drop for ObservedCall {
    fn drop(&mut self) {
        let (seconds, command) = (self.started.elapsed().as_secs_f64(), self.command);
        let mut labels =
            vec![KeyValue::new("rpc.system.name", "agentic_html"), KeyValue::new("rpc.method", command)];
        labels.extend(self.error.map(|code| KeyValue::new("error.type", code)));
        INSTRUMENTS.duration.record(seconds, &labels);
        labels.into_iter().for_each(|label| self.span.set_attribute(label.key, label.value));
        self.span.in_scope(|| tracing::debug!(command, seconds, error = self.error, "answered"));
    }
}
