//! What all the sessions of one server share.

use std::{num::NonZero, path::PathBuf, sync::Arc, thread, time::Duration};

use agentic_html_engine::Document;
use agentic_html_store::{Leases, Store};
use tokio::sync::Semaphore;

use crate::{Error, Limits, Result, audience::Audience, file::Watcher, pages::PageCache, wakeups::Wakeups};

const LONGEST_WAIT_FOR_A_CORE: Duration = Duration::from_secs(30);

pub(crate) struct Node {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) leases: Arc<dyn Leases>,
    pub(crate) project: PathBuf,
    pub(crate) limits: Limits,
    pub(crate) pages: PageCache,
    pub(crate) wakeups: Wakeups,
    pub(crate) audience: Audience,
    pub(crate) watcher: Watcher,
    cores: Arc<Semaphore>,
}

impl Node {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        leases: Arc<dyn Leases>,
        project: PathBuf,
        limits: Limits,
    ) -> Self {
        // Two jobs a core, so that one huge page does not hold up the small ones.
        let cores = 2 * thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            store,
            leases,
            project,
            limits,
            pages: PageCache::new(limits.cache_bytes),
            wakeups: Wakeups::default(),
            audience: Audience::default(),
            watcher: Watcher::default(),
            cores: Arc::new(Semaphore::new(cores)),
        }
    }

    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let core = tokio::time::timeout(LONGEST_WAIT_FOR_A_CORE, self.cores.clone().acquire_owned()).await;
        let core = core.map_err(|_| Error::Busy)?;
        blocking(move || {
            let _core = core;
            work()
        })
        .await
    }

    pub(crate) async fn parse(&self, bytes: Arc<[u8]>) -> Result<Arc<Document>> {
        let limits = self.limits.of_page();
        Ok(Arc::new(self.compute(move || Document::parse(bytes, limits)).await??))
    }
}

/// Runs work that waits on the disk.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| {
        tracing::error!(%error, "blocking work failed");
        Error::Crashed
    })
}
