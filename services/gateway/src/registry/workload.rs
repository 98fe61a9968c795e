//! Bounds the calls that are being worked on, so that overload is a quick refusal and not a long queue.

use std::{collections::HashMap, sync::Arc};

use agentic_html_store::TenantId;
use parking_lot::Mutex;

/// A fraction of a second's work for a small node, and enough to keep a large one busy.
const PLACES: usize = 512;

#[derive(Default)]
pub(super) struct Workload(Mutex<Places>);

#[derive(Default)]
struct Places {
    taken: usize,
    by_tenant: HashMap<TenantId, usize>,
}

/// Given back when dropped.
pub(super) struct Place(Arc<Workload>, TenantId);

impl Workload {
    /// A tenant may hold as many places as are still free, so however hard some push, there is room for another.
    pub(super) fn take_place(self: &Arc<Self>, tenant: &TenantId) -> Option<Place> {
        let mut places = self.0.lock();
        if places.by_tenant.get(tenant).copied().unwrap_or(0) >= PLACES - places.taken {
            return None;
        }
        places.taken += 1;
        *places.by_tenant.entry(tenant.clone()).or_default() += 1;
        Some(Place(self.clone(), tenant.clone()))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut places = self.0.0.lock();
        places.taken -= 1;
        match places.by_tenant.get_mut(&self.1) {
            Some(held @ 2..) => *held -= 1,
            _ => _ = places.by_tenant.remove(&self.1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tenant_leaves_as_much_as_it_takes() {
        let (workload, tenants) = (Arc::<Workload>::default(), ["a", "b"].map(TenantId::new));
        let take_all = |tenant| std::iter::from_fn(|| workload.take_place(tenant)).collect::<Vec<_>>();
        let (first, second) = (take_all(&tenants[0]), take_all(&tenants[1]));
        assert_eq!((first.len(), second.len()), (PLACES / 2, PLACES / 4));
        drop((first, second));
        assert!(workload.0.lock().by_tenant.is_empty());
        assert_eq!(take_all(&tenants[1]).len(), PLACES / 2);
    }
}
