//! Shares the machine's cores among work that is too long for an async thread.

use std::{
    num::NonZero,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::Duration,
};

use tokio::{
    runtime::{Handle, RuntimeFlavor},
    sync::{OwnedSemaphorePermit, Semaphore},
    task::block_in_place,
};

use crate::{Error, Result};

const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Work on more than this takes long enough for other callers to feel it.
const BULK_BYTES: usize = 2 << 20;
/// A pass over this much is over about as soon as another thread could be woken.
pub(crate) const SLIGHT_BYTES: usize = 128 << 10;

pub struct Cores {
    ordinary: Arc<Semaphore>,
    bulk: Arc<Semaphore>,
}

impl Default for Cores {
    fn default() -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        // Two jobs a core, so that one slow job does not hold up the quick ones.
        Self {
            ordinary: Arc::new(Semaphore::new(2 * cores)),
            bulk: Arc::new(Semaphore::new(cores.div_ceil(2))),
        }
    }
}

impl Cores {
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.run_over(0, work).await
    }

    /// For work that grows with its input. On many bytes it has a queue of its own, half of the cores, and a low priority.
    pub async fn run_over<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let is_bulk = bytes > BULK_BYTES;
        let core = take(if is_bulk { &self.bulk } else { &self.ordinary }).await?;
        blocking(move || {
            let _core = core;
            if is_bulk { in_the_background(work) } else { work() }
        })
        .await
    }

    /// [`Self::run_over`] for a caller whose task has nothing else to do meanwhile. See [`in_place`].
    pub async fn run_in_place<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        if bytes > BULK_BYTES {
            return self.run_over(bytes, work).await;
        }
        let _core = take(&self.ordinary).await?;
        in_place(work).await
    }

    /// For work that is no more than one pass over `bytes`, whatever a caller has sent. A short one runs inline.
    pub async fn run_pass<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        if bytes <= SLIGHT_BYTES { Ok(work()) } else { self.run_in_place(0, work).await }
    }
}

/// [`blocking`] on the caller's own thread, whose other tasks move to another. To wake one thread for the work and
/// one for its result takes longer than a small job does. But futures that are joined with this one stand still.
pub(crate) async fn in_place<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    if Handle::current().runtime_flavor() != RuntimeFlavor::MultiThread {
        return blocking(work).await;
    }
    block_in_place(|| catch_unwind(AssertUnwindSafe(work))).map_err(|_| {
        tracing::error!("blocking work panicked");
        Error::Crashed
    })
}

/// Runs work that waits on the disk.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| {
        tracing::error!(%error, "blocking work failed");
        Error::Crashed
    })
}

async fn take(cores: &Arc<Semaphore>) -> Result<OwnedSemaphorePermit> {
    tokio::time::timeout(LONGEST_WAIT, cores.clone().acquire_owned())
        .await
        .ok()
        .and_then(Result::ok)
        .ok_or(Error::Busy)
}

/// A priority cannot be raised again, so the work gets a thread of its own. Only on Linux has each thread one.
fn in_the_background<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let lowly = || {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        work()
    };
    thread::scope(|scope| scope.spawn(lowly).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn work_in_place_holds_up_no_other_task_and_its_panic_is_an_error() {
        let on_the_only_worker = tokio::spawn(async {
            let (cores, (sender, receiver)) = (Cores::default(), mpsc::channel());
            tokio::spawn(async move { sender.send("from another task") });
            let heard = cores.run_in_place(0, move || receiver.recv_timeout(LONGEST_WAIT)).await;
            assert_eq!(heard.unwrap(), Ok("from another task"));
            assert!(matches!(
                cores.run_in_place::<()>(0, || panic!("on purpose")).await,
                Err(Error::Crashed)
            ));
        });
        on_the_only_worker.await.unwrap();
    }
}
