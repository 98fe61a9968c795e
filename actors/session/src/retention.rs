//! The sweeper, which removes what a tenant has chosen not to keep and what nothing refers to.
//!
//! Every node sweeps. What one has removed the next does not find, and an idle session is left to its owner.

use std::time::Duration;

use agentic_html_store::{SignedDuration, TenantId, Timestamp};
use futures_util::FutureExt;

use crate::{Call, Error, Result, Sessions};

pub(crate) const RETENTION_SWEEP: Duration = Duration::from_hours(1);
const TENANTS_AT_ONCE: u32 = 100;
/// A picture that was taken off a draft may still be shown in a studio.
const ATTACHMENT_GRACE: SignedDuration = SignedDuration::from_hours(24);

impl Sessions {
    /// Applies a tenant's retention now, in the background.
    pub fn apply_retention(&self, tenant: TenantId) {
        let sessions = self.clone();
        self.spawn_chore(async move { sessions.sweep_tenant(&tenant).await });
    }

    pub(crate) async fn sweep_tenants(self) -> Result<()> {
        let mut after = TenantId::new("");
        loop {
            let tenants = self.node.store.tenants(after.as_str(), TENANTS_AT_ONCE).await?;
            if tenants.is_empty() {
                return Ok(());
            }
            for (tenant, ..) in tenants {
                self.sweep_tenant(&tenant).await;
                after = tenant;
            }
        }
    }

    async fn sweep_tenant(&self, tenant: &TenantId) {
        if let Err(error) = self.remove_lapsed(tenant).await {
            tracing::warn!(tenant = tenant.as_str(), %error, "a sweep failed, and will be tried again");
        }
    }

    async fn remove_lapsed(&self, tenant: &TenantId) -> Result<()> {
        let store = &self.node.store;
        let (retention, now) = (store.retention(tenant).await?, store.now());
        let ago =
            |seconds: Option<u32>| seconds.map(|seconds| now - SignedDuration::from_secs(seconds.into()));
        if let Some(since) = ago(retention.idle_sessions_s) {
            self.delete_idle_sessions(tenant, since).await?;
        }
        if let Some(before) = ago(retention.events_s) {
            store.remove_events(tenant, before).await?;
        }
        if let Some(before) = ago(retention.audit_s) {
            store.remove_audit(tenant, before).await?;
        }
        Ok(store.remove_images(tenant, ago(retention.images_s), now - ATTACHMENT_GRACE).await?)
    }

    async fn delete_idle_sessions(&self, tenant: &TenantId, since: Timestamp) -> Result<()> {
        for session in self.node.store.idle_sessions(tenant, since).await? {
            let call = Call { audited_as: Some("expire_session"), ..Call::internal(tenant) };
            // It may have been used since it was listed.
            let deleted = self.turn(&call, session, move |turn| {
                let is_idle = turn.state.record.updated_at < since;
                async move { if is_idle { turn.delete_session().await } else { Ok(()) } }.boxed()
            });
            match deleted.await {
                Ok(()) | Err(Error::Elsewhere(_) | Error::NotFound { .. } | Error::Locked { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
