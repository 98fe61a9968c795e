//! File locks, which the system frees when their holder dies.

use std::{
    fs::{File, TryLockError},
    io,
    path::PathBuf,
    time::Duration,
};

use tokio::time::{Instant, sleep};

use crate::{failure::Failure, platform};

pub(crate) const POLL: Duration = Duration::from_millis(10);
/// Longer than a server takes to drain, or to open its database.
pub(crate) const LOCK_TIMEOUT: Duration = Duration::from_secs(45);

/// A lock file, held until dropped.
#[derive(Debug)]
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    pub(crate) async fn acquire(path: PathBuf, obstacle: &str) -> Result<Self, Failure> {
        let failed = |error: io::Error| Failure::io(&format!("lock {}", path.display()), &error);
        // Windows cannot lock a file that is open only for appending.
        let file =
            platform::private_file().create(true).read(true).append(true).open(&path).map_err(failed)?;
        let deadline = Instant::now() + LOCK_TIMEOUT;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { file, path }),
                Err(TryLockError::Error(error)) => return Err(failed(error)),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => sleep(POLL).await,
                Err(TryLockError::WouldBlock) => {
                    let path = path.display();
                    return Err(Failure::unavailable(format!(
                        "{obstacle}. End the process that holds {path}."
                    )));
                }
            }
        }
    }

    /// The file was deleted, so the lock keeps no one out any more.
    pub fn is_lost(&self) -> bool {
        matches!(platform::is_at(&self.file, &self.path), Ok(false))
    }
}
