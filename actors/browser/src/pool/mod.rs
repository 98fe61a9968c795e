//! Warm browsers, started when needed and replaced when they fail, age or grow.

mod queue;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use deadpool::managed::{
    self, Manager, Metrics, Object, PoolError, QueueMode, RecycleError, RecycleResult, WeakPool,
};
use parking_lot::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::Settings;
use crate::chromium::{Browser, Job, Process, Stall, Tab, find_chromium};
use crate::error::{RenderError, Result};
pub(crate) use queue::{Queue, Turn};

/// Measuring memory reads the whole process table, so it is not done before every job.
const JOBS_BETWEEN_MEASURES: usize = 10;

/// What the pool is doing, and has done.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Usage {
    /// The process ids of the running browsers.
    pub browsers: Vec<u32>,
    /// How many of them are idle, and have a blank tab ready for their next job.
    pub prepared: usize,
    pub launches: u64,
    pub jobs: u64,
    /// Calls in the queue.
    pub waiting: usize,
}

impl Usage {
    /// How many processes the browsers have, and the sum of their resident bytes. It reads the process table.
    pub fn footprint(&self) -> (usize, u64) {
        Process::measure(&self.browsers)
    }
}

pub(crate) struct Pool {
    pub queue: Arc<Queue>,
    browsers: managed::Pool<Launcher>,
    jobs: AtomicU64,
}

/// A browser on loan. It is stopped on drop unless it was given back, since a job that was cut short may
/// have left it in any state.
pub(crate) struct Lease(Option<Object<Launcher>>);

impl Lease {
    fn browser(&self) -> &Browser {
        self.0.as_ref().expect("only the end of a lease empties it")
    }

    pub(crate) fn give_back(mut self) {
        if let Some(mut browser) = self.0.take() {
            browser.idle_since = Instant::now();
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.take().map(Object::take);
    }
}

impl Pool {
    pub(crate) fn new(settings: Arc<Settings>) -> Self {
        let (workers, queue) = (settings.workers.max(1), settings.queue);
        let launcher = Launcher { settings, running: Mutex::default(), launches: AtomicU64::new(0) };
        // Last in, first out lets the browsers that a burst needed go idle.
        let browsers = managed::Pool::builder(launcher).max_size(workers).queue_mode(QueueMode::Lifo).build();
        let browsers = browsers.expect("only timeouts need a runtime, and none is set");
        tokio::spawn(stop_idle(browsers.weak()));
        Self { queue: Queue::new(workers, queue), browsers, jobs: AtomicU64::new(0) }
    }

    /// Does `work` in a fresh tab. If the browser fails, does it once more in another.
    pub(crate) async fn run<T, F>(&self, job: &Job, work: impl Fn(Tab) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let attempt = || async {
            let (outcome, lease) = self.attempt(job, &work).await?;
            lease.give_back();
            Ok(outcome)
        };
        match attempt().await {
            Err(RenderError::Browser(cause)) => {
                tracing::warn!(cause, "replacing a browser that failed");
                attempt().await
            }
            outcome => outcome,
        }
    }

    /// Does `work` in a fresh tab, and keeps the browser for whatever it returns.
    pub(crate) async fn attempt<T, F>(&self, job: &Job, work: impl FnOnce(Tab) -> F) -> Result<(T, Lease)>
    where
        F: Future<Output = Result<T>>,
    {
        // Both futures are boxed: they are large, and a verification joins four of them on one stack.
        let lease = Lease(Some(Box::pin(self.browsers.get()).await.map_err(|error| match error {
            PoolError::Backend(error) => error,
            _ => RenderError::Busy,
        })?));
        self.jobs.fetch_add(1, Ordering::Relaxed);
        let work = Box::pin(async { work(lease.browser().open_tab(job).await?).await });
        let outcome = tokio::select! {
            outcome = work => outcome,
            why = overdue(lease.browser(), &self.browsers.manager().settings) => Err(why),
        };
        Ok((outcome?, lease))
    }

