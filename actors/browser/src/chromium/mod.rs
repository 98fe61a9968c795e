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

use tokio::time::timeout;

use crate::error::Result;
use connection::Connection;
pub(crate) use find::find_chromium;
pub(crate) use process::Process;
pub(crate) use stall::Stall;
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
}

impl Browser {
    pub(crate) async fn launch(executable: &Path, no_sandbox: bool) -> Result<Self> {
        let (process, connection) = Process::start(executable, no_sandbox).await?;
        Ok(Self { process, idle_since: Instant::now(), connection })
    }

    pub(crate) async fn responds(&self) -> bool {
        matches!(timeout(PING_TIMEOUT, self.connection.ping()).await, Ok(Ok(())))
    }
}
