//! What the actors tell operators. It costs nothing unless the process has a meter provider.

use std::{sync::LazyLock, time::Duration};

use agentic_html_store::SECONDS;
use opentelemetry::{
    KeyValue, global,
    metrics::{Counter, Histogram, Meter},
};

#[derive(Clone, Copy)]
pub(crate) enum LeaseChange {
    Taken,
    Released,
    /// Another node took the session while this one took itself for its owner.
    Lost,
}

impl LeaseChange {
    fn label(self) -> [KeyValue; 1] {
        let name = match self {
            Self::Taken => "taken",
            Self::Released => "released",
            Self::Lost => "lost",
        };
        [KeyValue::new("change", name)]
    }

    pub(crate) fn count(self) {
        INSTRUMENTS.lease_changes.add(1, &self.label());
    }
}

struct Instruments {
    mailbox_wait: Histogram<f64>,
    restarts: Counter<u64>,
    lease_changes: Counter<u64>,
}

static METER: LazyLock<Meter> = LazyLock::new(|| global::meter("agentic-html-session"));

static INSTRUMENTS: LazyLock<Instruments> = LazyLock::new(|| {
    let counter = |name, description| METER.u64_counter(name).with_description(description).build();
    let wait =
        METER.f64_histogram("agentic_html.mailbox.wait").with_unit("s").with_boundaries(SECONDS.into());
    Instruments {
        mailbox_wait: wait.with_description("How long calls queued for their session's actor").build(),
        restarts: counter("agentic_html.actor.restarts", "Session actors that failed"),
        lease_changes: counter(
            "agentic_html.lease.changes",
            "Sessions that this node took, released or lost",
        ),
    }
});

pub(crate) fn start(live_actors: impl Fn() -> Option<usize> + Send + Sync + 'static) {
    // A rate can be had only of a counter that was seen at zero.
    INSTRUMENTS.restarts.add(0, &[]);
    for change in [LeaseChange::Taken, LeaseChange::Released, LeaseChange::Lost] {
        INSTRUMENTS.lease_changes.add(0, &change.label());
    }
    METER
        .i64_observable_up_down_counter("agentic_html.actor.count")
        .with_description("Live session actors")
        .with_callback(move |observer| {
            if let Some(count) = live_actors() {
                observer.observe(count as i64, &[]);
            }
        })
        .build();
}

pub(crate) fn waited_in_mailbox(time: Duration) {
    INSTRUMENTS.mailbox_wait.record(time.as_secs_f64(), &[]);
}

pub(crate) fn actor_failed() {
    INSTRUMENTS.restarts.add(1, &[]);
}
