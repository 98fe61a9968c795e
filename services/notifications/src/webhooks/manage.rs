//! What an admin does with webhooks. Like keys, they are the team's own, and outlast whoever made them.

use agentic_html_accounts::{self as accounts, Account};
use agentic_html_model::{
    Announcement, Delivery, Event, EventKind, SignedDuration, Webhook, WebhookFormat, new_secret,
};
use agentic_html_store::{AccountWrite, DeliveryQuery, OutboxWrite, StoreError};

use super::{
    payload::{DEFAULT_EVENTS, EVENTS, TEST_EVENT},
    reach::Reach,
    signature,
};
use crate::{Error, Result};

const MOST_WEBHOOKS: u32 = 20;

pub struct NewWebhook {
    pub url: String,
    pub events: Vec<String>,
    pub format: WebhookFormat,
}

/// With its secret, which a repeated call does not get.
pub async fn create(
    account: &Account<'_>,
    reach: &Reach,
    new: NewWebhook,
) -> Result<(Webhook, Option<String>)> {
    if let Some(id) = account.earlier_reply::<String>().await? {
        return Ok((find(account, &id).await?, None));
    }
    let webhook = Webhook {
        id: format!("hook-{:.16}", new_secret()),
        url: reach.check(&new.url).map_err(|fault| Error::invalid("url", fault))?.into(),
        format: new.format,
        events: checked_events(new.events)?,
        secret: signature::new_secret(),
        old_secret: None,
        created_at: account.store.now(),
        unknown: Default::default(),
    };
    let add = OutboxWrite::AddWebhook { webhook: webhook.clone(), most: MOST_WEBHOOKS };
    let added = account.commit(writing(add), &webhook.id, &webhook.id).await;
    added.map_err(|error| match error {
        accounts::Error::Store(StoreError::Quota(limit @ "webhooks")) => {
            accounts::Error::TooMany { limit, most: MOST_WEBHOOKS as usize }
        }
        error => error,
    })?;
    if webhook.takes_frequent_events() {
        // So that it misses no event of a call that starts after this one.
        tokio::time::sleep(Webhook::WARM_UP).await;
    }
    let secret = webhook.secret.clone();
    Ok((webhook, Some(secret)))
}

/// Oldest first, each with whether it is enabled.
pub async fn list(account: &Account<'_>) -> Result<Vec<(Webhook, bool)>> {
    account.read().await?;
    let mut webhooks = account.store.webhooks(&account.tenant).await?;
    webhooks.sort_by_key(|(webhook, _)| webhook.created_at);
    Ok(webhooks)
}

/// The new secret, which a repeated call does not get.
pub async fn rotate(account: &Account<'_>, id: &str, grace: SignedDuration) -> Result<Option<String>> {
    if account.is_a_repeat().await? {
        return Ok(None);
    }
    let (webhook, secret) = (find(account, id).await?, signature::new_secret());
    let old_secret = grace.is_positive().then(|| (webhook.secret.clone(), account.store.now() + grace));
    let rotated = Webhook { secret: secret.clone(), old_secret, ..webhook };
    account.commit(writing(OutboxWrite::UpdateWebhook(rotated)), id, &()).await?;
    Ok(Some(secret))
}

pub async fn delete(account: &Account<'_>, id: &str) -> Result<()> {
    if account.is_a_repeat().await? {
        return Ok(());
    }
    let removal = OutboxWrite::RemoveWebhook(find(account, id).await?.id);
    Ok(account.commit(writing(removal), id, &()).await?)
}

/// The delivery's id.
pub async fn test(account: &Account<'_>, id: &str) -> Result<String> {
    if let Some(delivery) = account.earlier_reply().await? {
        return Ok(delivery);
    }
    let (webhook, kind) =
        (find(account, id).await?.id, EventKind::Unknown { kind: TEST_EVENT.into(), detail: None });
    let event = Event { kind, at: account.store.now(), summary: "A test".into(), version: None, run: None };
    let announcement = Announcement::new(event);
    let delivery = announcement.id.clone();
    account.commit(writing(OutboxWrite::Announce { webhook, announcement }), id, &delivery).await?;
    Ok(delivery)
}

pub async fn deliveries(account: &Account<'_>, id: &str, query: DeliveryQuery) -> Result<Vec<Delivery>> {
    Ok(account.store.deliveries(&account.tenant, &find(account, id).await?.id, query).await?)
}

/// How many will be sent.
pub async fn replay(account: &Account<'_>, id: &str, delivery: Option<String>) -> Result<u64> {
    if let Some(count) = account.earlier_reply().await? {
        return Ok(count);
    }
    let webhook = find(account, id).await?.id;
    let count = account.store.replayable(&account.tenant, id, delivery.as_deref()).await?;
    if let (0, Some(delivery)) = (count, &delivery) {
        return Err(Error::NoSuchDelivery(delivery.clone()));
    }
    account.commit(writing(OutboxWrite::Replay { webhook, delivery }), id, &count).await?;
    Ok(count)
}

async fn find(account: &Account<'_>, id: &str) -> Result<Webhook> {
    let found = list(account).await?.into_iter().map(|(webhook, _)| webhook).find(|webhook| webhook.id == id);
    found.ok_or_else(|| Error::NoSuchWebhook(id.into()))
}

fn writing(write: OutboxWrite) -> Vec<AccountWrite> {
    vec![AccountWrite::Outbox(Box::new(write))]
}

fn checked_events(given: Vec<String>) -> Result<Vec<String>> {
    let known = EVENTS.map(|(name, _)| name);
    if let Some(other) = given.iter().find(|name| !known.contains(&name.as_str())) {
        return Err(Error::invalid(
            "events",
            format!("has `{other:.80}`, which is none of {}", known.join(", ")),
        ));
    }
    let is_wanted = |name: &&str| match given.is_empty() {
        true => DEFAULT_EVENTS.contains(name),
        false => given.iter().any(|it| it == name),
    };
    Ok(known.into_iter().filter(is_wanted).map(Into::into).collect())
}
