//! The sweeper, which removes what a tenant has chosen not to keep and what nothing refers to.
//!
//! Every node sweeps. What one has removed the next does not find, and an idle session is left to its owner.

use std::sync::Arc;

use agentic_html_model::{SignedDuration, TenantId};

use crate::{Call, Error, Result, Session, review, session::Shared};

const TENANTS_AT_ONCE: u32 = 100;
/// A picture that was taken off a draft may still be shown in a studio.
const ATTACHMENT_GRACE: SignedDuration = SignedDuration::from_hours(24);

pub(super) async fn sweep_all(shared: &Arc<Shared>) -> Result<()> {
    let mut after = TenantId::new("");
    loop {
        let tenants = shared.contents.store.tenants(after.as_str(), TENANTS_AT_ONCE).await?;
        if tenants.is_empty() {
            return Ok(());
        }
        for (tenant, ..) in tenants {
            sweep(shared, &tenant).await;
            after = tenant;
        }
    }
}

pub(super) async fn sweep(shared: &Arc<Shared>, tenant: &TenantId) {
    if let Err(error) = remove_lapsed(shared, tenant).await {
        tracing::warn!(tenant = tenant.as_str(), %error, "a sweep failed, and will be tried again");
    }
}

async fn remove_lapsed(shared: &Arc<Shared>, tenant: &TenantId) -> Result<()> {
    let store = &shared.contents.store;
    let (retention, now) = (store.retention(tenant).await?, store.now());
    let ago = |seconds: Option<u32>| seconds.map(|seconds| now - SignedDuration::from_secs(seconds.into()));
    if let Some(since) = ago(retention.idle_sessions_s) {
        for session in store.idle_sessions(tenant, since).await? {
            let call = Call { audited_as: Some("expire_session"), ..Call::internal(tenant) };
            match review::delete_if_idle(&Session::new(shared.clone(), call, session), since).await {
                Ok(()) | Err(Error::Elsewhere(_) | Error::NotFound { .. } | Error::Locked { .. }) => {}
                Err(error) => return Err(error),
            }
        }
    }
    if let Some(before) = ago(retention.events_s) {
        store.remove_events(tenant, before).await?;
    }
    if let Some(before) = ago(retention.audit_s) {
        store.remove_audit(tenant, before).await?;
    }
    Ok(store.remove_images(tenant, ago(retention.images_s), now - ATTACHMENT_GRACE).await?)
}
