//! What the senders tell operators. It costs nothing unless the process has a meter provider.

use agentic_html_model::SignedDuration;
use opentelemetry::{
    KeyValue, global,
    metrics::{Counter, Histogram},
};

const SECONDS: [f64; 10] = [0.05, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0, 600.0, 3600.0, 21600.0];

#[derive(Clone, Copy)]
pub(crate) enum Outcome {
    Sent,
    Retried,
    Failed,
}

pub(crate) struct Metrics {
    channel: KeyValue,
    attempts: Counter<u64>,
    delay: Histogram<f64>,
}

impl Metrics {
    pub(crate) fn new(channel: &'static str) -> Self {
        let meter = global::meter("agentic-html-notifications");
        let attempts = meter.u64_counter("agentic_html.notification.attempts");
        let delay = meter.f64_histogram("agentic_html.notification.delay").with_unit("s");
        let this = Self {
            channel: KeyValue::new("channel", channel),
            attempts: attempts.with_description("Attempts to send a webhook's delivery or a mail").build(),
            delay: delay
                .with_description("From being due to being tried")
                .with_boundaries(SECONDS.into())
                .build(),
        };
        // A rate can be had only of a counter that was seen at zero.
        for outcome in [Outcome::Sent, Outcome::Retried, Outcome::Failed] {
            this.add(0, outcome);
        }
        this
    }

    pub(crate) fn attempted(&self, outcome: Outcome, delay: SignedDuration) {
        self.add(1, outcome);
        self.delay.record(delay.as_secs_f64().max(0.0), std::slice::from_ref(&self.channel));
    }

    fn add(&self, count: u64, outcome: Outcome) {
        let outcome = match outcome {
            Outcome::Sent => "sent",
            Outcome::Retried => "retried",
            Outcome::Failed => "failed",
        };
        self.attempts.add(count, &[self.channel.clone(), KeyValue::new("outcome", outcome)]);
    }
}
