//! Tells those who wait on the event log that it has grown. A wake-up carries nothing: the log is
//! the truth, and a waiter that hears nothing looks anyway after a while.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
    time::Duration,
};

use agentic_html_store::{self as store, SessionId, SessionKey, TenantId};
use parking_lot::Mutex;
use tokio::sync::watch;

const LONGEST_SLEEP: Duration = Duration::from_secs(5);

/// One session, or all of a tenant's.
type Topic = (TenantId, Option<SessionId>);

#[derive(Default)]
pub(crate) struct Wakeups {
    topics: Mutex<HashMap<Topic, watch::Sender<()>>>,
    peers: OnceLock<Arc<dyn store::Wakeups>>,
}

impl Wakeups {
    /// Subscribe before reading the log, or an event between the two goes unnoticed.
    pub(crate) fn subscribe(&self, tenant: &TenantId, session: Option<SessionId>) -> Alarm {
        Alarm(self.topics.lock().entry((tenant.clone(), session)).or_default().subscribe())
    }

    pub(crate) fn share(&self, peers: Arc<dyn store::Wakeups>) {
        self.peers.get_or_init(|| peers);
    }

    pub(crate) fn are_shared(&self) -> bool {
        self.peers.get().is_some()
    }

    pub(crate) fn wake(&self, key: &SessionKey) {
        self.wake_here(key);
        if let Some(peers) = self.peers.get() {
            peers.announce(key);
        }
    }

    pub(crate) fn wake_here(&self, key: &SessionKey) {
        let topics = self.topics.lock();
        for session in [Some(key.session), None] {
            if let Some(topic) = topics.get(&(key.tenant.clone(), session)) {
                topic.send_replace(());
            }
        }
    }

    pub(crate) fn drop_unheard(&self) {
        self.topics.lock().retain(|_, topic| !topic.is_closed());
    }
}

pub(crate) struct Alarm(watch::Receiver<()>);

impl Alarm {
    pub(crate) async fn rings(&mut self) {
        let _ = tokio::time::timeout(LONGEST_SLEEP, self.0.changed()).await;
    }
}
