//! Whether a tenant has the node to itself.

use std::time::{Duration, Instant};

use crate::TenantId;

const RECENT: Duration = Duration::from_secs(5);

/// The last two tenants that were seen, the later one first.
#[derive(Default)]
pub(super) struct RecentTenants([Option<(TenantId, Instant)>; 2]);

impl RecentTenants {
    pub(super) fn see(&mut self, tenant: &TenantId, now: Instant) {
        if self.0[0].as_ref().is_some_and(|(last, _)| last != tenant) {
            self.0.swap(0, 1);
        }
        self.0[0] = Some((tenant.clone(), now));
    }

    pub(super) fn include_others_than(&self, tenant: &TenantId, now: Instant) -> bool {
        self.0.iter().flatten().any(|(seen, at)| seen != tenant && now.duration_since(*at) < RECENT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quiet_tenant_is_remembered_for_a_while_however_busy_another_is() {
        let (mut recent, start) = (RecentTenants::default(), Instant::now());
        let [quiet, busy] = ["quiet", "busy"].map(TenantId::new);
        recent.see(&quiet, start);
        assert!(!recent.include_others_than(&quiet, start));
        (0..3).for_each(|_| recent.see(&busy, start));
        assert!(recent.include_others_than(&busy, start));
        assert!(!recent.include_others_than(&busy, start + RECENT));
    }
}
