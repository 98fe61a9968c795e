//! What changes when other nodes share the store.

use std::{sync::Arc, time::Duration};

use agentic_html_store::{Broadcast, Holder, News, Peer, SessionKey};

use crate::{Call, Error, Result, Sessions};

/// How soon the other nodes hear that someone has come or gone.
const ROLL_CALL: Duration = Duration::from_millis(500);

impl Sessions {
    /// From now on wake-ups and presence travel between nodes.
    pub fn join_cluster(&self, peers: Arc<dyn Broadcast>) {
        let peers = self.node.peers.get_or_init(|| peers).clone();
        let node = self.node.clone();
        self.spawn_chore(async move {
            let hear = |sender: &str, news| match news {
                News::Logged(key) => node.wakeups.wake(&key),
                News::Present(key, present) => node.audience.hear(sender, &key, present),
                News::Renamed(key, author) => node.audience.rename(&key, &author),
            };
            peers.listen(&hear).await;
        });
        self.every(ROLL_CALL, |Self { node, .. }| async move {
            node.audience.roll_call(|news| node.tell_peers(news));
            Ok(())
        });
    }

    /// The other node that owns a session. If nobody does, this one takes it.
    pub async fn owner_elsewhere(&self, key: &SessionKey) -> Result<Option<Peer>> {
        match (self.node.leases.holder(key).await, self.directory.has_actor(key)) {
            (Ok(Holder::Peer(peer)), _) => Ok(Some(peer)),
            // The actor checks its epoch at each turn, so it may go on while Redis is away.
            (Ok(Holder::ThisNode) | Err(_), true) => Ok(None),
            (Ok(_), _) => self.take_over(key).await,
            (Err(error), false) => Err(error.into()),
        }
    }

    /// Takes a turn in the session. `Some` is the other node that owns it.
    pub(crate) async fn take_over(&self, key: &SessionKey) -> Result<Option<Peer>> {
        match self.owned_state(&Call::internal(&key.tenant), key.session).await {
            Err(Error::Elsewhere(peer)) => Ok(Some(peer)),
            // The command will say so in its own words.
            Ok(_) | Err(Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