    /// Has each idle browser open a tab for its next job. It is for the end of a call, whose renders it would slow.
    pub(crate) fn prepare(&self) {
        self.each_idle(Browser::prepare);
    }

    fn each_idle(&self, mut visit: impl FnMut(&Browser)) {
        self.browsers.retain(|browser, _| {
            visit(browser);
            true
        });
    }

    pub(crate) fn usage(&self) -> Usage {
        let (launcher, mut prepared) = (self.browsers.manager(), 0);
        self.each_idle(|browser| prepared += usize::from(browser.is_prepared()));
        Usage {
            prepared,
            browsers: launcher.running.lock().iter().copied().collect(),
            launches: launcher.launches.load(Ordering::Relaxed),
            jobs: self.jobs.load(Ordering::Relaxed),
            waiting: self.queue.waiting(),
        }
    }

    /// Stops the idle browsers now, and the others as their jobs end.
    pub(crate) async fn close(&self) {
        let idle = self.browsers.retain(|_, _| false).removed;
        self.browsers.close();
        for browser in idle {
            browser.process.stop().await;
        }
    }
}

/// Returns when a job has had its time. One that waits for a processor gets longer, up to the time of a call.
async fn overdue(browser: &Browser, settings: &Settings) -> RenderError {
    let (began, limit, id) = (Instant::now(), settings.job_timeout, browser.process.id().unwrap_or_default());
    sleep(limit).await;
    let why = loop {
        if !browser.responds().await {
            return RenderError::browser("it stopped answering");
        }
        match spawn_blocking(move || Stall::of(id, limit)).await {
            Ok(Stall::Computing) => break "a script in it may never end",
            Ok(Stall::Waiting) => break "it may be waiting for a file that never comes",
            Ok(Stall::Starved) if began.elapsed() < settings.call_timeout => sleep(limit / 4).await,
            _ => return RenderError::Busy,
        }
    };
    RenderError::Page(format!("the page did not finish rendering in {} s; {why}", limit.as_secs()))
}

async fn stop_idle(pool: WeakPool<Launcher>) {
    while let Some(browsers) = pool.upgrade() {
        let settings = browsers.manager().settings.clone();
        browsers.retain(|browser, _| browser.idle_since.elapsed() < settings.idle_timeout);
        drop(browsers);
        sleep(settings.idle_timeout / 4).await;
    }
}

struct Launcher {
    settings: Arc<Settings>,
    running: Mutex<BTreeSet<u32>>,
    launches: AtomicU64,
}

impl Manager for Launcher {
    type Type = Browser;
    type Error = RenderError;

    async fn create(&self) -> Result<Browser> {
        let Settings { chromium, no_sandbox, .. } = &*self.settings;
        let launch = async { Browser::launch(&find_chromium(chromium.as_deref())?, *no_sandbox).await };
        let browser = launch.await.map_err(|error| {
            tracing::warn!(%error, "no browser could be started");
            error.without_paths()
        })?;
        self.launches.fetch_add(1, Ordering::Relaxed);
        self.running.lock().extend(browser.process.id());
        Ok(browser)
    }

    async fn recycle(&self, browser: &mut Browser, metrics: &Metrics) -> RecycleResult<RenderError> {
        let jobs = metrics.recycle_count + 1;
        if jobs >= self.settings.max_jobs {
            return Err(RecycleError::message("it has done its share of jobs"));
        }
        if jobs % JOBS_BETWEEN_MEASURES == 1 {
            let id = browser.process.id();
            let (_, bytes) =
                spawn_blocking(move || Process::measure(id.as_slice())).await.unwrap_or_default();
            if bytes > self.settings.max_memory {
                return Err(RecycleError::message("it holds too much memory"));
            }
        }
        if browser.responds().await { Ok(()) } else { Err(RecycleError::message("it does not answer")) }
    }

    fn detach(&self, browser: &mut Browser) {
        self.running.lock().retain(|&id| Some(id) != browser.process.id());
    }
}
