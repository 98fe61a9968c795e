//! What the store tells operators. It costs nothing unless the process has a meter provider.

use std::{
    sync::{Arc, LazyLock},
    time::Instant,
};

use deadpool_postgres::Status;
use opentelemetry::{
    KeyValue, global,
    metrics::{Counter, Histogram, Meter},
};
use tracing::{Instrument, field::Empty};

use crate::{Result, StoreError};

/// The bounds of every histogram of seconds.
pub const SECONDS: [f64; 15] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];

struct Instruments {
    operations: Histogram<f64>,
    fenced_writes: Counter<u64>,
}

static METER: LazyLock<Meter> = LazyLock::new(|| global::meter("agentic-html-store"));

static INSTRUMENTS: LazyLock<Instruments> = LazyLock::new(|| {
    let operations = METER.f64_histogram("db.client.operation.duration").with_unit("s");
    let operations =
        operations.with_description("Queries and transactions, with their wait for a connection");
    let fenced_writes = METER.u64_counter("agentic_html.store.fenced_writes");
    let fenced_writes =
        fenced_writes.with_description("Commits refused because the session had a newer owner").build();
    // A rate can be had only of a counter that was seen at zero.
    fenced_writes.add(0, &[]);
    Instruments { operations: operations.with_boundaries(SECONDS.into()).build(), fenced_writes }
});

/// Times and traces one exchange with a backend. Neither its text nor its values are recorded.
pub(crate) async fn observed<T>(
    system: &'static str,
    operation: &'static str,
    exchange: impl Future<Output = Result<T>>,
) -> Result<T> {
    let span = tracing::debug_span!(
        "store",
        otel.name = format!("{system} {operation}"),
        otel.kind = "client",
        otel.status_code = Empty,
        db.system.name = system,
        db.operation.name = operation,
    );
    let started = Instant::now();
    let outcome = exchange.instrument(span.clone()).await;
    let mut labels =
        vec![KeyValue::new("db.system.name", system), KeyValue::new("db.operation.name", operation)];
    match &outcome {
        Err(StoreError::Fenced) => INSTRUMENTS.fenced_writes.add(1, &[]),
        Err(
            StoreError::Backend(_)
            | StoreError::Bucket(_)
            | StoreError::Coordination(_)
            | StoreError::Full
            | StoreError::Corrupt(_),
        ) => {
            span.record("otel.status_code", "error");
            labels.push(KeyValue::new("error.type", "_OTHER"));
        }
        _ => {}
    }
    INSTRUMENTS.operations.record(started.elapsed().as_secs_f64(), &labels);
    outcome
}

/// Reports on a pool of connections for as long as `status` has an answer.
pub(crate) fn watch_pool(name: &'static str, status: impl Fn() -> Option<Status> + Send + Sync + 'static) {
    let status = Arc::new(status);
    let report = |metric, description, state: Option<&'static str>, read: fn(Status) -> usize| {
        let mut labels = vec![KeyValue::new("db.client.connection.pool.name", name)];
        labels.extend(state.map(|state| KeyValue::new("db.client.connection.state", state)));
        let status = status.clone();
        let instrument = METER.i64_observable_up_down_counter(metric).with_description(description);
        instrument
            .with_callback(move |observer| {
                if let Some(status) = status() {
                    observer.observe(read(status) as i64, &labels);
                }
            })
            .build();
    };
    let (count, open) = ("db.client.connection.count", "Open connections");
    report(count, open, Some("idle"), |pool| pool.available);
    report(count, open, Some("used"), |pool| pool.size.saturating_sub(pool.available));
    report("db.client.connection.max", "Connections that may be open", None, |pool| pool.max_size);
    report("db.client.connection.pending_requests", "Calls waiting for a connection", None, |pool| {
        pool.waiting
    });
}
