//! Starts Chromium and drives it over the DevTools protocol.

mod arrivals;
mod connection;
mod find;
mod login;
mod pipe;
mod process;
mod stall;
mod tab;
mod traffic;

use std::path::Path;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::error::Result;
use connection::Connection;
pub(crate) use find::find_chromium;
pub(crate) use process::Process;
pub(crate) use stall::Stall;
use tab::Blank;
pub use tab::Clock;
pub(crate) use tab::{Job, Tab};
pub(crate) use traffic::{Outcome, Request, Resource};

const PING_TIMEOUT: Duration = Duration::from_secs(5);

/// A running browser. Dropping it ends its processes and removes its profile.
pub(crate) struct Browser {
    pub process: Process,
    /// When it was started, or last finished a job.
    pub idle_since: Instant,
    connection: Connection,
    /// For the next job, which so has a tab that no other has had, and need not wait for it.
    spare: Mutex<Option<AbortOnDropHandle<Result<Blank>>>>,
}

impl Browser {
    pub(crate) async fn launch(executable: &Path, no_sandbox: bool) -> Result<Self> {
        let (process, connection) = Process::start(executable, no_sandbox).await?;
        Ok(Self { process, idle_since: Instant::now(), connection, spare: Mutex::default() })
    }

    pub(crate) async fn open_tab(&self, job: &Job) -> Result<Tab> {
        let spare = self.spare.lock().take();
        if let Some(opening) = spare
            && let Ok(Ok(blank)) = opening.await
        {
            return blank.assign(job).await;
        }
        Blank::open(self.connection.clone()).await?.assign(job).await
    }

    /// Begins to open the next job's tab.
    pub(crate) fn prepare(&self) {
        let open = || AbortOnDropHandle::new(tokio::spawn(Blank::open(self.connection.clone())));
        self.spare.lock().get_or_insert_with(open);
    }

    pub(crate) fn is_prepared(&self) -> bool {
        self.spare.lock().as_ref().is_some_and(AbortOnDropHandle::is_finished)
    }

    pub(crate) async fn responds(&self) -> bool {
        matches!(timeout(PING_TIMEOUT, self.connection.ping()).await, Ok(Ok(())))
    }
}
