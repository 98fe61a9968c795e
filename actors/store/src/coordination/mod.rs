//! What nodes share besides the database. All of it may be lost at any moment.
//!
//! A lease only keeps nodes out of each other's way. Safety comes from the [`Epoch`](crate::Epoch),
//! which the holder raises after taking the lease.

mod in_process;
mod redis;

use std::time::Duration;

use async_trait::async_trait;

pub use self::{in_process::InProcess, redis::Redis};
use crate::{Result, SessionKey, TenantId};

/// Another node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Peer {
    pub url: String,
}

/// One node's view of who owns each session.
#[async_trait]
pub trait Leases: Send + Sync {
    /// Takes the lease if it is free. `Some` is the other node that holds it. A lease lasts until it
    /// is released or its node dies.
    async fn acquire(&self, key: &SessionKey) -> Result<Option<Peer>>;

    /// Frees the lease if this node holds it.
    async fn release(&self, key: &SessionKey) -> Result<()>;
}

/// Tells the other nodes that a session's log has grown.
#[async_trait]
pub trait Wakeups: Send + Sync {
    fn announce(&self, key: &SessionKey);

    /// Calls `wake` for each of their announcements that arrives, and never returns.
    async fn listen(&self, wake: &(dyn for<'key> Fn(&'key SessionKey) + Send + Sync));
}

/// Counts what a tenant uses, over all nodes.
#[async_trait]
pub trait Meters: Send + Sync {
    /// Counts one use in a window that starts with its first. `Some` is how long a caller over the
    /// limit must wait.
    async fn take(
        &self,
        tenant: &TenantId,
        meter: &'static str,
        limit: u64,
        window: Duration,
    ) -> Result<Option<Duration>>;

    /// Takes or renews one of `limit` seats for `life`. `false` if none is free.
    async fn sit(&self, tenant: &TenantId, seat: &str, limit: u64, life: Duration) -> Result<bool>;

    async fn stand(&self, tenant: &TenantId, seat: &str) -> Result<()>;
}
