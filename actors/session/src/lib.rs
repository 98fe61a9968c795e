//! Document sessions: one actor each, and everything that can be asked of them.
//!
//! A command does its slow work first, on immutable [`Page`]s. Then it takes a turn in the session's
//! mailbox, where it checks that its premises still hold and commits.

mod actor;
mod assets;
mod audience;
mod call;
mod cluster;
mod cores;
mod error;
mod events;
mod file;
mod follow;
mod housekeeping;
mod images;
mod keyed_lock;
mod limits;
mod metrics;
mod node;
mod notes;
mod open;
mod pages;
mod retention;
mod review;
mod runs;
pub mod sketch;
mod verify;
mod versions;
mod viewers;
mod wakeups;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agentic_html_browser::Renderer;
pub use agentic_html_files::{FileError, FileSource, Site, Terms, Upload};
use agentic_html_store::{Hash, Leases, Store, StoreError, TenantId};
use serde::de::DeserializeOwned;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::{actor::Directory, keyed_lock::KeyedLock, node::Node};
pub use self::{
    assets::{AssetChanges, Dropped, OpenAsset, Requester, Resource},
    audience::Presence,
    call::{Call, Principal, Standing},
    error::{Address, Error, Kind, Result},
    events::Feed,
    images::{Image, Screenshot},
    limits::{Limit, Limits},
    notes::{
        AnchorInput, AttachmentInput, Listing, NoteAction, NoteInput, PlacedNote, Rewording, Sent, Waited,
    },
    open::{Open, Opened, Source},
    pages::Page,
    runs::{Branch, Finish, NewRun, NewStep, Started},
    verify::{Finding, Images, Verdict, Verification, VerifyOptions, View},
    versions::{Batch, FailedPatch, History, Made, NotedPatch, Preview, Report, WriteBack},
};

/// Every session that this node can serve.
#[derive(Clone)]
pub struct Sessions {
    node: Arc<Node>,
    directory: Directory,
    renderer: Arc<Renderer>,
    /// Calls that must not run side by side: those with one idempotency key, or that open one file.
    one_at_a_time: KeyedLock<(TenantId, Hash)>,
    stopping: CancellationToken,
    chores: TaskTracker,
}

impl Sessions {
    /// Finishes the file writes that a crash left, and watches the files of open previews again.
    /// `project` must be a canonical path. The files that writes replace are parked in `data_folder`.
    pub async fn start(
        store: Arc<dyn Store>,
        leases: Arc<dyn Leases>,
        project: PathBuf,
        data_folder: &Path,
        limits: Limits,
        renderer: Arc<Renderer>,
    ) -> Result<Self> {
        let node = Arc::new(Node::new(store, leases, project, data_folder, limits));
        let sessions = Self {
            directory: Directory::start(node.clone()).await?,
            node,
            renderer,
            one_at_a_time: KeyedLock::default(),
            stopping: CancellationToken::new(),
            chores: TaskTracker::new(),
        };
        sessions.start_housekeeping().await?;
        Ok(sessions)
    }

    pub fn limits(&self) -> &Limits {
        &self.node.limits
    }

    /// Runs work that needs a core, off the async threads.
    pub async fn compute<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.node.compute(work).await
    }

    /// [`Self::compute`] for work that grows with a page or message of this size.
    pub async fn compute_over<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        self.node.cores.run(bytes, work).await
    }

    /// Ends waits, feeds and housekeeping. Other calls still work, so those in progress can finish.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.chores.close();
        self.chores.wait().await;
    }

    /// Runs `change`, unless the call's idempotency key shows that it has been run.
    async fn once<T: DeserializeOwned>(
        &self,
        call: &Call,
        change: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let Some(key) = call.idempotency_key else { return change.await };
        let _alone = self.one_at_a_time.lock((call.tenant.clone(), key)).await;
        if let Some(reply) = call.earlier_reply(&*self.node.store).await? {
            return Ok(reply);
        }
        match change.await {
            // The same call was made on another node, and won.
            Err(Error::Store(StoreError::DuplicateReceipt)) => {
                call.earlier_reply(&*self.node.store).await?.ok_or(Error::Busy)
            }
            outcome => outcome,
        }
    }
}
