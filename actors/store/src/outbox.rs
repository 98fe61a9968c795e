//! What is waiting to be sent to webhooks and to people.
//!
//! A node *claims* work until some time, and settles it with that same time. If it has not by then, any node
//! may claim the work again, and the first one's settling changes nothing.

use async_trait::async_trait;
use jiff::Timestamp;

use crate::{
    Announcement, Delivery, DeliveryStatus, Hash, Notice, Result, SessionId, Subscriber, Subscription,
    TenantId, Webhook,
};

/// Part of a commit. It adds a row for each who is to be told, and so most often none.
#[derive(Debug)]
pub enum Telling {
    /// Those that take its type of event.
    Webhooks(Announcement),
    /// Those of the addressees whose mail is on. Nobody gets two notices with one id.
    People { id: Hash, notice: Notice, to: Addressees },
}

#[derive(Debug)]
pub enum Addressees {
    /// By their ids as authors.
    Persons(Vec<String>),
    Mentioned {
        handles: Vec<String>,
        by: String,
    },
}

#[derive(Debug)]
pub enum OutboxWrite {
    /// One more than `most` is refused, as a quota of `webhooks`.
    AddWebhook {
        webhook: Webhook,
        most: u32,
    },
    /// Replaces its record, if it is still there.
    UpdateWebhook(Webhook),
    RemoveWebhook(String),
    /// For one webhook, whichever events it takes.
    Announce {
        webhook: String,
        announcement: Announcement,
    },
    /// Makes a delivery due, or else all that have not been delivered. It enables their webhook.
    Replay {
        webhook: String,
        delivery: Option<String>,
    },
    /// A member's mail is on from their first use of the team. Doing this again only renews their handles.
    Enrol(Subscriber),
    /// Adds an unconfirmed guest, in place of any address that they gave before.
    Invite(Subscriber, Invitation),
}

/// A mail that asks whether an address wants more. One too many is refused as a quota of [`Self::QUOTA`].
#[derive(Debug)]
pub struct Invitation {
    pub address: Hash,
    /// The link that its guest came by.
    pub link: Hash,
    /// How many there may be since then: to the address from any tenant, by the link, and in the tenant.
    pub since: Timestamp,
    pub most: [u32; 3],
}

impl Invitation {
    pub const QUOTA: &str = "invitations";
}

#[derive(Clone, Debug, Default)]
pub struct DeliveryQuery {
    pub status: Option<DeliveryStatus>,
    /// The time and id of the last one that is known.
    pub before: Option<(Timestamp, String)>,
    pub limit: u32,
}

#[async_trait]
pub trait Deliveries: Send + Sync {
    /// Each with whether it is enabled.
    async fn webhooks(&self, tenant: &TenantId) -> Result<Vec<(Webhook, bool)>>;

    /// Newest first.
    async fn deliveries(
        &self,
        tenant: &TenantId,
        webhook: &str,
        query: DeliveryQuery,
    ) -> Result<Vec<Delivery>>;

    /// How many deliveries [`OutboxWrite::Replay`] would make due.
    async fn replayable(&self, tenant: &TenantId, webhook: &str, delivery: Option<&str>) -> Result<u64>;

    /// Those that have a delivery due, in random order, so that none is always last.
    async fn due_webhooks(&self, limit: u32) -> Result<Vec<(TenantId, String)>>;

    /// The delivery that has been due for longest, as it was before the claim.
    async fn claim_delivery(
        &self,
        tenant: &TenantId,
        webhook: &str,
        until: Timestamp,
    ) -> Result<Option<(Webhook, Delivery)>>;

    async fn settle_delivery(
        &self,
        tenant: &TenantId,
        webhook: &str,
        claim: Timestamp,
        delivery: &Delivery,
    ) -> Result<()>;

    /// It gets no more deliveries, and those that are pending fail.
    async fn disable_webhook(&self, tenant: &TenantId, webhook: &str) -> Result<()>;

    /// Fails each webhook's pending deliveries beyond the latest `most`. Of the others it keeps `most`, and
    /// none from before `since`.
    async fn trim_deliveries(&self, since: Timestamp, most: u32) -> Result<()>;
}

/// What one mail tells of.
#[derive(Debug)]
pub struct Batch {
    pub subscriber: Subscriber,
    /// The oldest few, in order, with their ids.
    pub notices: Vec<(Hash, Notice)>,
    /// With those that were left out.
    pub total: u64,
    pub oldest: Timestamp,
}

#[async_trait]
pub trait Notices: Send + Sync {
    /// A guest is found only with their review, and a member only without one.
    async fn subscriber(
        &self,
        tenant: &TenantId,
        person: &str,
        review: Option<SessionId>,
    ) -> Result<Option<(Subscriber, Subscription)>>;

    /// False if there is no such subscriber. Turning mail off drops what they have not been sent.
    ///
    /// Whoever has a mail's link can call this at will. So it counts towards no quota, never has the tenant to
    /// itself, and writes only if something changes.
    async fn set_subscription(&self, id: Hash, is_on: bool) -> Result<bool>;

    /// Those who can be claimed, and have a notice from before this time.
    async fn due_subscribers(&self, before: Timestamp, limit: u32) -> Result<Vec<(TenantId, Hash)>>;

    /// Takes all of a subscriber's notices, and reads `limit` of them.
    async fn claim_batch(
        &self,
        tenant: &TenantId,
        id: Hash,
        until: Timestamp,
        limit: u32,
    ) -> Result<Option<Batch>>;

    /// Removes the batch's notices, or else keeps them until `retry_at`.
    async fn settle_batch(
        &self,
        tenant: &TenantId,
        id: Hash,
        claim: Timestamp,
        retry_at: Option<Timestamp>,
    ) -> Result<()>;

    /// Removes notices, invitations and unconfirmed guests from before `since`, and members who have left.
    async fn trim_notices(&self, since: Timestamp) -> Result<()>;
}
