//! A tenant's data as a whole: letting parts of it expire, and handing all of it out.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Map, Value as Json};

use crate::{Result, Retention, SessionId, TenantId, Timestamp};

/// One row of a table, or one piece of a row whose content is large.
#[derive(Debug, PartialEq)]
pub struct ExportedRow {
    pub table: &'static str,
    pub columns: Map<String, Json>,
    /// A version's exact bytes or a blob's, from `offset` on.
    pub content: Option<Arc<[u8]>>,
    pub offset: u64,
}

#[derive(Debug, Default)]
pub struct ExportPage {
    pub rows: Vec<ExportedRow>,
    /// Where the next page starts, if there is one.
    pub next: Option<String>,
}

#[async_trait]
pub trait Upkeep: Send + Sync {
    async fn retention(&self, tenant: &TenantId) -> Result<Retention>;

    /// Removes the start of the log, up to the last event from before this time. It is for a tenant
    /// whose retention has been set.
    async fn remove_events(&self, tenant: &TenantId, before: Timestamp) -> Result<()>;

    /// Removes the start of the audit log, up to its last entry from before this time.
    async fn remove_audit(&self, tenant: &TenantId, before: Timestamp) -> Result<()>;

    /// Removes the renders made before one time, the attachments from before another that no note
    /// has any more, and whatever no session uses. Their bytes stop counting.
    async fn remove_images(
        &self,
        tenant: &TenantId,
        rendered_before: Option<Timestamp>,
        attached_before: Timestamp,
    ) -> Result<()>;

    /// Some of the sessions that have not changed since this time, oldest first.
    async fn idle_sessions(&self, tenant: &TenantId, since: Timestamp) -> Result<Vec<SessionId>>;

    /// About 2 MiB of all that the tenant has stored, without secrets. `None` if `cursor` is not the
    /// `next` of a page.
    async fn export(&self, tenant: &TenantId, cursor: Option<&str>) -> Result<Option<ExportPage>>;
}
