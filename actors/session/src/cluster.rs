//! What changes when other nodes share the store.

use std::sync::Arc;

use agentic_html_store::{Peer, SessionId, Wakeups};

use crate::{Call, Error, Result, Sessions};

impl Sessions {
    /// From now on wake-ups travel between nodes, and no actor takes its ownership for granted.
    pub fn join_cluster(&self, peers: Arc<dyn Wakeups>) {
        self.node.wakeups.share(peers.clone());
        let node = self.node.clone();
        self.spawn_chore(async move { peers.listen(&|key| node.wakeups.wake_here(key)).await });
    }

    /// The other node that owns a session. If nobody does, this one takes it.
    pub async fn owner_elsewhere(&self, call: &Call, session: SessionId) -> Result<Option<Peer>> {
        match self.owned_state(call, session).await {
            Err(Error::Elsewhere(peer)) => Ok(Some(peer)),
            // The command will say so in its own words.
            Ok(_) | Err(Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
