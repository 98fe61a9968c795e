//! Tenants and who may act for them.

use async_trait::async_trait;

use crate::{AuditEntry, Credential, Hash, Receipt, Result, Retention, Tenant, TenantId, Usage};

#[derive(Debug)]
pub enum AccountWrite {
    CreateTenant(Tenant),
    UpdateTenant(Tenant),
    Retention(Retention),
    /// Removes the tenant and everything that it has stored.
    DeleteTenant,
    /// Adds it, or replaces the one with the same secret.
    Credential(Credential),
    /// Removes every secret that has this id, and the viewers that they admitted.
    Revoke(String),
    /// Does the same for one secret.
    RevokeSecret(Hash),
    Receipt(Hash, Receipt),
    Audit(AuditEntry),
}

#[async_trait]
pub trait Accounts: Send + Sync {
    /// Makes all of `writes` durable, or none. No epoch fences them: an account has no owner.
    async fn administer(&self, tenant: &TenantId, writes: Vec<AccountWrite>) -> Result<()>;

    async fn tenant(&self, tenant: &TenantId) -> Result<Option<(Tenant, Usage)>>;

    /// In the order of their ids, from the one after `after`.
    async fn tenants(&self, after: &str, limit: u32) -> Result<Vec<(TenantId, Tenant, Usage)>>;

    /// Those that store the most bytes.
    async fn largest_tenants(&self, limit: u32) -> Result<Vec<(TenantId, Usage)>>;

    /// The credentials with this id in every tenant, for a member who signs in and names none.
    async fn credentials_with_id(&self, id: &str) -> Result<Vec<(TenantId, Credential)>>;

    /// The credential with this secret, unless it has expired or was revoked.
    async fn credential(&self, secret: Hash) -> Result<Option<(TenantId, Credential)>>;

    /// Those that have not expired, in the order of their ids.
    async fn credentials(&self, tenant: &TenantId) -> Result<Vec<Credential>>;

    /// Each entry with its number, which rises by one in commit order.
    async fn audit_log(
        &self,
        tenant: &TenantId,
        after_seq: u64,
        limit: u32,
    ) -> Result<Vec<(u64, AuditEntry)>>;
}
