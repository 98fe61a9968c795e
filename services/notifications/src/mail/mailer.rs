//! Turns each subscriber's notices into one mail, if they may still know of them.

use std::{sync::Arc, time::Duration};

use agentic_html_accounts::{self as accounts, entry};
use agentic_html_model::{Grant, Hash, SignedDuration, Subscriber, TenantId, ViewerCredential};
use agentic_html_store::{Batch, Store, StoreError};
use futures_util::{StreamExt, stream};
use lettre::Address;

use super::{
    letter::Letter,
    smtp::{self, Failure, Smtp},
};
use crate::{
    Error, Result,
    metrics::{Metrics, Outcome},
    site::Site,
};

const MAILS_IN_A_LOOK: u32 = 200;
const MAILS_AT_ONCE: usize = 4;
const NOTICES_SHOWN: u32 = 20;
const CLAIM: Duration = smtp::TIMEOUT.saturating_mul(2);
const SHORTEST_PAUSE: SignedDuration = SignedDuration::from_secs(1);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(30);

/// It holds a secret, and so is not `Debug`.
#[derive(Clone)]
pub struct MailSettings {
    pub smtp_url: String,
    pub from: String,
    /// How long a notice waits for others to go with it.
    pub delay: Duration,
}

pub struct Mailer {
    store: Arc<dyn Store>,
    smtp: Smtp,
    site: Site,
    delay: Duration,
    metrics: Metrics,
}

impl Mailer {
    pub(crate) fn new(store: Arc<dyn Store>, settings: MailSettings, site: Site) -> Result<Self> {
        let smtp = Smtp::new(&settings.smtp_url, &settings.from, site.host())?;
        Ok(Self { store, smtp, site, delay: settings.delay, metrics: Metrics::new("mail") })
    }

    /// It skips the outbox, since its guest is waiting to hear whether it went.
    pub(super) async fn invite(&self, address: Address, guest: &Subscriber) -> Result<()> {
        let sent = self.smtp.send(address, Letter::invitation(&self.site, &guest.token)).await;
        self.metrics
            .attempted(if sent.is_ok() { Outcome::Sent } else { Outcome::Failed }, SignedDuration::ZERO);
        sent.or(Err(Error::NotSent))
    }

    pub(crate) async fn send_due(&self) -> Result<(), StoreError> {
        let due = self.store.due_subscribers(self.store.now() - self.delay, MAILS_IN_A_LOOK).await?;
        let send = |(tenant, subscriber)| async move {
            if let Err(error) = self.send_batch(&tenant, subscriber).await {
                tracing::warn!(%error, "a mail will be tried again");
            }
        };
        stream::iter(due).for_each_concurrent(MAILS_AT_ONCE, send).await;
        Ok(())
    }

    async fn send_batch(&self, tenant: &TenantId, subscriber: Hash) -> accounts::Result<()> {
        let now = self.store.now();
        let Some(batch) = self.store.claim_batch(tenant, subscriber, now + CLAIM, NOTICES_SHOWN).await?
        else {
            return Ok(());
        };
        let (due_at, mut retry_at) = (batch.oldest + self.delay, None);
        if due_at > now {
            // Another node has sent what was due, and these came since.
            retry_at = Some(due_at);
        } else if let Some((address, letter)) = self.compose(tenant, &batch).await? {
            let lateness = now.duration_since(due_at);
            let outcome = match self.smtp.send(address, letter).await {
                Ok(()) => Outcome::Sent,
                Err(Failure::Rejected) => Outcome::Failed,
                Err(Failure::Deferred) => {
                    // Waiting as long again doubles the pause each time.
                    retry_at = Some(self.store.now() + lateness.clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
                    Outcome::Retried
                }
            };
            self.metrics.attempted(outcome, lateness);
        }
        Ok(self.store.settle_batch(tenant, subscriber, now + CLAIM, retry_at).await?)
    }

    /// `None` if the subscriber's access has ended.
    async fn compose(&self, tenant: &TenantId, batch: &Batch) -> accounts::Result<Option<(Address, Letter)>> {
        let (address, token) = match &batch.subscriber.guest {
            // The token is a viewer of the guest's own link, and so ends with it.
            Some(guest) => {
                let Some(admission) = self.store.viewer(ViewerCredential::Secret(guest.viewer)).await? else {
                    return Ok(None);
                };
                let token = entry::mailed_token(&*self.store, admission).await?;
                (token.is_some().then(|| guest.address.clone()), token)
            }
            None => {
                let own = self.store.own_credentials_with_id(tenant, &batch.subscriber.person).await?;
                (
                    own.into_iter()
                        .find(|it| matches!(it.grant, Grant::Member { .. }))
                        .map(|member| member.name),
                    None,
                )
            }
        };
        Ok(address.and_then(|address| address.parse().ok()).zip(Letter::digest(
            &self.site,
            batch,
            token.as_deref(),
        )))
    }
}
