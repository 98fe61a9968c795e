//! Tells those who wait on the event log that it has grown. A wake-up carries nothing: the log is
//! the truth. In case one is lost, the node looks now and then at how long the logs are.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
};

use agentic_html_model::{SessionId, SessionKey, TenantId};
use agentic_html_store::{Broadcast, News, Store};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::Result;

/// One session, or all of a tenant's.
type Topic = (TenantId, Option<SessionId>);

#[derive(Default)]
pub struct Wakeups {
    topics: Mutex<HashMap<Topic, watch::Sender<()>>>,
    /// Where the logs of the tenants that have waiters ended, at the last look.
    last_seqs: Mutex<HashMap<TenantId, u64>>,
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

    /// Wakes the waiters of each tenant whose log has grown since the last look. It takes one query.
    pub(crate) async fn make_up_for_lost(&self, store: &dyn Store) -> Result<()> {
        self.drop_unheard();
        let tenants: HashSet<_> = self.topics.lock().keys().map(|(tenant, _)| tenant.clone()).collect();
        if tenants.is_empty() {
            return Ok(());
        }
        let now = store.last_seqs(&Vec::from_iter(tenants)).await?;
        let mut before = self.last_seqs.lock();
        for ((tenant, _), topic) in self.topics.lock().iter() {
            if now.get(tenant).is_none_or(|seq| before.get(tenant) != Some(seq)) {
                topic.send_replace(());
            }
        }
        *before = now;
        Ok(())
    }

    pub(crate) fn tell_peers(&self, news: News) {
        if let Some(peers) = self.peers.get() {
            peers.announce(news);
        }
    }

    fn drop_unheard(&self) {
        self.topics.lock().retain(|_, topic| !topic.is_closed());
    }
}

pub(crate) struct Alarm {
    bell: watch::Receiver<()>,
    stopping: CancellationToken,
}

impl Alarm {
    /// It also rings when the server stops.
    pub(crate) async fn rings(&mut self) {
        let _ = self.stopping.run_until_cancelled(self.bell.changed()).await;
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.stopping.is_cancelled()
    }
}
