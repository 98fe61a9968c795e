//! Tenants and who may act for them.

use std::collections::HashMap;

use async_trait::async_trait;
use jiff::Timestamp;

use crate::{
    Admission, AuditEntry, Credential, Hash, Receipt, Result, Retention, SessionId, Tenant, TenantId, Usage,
    Viewer, ViewerCredential,
};

#[derive(Debug)]
pub enum AccountWrite {
    CreateTenant(Tenant),
    UpdateTenant(Tenant),
    Retention(Retention),
    /// Removes the tenant and everything that it has stored.
    DeleteTenant,
    /// Refuses the transaction unless the credential with this secret still works.
    Require(Hash),
    /// Refuses the transaction unless the tenant still has an admin: a key, or else a member.
    RequireAdmin {
        members_count: bool,
        /// How long it must last. `None` is for ever.
        until: Option<Timestamp>,
    },
    /// Comes before each new member. It refuses one more than `most`, as a quota of `members`.
    RoomForMember {
        most: u32,
    },
    /// The same for `share_links`.
    RoomForShareLink {
        most: u32,
    },
    /// The same for `api_keys`.
    RoomForKey {
        most: u32,
    },
    /// A link needs its review to be open.
    Credential(Credential),
    /// Marks a key's secret as replaced. It is refused if the key was rotated or revoked meanwhile.
    Supersede(Credential),
    /// Removes every secret that has this id, the links that came from it, and the viewers of them all.
    Revoke(String),
    /// Does the same, but keeps the links.
    RevokeSecrets(String),
    /// Removes one secret, and its viewers.
    RevokeSecret(Hash),
    /// Adds a viewer to an open review, for as long as the credential with this secret works.
    Admit(SessionId, Hash, Viewer),
    /// Changes a viewer, if it is still there.
    Viewer(Viewer),
    Receipt(Hash, Receipt),
    Audit(AuditEntry),
    Outbox(Box<crate::OutboxWrite>),
}

/// Which of a tenant's credentials to list.
#[derive(Clone, Copy, Debug)]
pub enum Credentials {
    /// Without the secrets that a rotation has replaced.
    Keys,
    Members,
    ShareLinks,
    /// Share links and review links.
    GuestLinks,
    OwnLinks,
}

#[derive(Clone, Debug)]
pub struct CredentialQuery {
    pub which: Credentials,
    /// Only the links to this review.
    pub session: Option<SessionId>,
    /// The creation time and id of the last one that is known.
    pub after: Option<(Timestamp, String)>,
    pub limit: u32,
}

impl From<Credentials> for CredentialQuery {
    fn from(which: Credentials) -> Self {
        Self { which, session: None, after: None, limit: u32::MAX }
    }
}

/// A credential is found only while it works: it has not expired or been revoked, and nor has its source.
#[async_trait]
pub trait Accounts: Send + Sync {
    /// Makes all of `writes` durable, or none. A tenant's calls take effect one after the other.
    async fn administer(&self, tenant: &TenantId, writes: Vec<AccountWrite>) -> Result<()>;

    async fn tenant(&self, tenant: &TenantId) -> Result<Option<(Tenant, Usage)>>;

    /// In the order of their ids, from the one after `after`.
    async fn tenants(&self, after: &str, limit: u32) -> Result<Vec<(TenantId, Tenant, Usage)>>;

    /// Those that store the most bytes.
    async fn largest_tenants(&self, limit: u32) -> Result<Vec<(TenantId, Usage)>>;

    /// The credentials with this id in every tenant, for a member who signs in and names none.
    async fn credentials_with_id(&self, id: &str) -> Result<Vec<(TenantId, Credential)>>;

    async fn own_credentials_with_id(&self, tenant: &TenantId, id: &str) -> Result<Vec<Credential>>;

    /// Those that this key or member has made.
    async fn credentials_from(&self, tenant: &TenantId, source: &str) -> Result<Vec<Credential>>;

    async fn credential(&self, secret: Hash) -> Result<Option<(TenantId, Credential)>>;

    /// Those of the secrets whose credential works, each with its own expiry.
    async fn still_working(&self, secrets: &[Hash]) -> Result<HashMap<Hash, Option<Timestamp>>>;

    /// Oldest first.
    async fn credentials(&self, tenant: &TenantId, query: CredentialQuery) -> Result<Vec<Credential>>;

    async fn viewer(&self, credential: ViewerCredential) -> Result<Option<Admission>>;

    /// Whether the credential with this secret has admitted anyone.
    async fn has_viewers(&self, tenant: &TenantId, secret: Hash) -> Result<bool>;

    /// Each entry with its number, which rises by one in commit order.
    async fn audit_log(
        &self,
        tenant: &TenantId,
        after_seq: u64,
        limit: u32,
    ) -> Result<Vec<(u64, AuditEntry)>>;
}
