//! What all the sessions of one server share.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use agentic_html_engine::Document;
use agentic_html_files::{Displaced, Watcher};
use agentic_html_store::{Broadcast, Leases, News, SessionKey, Store};

use crate::{
    Error, Limits, Result, audience::Audience, cores::Cores, pages::PageCache, sketch::Sketches,
    wakeups::Wakeups,
};

pub(crate) struct Node {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) leases: Arc<dyn Leases>,
    /// The other nodes, in a cluster.
    pub(crate) peers: OnceLock<Arc<dyn Broadcast>>,
    pub(crate) project: PathBuf,
    pub(crate) limits: Limits,
    pub(crate) pages: PageCache,
    pub(crate) sketches: Sketches,
    pub(crate) wakeups: Wakeups,
    pub(crate) audience: Audience,
    pub(crate) watcher: Watcher<SessionKey>,
    pub(crate) displaced: Displaced,
    pub(crate) cores: Cores,
}

impl Node {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        leases: Arc<dyn Leases>,
        project: PathBuf,
        data_folder: &Path,
        limits: Limits,
    ) -> Self {
        Self {
            store,
            leases,
            peers: OnceLock::new(),
            displaced: Displaced::new(data_folder.join("displaced")),
            project,
            limits,
            pages: PageCache::new(limits.cache_bytes),
            sketches: Sketches::new(limits.cache_bytes / 4),
            wakeups: Wakeups::default(),
            audience: Audience::default(),
            watcher: Watcher::default(),
            cores: Cores::new(),
        }
    }

    pub(crate) fn tell_peers(&self, news: News) {
        if let Some(peers) = self.peers.get() {
            peers.announce(news);
        }
    }

    /// Wakes those who wait on the session's log, on every node.
    pub(crate) fn announce_events(&self, key: &SessionKey) {
        self.wakeups.wake(key);
        self.tell_peers(News::Logged(key.clone()));
    }

    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        self.cores.run(0, work).await
    }

    pub(crate) async fn parse(&self, bytes: Arc<[u8]>) -> Result<Arc<Document>> {
        let limits = self.limits.of_page();
        Ok(Arc::new(self.cores.run(bytes.len(), move || Document::parse(bytes, limits)).await??))
    }
}

/// Runs work that waits on the disk.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| {
        tracing::error!(%error, "blocking work failed");
        Error::Crashed
    })
}
