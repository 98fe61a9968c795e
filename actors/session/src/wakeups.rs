//! Tells those who wait on the event log that it has grown. A wake-up carries nothing: the log is
//! the truth, and a waiter that hears nothing looks anyway after a while.

use std::{collections::HashMap, time::Duration};

use agentic_html_store::{SessionId, SessionKey, TenantId};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::node::Node;

/// A wake-up from another node can be lost. One within this process cannot, so there looking is a formality.
const LONGEST_SLEEP_IN_A_CLUSTER: Duration = Duration::from_secs(5);
const LONGEST_SLEEP_ALONE: Duration = Duration::from_mins(1);

/// One session, or all of a tenant's.
type Topic = (TenantId, Option<SessionId>);

#[derive(Default)]
pub(crate) struct Wakeups {
    topics: Mutex<HashMap<Topic, watch::Sender<()>>>,
}

impl Node {
    /// Subscribe before reading the log, or an event between the two goes unnoticed.
    pub(crate) fn subscribe(&self, tenant: &TenantId, session: Option<SessionId>) -> Alarm {
        let bell = self.wakeups.topics.lock().entry((tenant.clone(), session)).or_default().subscribe();
        Alarm {
            bell,
            longest_sleep: self.peers.get().map_or(LONGEST_SLEEP_ALONE, |_| LONGEST_SLEEP_IN_A_CLUSTER),
        }
    }
}

impl Wakeups {
    pub(crate) fn wake(&self, key: &SessionKey) {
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

pub(crate) struct Alarm {
    bell: watch::Receiver<()>,
    longest_sleep: Duration,
}

impl Alarm {
    pub(crate) async fn rings(&mut self) {
        let _ = tokio::time::timeout(self.longest_sleep, self.bell.changed()).await;
    }
}
