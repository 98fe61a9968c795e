//! Which node owns a session.
//!
//! A lease only keeps nodes out of each other's way. Safety comes from the [`Epoch`](crate::Epoch),
//! which the holder raises after taking the lease.

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use parking_lot::Mutex;

use crate::{Result, SessionKey};

/// One run of one server: a restarted node is a different node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeId(Arc<str>);

impl NodeId {
    pub fn random() -> Self {
        Self(crate::new_secret().into())
    }
}

#[async_trait]
pub trait Leases: Send + Sync {
    /// Gives `node` the lease if it is free, and returns the holder. A lease lasts until it is
    /// released or its node dies.
    async fn acquire(&self, key: &SessionKey, node: &NodeId) -> Result<NodeId>;

    /// Frees the lease if `node` holds it.
    async fn release(&self, key: &SessionKey, node: &NodeId) -> Result<()>;
}

#[derive(Default)]
pub struct InProcessLeases(Mutex<HashMap<SessionKey, NodeId>>);

#[async_trait]
impl Leases for InProcessLeases {
    async fn acquire(&self, key: &SessionKey, node: &NodeId) -> Result<NodeId> {
        Ok(self.0.lock().entry(key.clone()).or_insert_with(|| node.clone()).clone())
    }

    async fn release(&self, key: &SessionKey, node: &NodeId) -> Result<()> {
        let mut holders = self.0.lock();
        if holders.get(key) == Some(node) {
            holders.remove(key);
        }
        Ok(())
    }
}
