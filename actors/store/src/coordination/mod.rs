//! What nodes share besides the database. All of it may be lost at any moment.
//!
//! A lease only keeps nodes out of each other's way. Safety comes from the [`Epoch`](crate::Epoch),
//! which the holder raises after taking the lease.

mod connection;
mod in_process;
mod primary;
mod redis;
mod scripts;
mod sentinels;

use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

pub use self::{in_process::InProcess, redis::Redis};
use crate::{Author, Result, SessionKey, TenantId};

/// Another node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Peer {
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    Nobody,
    ThisNode,
    Peer(Peer),
}

/// One node's view of who owns each session.
#[async_trait]
pub trait Leases: Send + Sync {
    /// Whether there are other nodes, which may take a session over unnoticed.
    fn are_shared(&self) -> bool;

    /// Whether the other nodes can be asked just now.
    fn are_reachable(&self) -> bool;

    /// Looks, and takes nothing.
    async fn holder(&self, key: &SessionKey) -> Result<Holder>;

    /// Takes the lease if it is free. `Some` is the other node that holds it. A lease lasts until it
    /// is released or its node dies. A node that cannot reach the others goes on without one.
    async fn acquire(&self, key: &SessionKey) -> Result<Option<Peer>>;

    /// Frees the lease if this node holds it.
    async fn release(&self, key: &SessionKey) -> Result<()>;
}

/// What one node tells the others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum News {
    /// The session's log has grown.
    Logged(SessionKey),
    /// Who is at the session through this node.
    Present(SessionKey, Present),
    Renamed(SessionKey, Author),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Present {
    /// Each once, in the order that they came.
    pub viewers: Vec<Author>,
    /// The ids of those who have no more notes.
    #[serde(default)]
    pub done: Vec<String>,
    pub agent: AgentPresence,
}

/// Of several agents, the one that is last in this order is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum AgentPresence {
    #[default]
    Away,
    Busy,
    Listening,
}

#[async_trait]
pub trait Broadcast: Send + Sync {
    fn announce(&self, news: News);

    /// Calls `hear` with each of the others' announcements that arrives, and a name for its node. It
    /// never returns.
    async fn listen(&self, hear: &(dyn for<'node> Fn(&'node str, News) + Send + Sync));
}

/// Counts what a tenant uses, over all nodes. A node that cannot reach the others counts alone.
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

    /// Takes or renews a stream's lease for `life`. `false` if `limit` others have one.
    async fn lease_stream(&self, tenant: &TenantId, stream: &str, limit: u64, life: Duration)
    -> Result<bool>;

    async fn release_stream(&self, tenant: &TenantId, stream: &str) -> Result<()>;
}
