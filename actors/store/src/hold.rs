//! What keeps a staged object from being swept before its commit.

use std::{collections::HashMap, mem, sync::Arc};

use parking_lot::Mutex;

use crate::TenantId;

/// A row of `loose_objects`.
#[derive(Clone, Debug, Default)]
pub(crate) struct HoldId {
    pub(crate) object: String,
    pub(crate) hold: String,
}

/// Once it is dropped no commit can follow, so the next sweep need not wait for its row to expire.
#[derive(Debug)]
pub(crate) struct Hold {
    pub(crate) id: HoldId,
    tenant: TenantId,
    dropped: DroppedHolds,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct DroppedHolds(Arc<Mutex<HashMap<TenantId, Vec<HoldId>>>>);

impl DroppedHolds {
    pub(crate) fn watch(&self, tenant: &TenantId, id: HoldId) -> Arc<Hold> {
        Arc::new(Hold { id, tenant: tenant.clone(), dropped: self.clone() })
    }

    pub(crate) fn take(&self, tenant: &TenantId) -> Vec<HoldId> {
        self.0.lock().remove(tenant).unwrap_or_default()
    }

    pub(crate) fn take_all(&self) -> HashMap<TenantId, Vec<HoldId>> {
        mem::take(&mut self.0.lock())
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.dropped.0.lock().entry(self.tenant.clone()).or_default().push(mem::take(&mut self.id));
    }
}
