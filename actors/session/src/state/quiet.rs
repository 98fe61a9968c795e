//! Which busy tenants have no webhook for frequent events. Their patches need no statement to find that out.
//!
//! In any doubt the commit has the statement, so it never waits for an answer from here.

use std::sync::Arc;

use agentic_html_model::{TenantId, Webhook};
use agentic_html_store::Store;
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tokio::time::Instant;

const MOST_TENANTS: usize = 10_000;
/// With fewer commits between two looks, a look would cost more than it saves.
const BUSY: u32 = 4;

pub(super) struct QuietTenants {
    store: Arc<dyn Store>,
    tenants: Cache<TenantId, Arc<Mutex<Activity>>>,
}

struct Activity {
    counted_since: Instant,
    commits: u32,
    quiet_until: Instant,
}

impl QuietTenants {
    pub(super) fn new(store: Arc<dyn Store>) -> Self {
        Self { store, tenants: Cache::new(MOST_TENANTS) }
    }

    /// Counts a commit, and says whether its tenant is known to be quiet.
    pub(super) fn include(&self, tenant: &TenantId) -> bool {
        let now = Instant::now();
        let shared = self.tenants.get(tenant).unwrap_or_else(|| {
            let new = Arc::new(Mutex::new(Activity { counted_since: now, commits: 0, quiet_until: now }));
            self.tenants.insert(tenant.clone(), new.clone());
            new
        });
        let mut activity = shared.lock();
        if now - activity.counted_since > Webhook::WARM_UP / 2 {
            (activity.counted_since, activity.commits) = (now, 0);
        }
        activity.commits += 1;
        if activity.commits == BUSY {
            tokio::spawn(look(self.store.clone(), tenant.clone(), shared.clone()));
        }
        now < activity.quiet_until
    }
}

async fn look(store: Arc<dyn Store>, tenant: TenantId, activity: Arc<Mutex<Activity>>) {
    let asked_at = Instant::now();
    let webhooks = store.webhooks(&tenant).await;
    if webhooks.is_ok_and(|all| !all.iter().any(|(webhook, _)| webhook.takes_frequent_events())) {
        activity.lock().quiet_until = asked_at + Webhook::WARM_UP;
    }
}

#[cfg(test)]
mod tests {
    use agentic_html_store::SqlStore;

    use super::*;

    #[tokio::test]
    async fn a_tenant_is_found_quiet_only_once_it_is_busy() {
        let folder = tempfile::tempdir().unwrap();
        let store = SqlStore::open_sqlite(&folder.path().join("test.db")).unwrap();
        let (quiet, tenant) = (QuietTenants::new(Arc::new(store)), TenantId::local());
        assert!((0..BUSY).all(|_| !quiet.include(&tenant)));
        let commits = async {
            while !quiet.include(&tenant) {
                tokio::time::sleep(Webhook::WARM_UP / 100).await;
            }
        };
        tokio::time::timeout(Webhook::WARM_UP * 30, commits).await.expect("it was never found quiet");
    }
}
