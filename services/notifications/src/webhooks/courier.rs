//! Takes deliveries from the outbox to their receivers.
//!
//! Each look gives a webhook that has something due one more worker. A worker goes on, and calls another, for as
//! long as the receiver accepts. So a backlog drains quickly, and a receiver that fails is tried once a look.

use std::{sync::Arc, time::Duration};

use agentic_html_model::{Delivery, DeliveryAttempt, DeliveryStatus, TenantId, Timestamp, Webhook};
use agentic_html_store::{Store, StoreError};
use reqwest::StatusCode;
use tokio::time::{Instant, timeout};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    payload,
    post::{Answer, post},
    reach::Reach,
    seats::{MOST_WEBHOOKS, Seat, Seats, WebhookKey},
    signature,
};
use crate::{
    metrics::{Metrics, Outcome},
    site::Site,
};

/// What a claim allows, beyond the receiver's own time, for storing the result.
const CLAIM_MARGIN: Duration = Duration::from_secs(5);
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(1);
const ATTEMPTS_LOGGED: usize = 10;

#[derive(Clone, Debug)]
pub struct WebhookSettings {
    pub reach: Reach,
    /// How long a receiver has to answer.
    pub timeout: Duration,
    /// The pause after each failure. One more ends the delivery.
    pub retries: Vec<Duration>,
}

pub(crate) struct Courier {
    store: Arc<dyn Store>,
    settings: WebhookSettings,
    site: Site,
    seats: Seats,
    metrics: Metrics,
    workers: TaskTracker,
    stopping: CancellationToken,
}

impl Courier {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        settings: WebhookSettings,
        site: Site,
        workers: TaskTracker,
        stopping: CancellationToken,
    ) -> Self {
        Self {
            store,
            settings,
            site,
            seats: Seats::default(),
            metrics: Metrics::new("webhook"),
            workers,
            stopping,
        }
    }

    pub(crate) async fn dispatch(self: Arc<Self>) -> Result<(), StoreError> {
        for webhook in self.store.due_webhooks(2 * MOST_WEBHOOKS as u32).await? {
            self.add_worker(webhook);
        }
        Ok(())
    }

    fn add_worker(self: &Arc<Self>, webhook: WebhookKey) {
        let Some(seat) = self.seats.take(webhook) else { return };
        let this = self.clone();
        self.workers.spawn(async move {
            if let Err(error) = this.work(&seat).await {
                tracing::warn!(webhook = seat.webhook.1, %error, "a delivery will be tried again");
            }
        });
    }

    async fn work(self: &Arc<Self>, seat: &Seat) -> Result<(), StoreError> {
        let ((tenant, id), mut has_backlog) = (&seat.webhook, false);
        while !self.stopping.is_cancelled() {
            let claim = self.store.now() + self.settings.timeout + CLAIM_MARGIN;
            let Some((webhook, delivery)) = self.store.claim_delivery(tenant, id, claim).await? else {
                break;
            };
            if has_backlog {
                self.add_worker(seat.webhook.clone());
            }
            let (delivery, is_gone) = self.attempt(tenant, &webhook, delivery).await;
            self.store.settle_delivery(tenant, id, claim, &delivery).await?;
            if is_gone {
                self.store.disable_webhook(tenant, id).await?;
            }
            if delivery.status != DeliveryStatus::Delivered {
                break;
            }
            has_backlog = true;
        }
        Ok(())
    }

    /// The delivery as it then stands, and whether the receiver wants no more.
    async fn attempt(
        &self,
        tenant: &TenantId,
        webhook: &Webhook,
        mut delivery: Delivery,
    ) -> (Delivery, bool) {
        let (at, began) = (self.store.now(), Instant::now());
        let body = payload::body(webhook.format, &self.site, tenant, &delivery.announcement).to_string();
        let headers = signature::headers(webhook, &delivery.announcement.id, at, &body);
        let answer = timeout(self.settings.timeout, post(&self.settings.reach, &webhook.url, headers, body));
        let answer = answer.await.unwrap_or(Err("No answer came in time"));
        let status = answer.as_ref().ok().map(|answer| answer.status);

        let log = &mut delivery.log;
        log.attempts = log.attempts.saturating_add(1);
        log.latest.push(DeliveryAttempt {
            at,
            duration_ms: began.elapsed().as_millis() as u32,
            http_status: status.map(Into::into),
            error: answer.as_ref().err().map(ToString::to_string),
        });
        log.latest.drain(..log.latest.len().saturating_sub(ATTEMPTS_LOGGED));

        let delay = at.duration_since(delivery.due_at.unwrap_or(at));
        let (is_sent, is_gone) = (status.is_some_and(|it| it.is_success()), status == Some(StatusCode::GONE));
        delivery.due_at = self.next_attempt(delivery.failures, answer.ok()).filter(|_| !is_sent && !is_gone);
        delivery.failures += u64::from(!is_sent);
        let outcome;
        (delivery.status, outcome) = match delivery.due_at {
            Some(_) => (DeliveryStatus::Pending, Outcome::Retried),
            None if is_sent => (DeliveryStatus::Delivered, Outcome::Sent),
            None => (DeliveryStatus::Failed, Outcome::Failed),
        };
        self.metrics.attempted(outcome, delay);
        (delivery, is_gone)
    }

    /// The jitter spreads out the deliveries that failed together.
    fn next_attempt(&self, earlier_failures: u64, answer: Option<Answer>) -> Option<Timestamp> {
        let pause = self.settings.retries.get(usize::try_from(earlier_failures).ok()?)?;
        let asked = answer.and_then(|answer| answer.retry_after).unwrap_or_default().min(LONGEST_RETRY_AFTER);
        Some(self.store.now() + pause.mul_f64(rand::random_range(1.0..1.1)).max(asked))
    }
}
