//! Tells those who wait on the event log that it has grown. A wake-up carries nothing: the log is
//! the truth, and a waiter that hears nothing looks anyway after a while.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
    time::Duration,
};

use agentic_html_model::{SessionId, SessionKey, TenantId};
use agentic_html_store::{Broadcast, News};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

/// A wake-up from another node can be lost. One within this process cannot, so there looking is a formality.
const LONGEST_SLEEP_IN_A_CLUSTER: Duration = Duration::from_secs(5);
const LONGEST_SLEEP_ALONE: Duration = Duration::from_mins(1);

/// One session, or all of a tenant's.
type Topic = (TenantId, Option<SessionId>);

#[derive(Default)]
pub struct Wakeups {
    topics: Mutex<HashMap<Topic, watch::Sender<()>>>,
    /// The other nodes, in a cluster.
    peers: OnceLock<Arc<dyn Broadcast>>,
    pub(crate) stopping: CancellationToken,
}

impl Wakeups {
    pub(crate) fn join(&self, peers: Arc<dyn Broadcast>) -> Arc<dyn Broadcast> {
        self.peers.get_or_init(|| peers).clone()
    }

    /// Subscribe before reading the log, or an event between the two goes unnoticed.
    pub(crate) fn subscribe(&self, tenant: &TenantId, session: Option<SessionId>) -> Alarm {
        Alarm {
            bell: self.topics.lock().entry((tenant.clone(), session)).or_default().subscribe(),
            longest_sleep: self.peers.get().map_or(LONGEST_SLEEP_ALONE, |_| LONGEST_SLEEP_IN_A_CLUSTER),
            stopping: self.stopping.clone(),
        }
    }

    /// Wakes those who wait on the session's log, on every node.
    pub(crate) fn announce(&self, key: &SessionKey) {
        self.wake(key);
        self.tell_peers(News::Logged(key.clone()));
    }

    pub(crate) fn wake(&self, key: &SessionKey) {
        let topics = self.topics.lock();
        for session in [Some(key.session), None] {
            if let Some(topic) = topics.get(&(key.tenant.clone(), session)) {
                topic.send_replace(());
            }
        }
    }

    pub(crate) fn tell_peers(&self, news: News) {
        if let Some(peers) = self.peers.get() {
            peers.announce(news);
        }
    }

    pub(crate) fn drop_unheard(&self) {
        self.topics.lock().retain(|_, topic| !topic.is_closed());
    }
}

pub(crate) struct Alarm {
    bell: watch::Receiver<()>,
    longest_sleep: Duration,
    stopping: CancellationToken,
}

impl Alarm {
    /// It also rings when the server stops.
    pub(crate) async fn rings(&mut self) {
        let _ = self
            .stopping
            .run_until_cancelled(tokio::time::timeout(self.longest_sleep, self.bell.changed()))
            .await;
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.stopping.is_cancelled()
    }
}
