use std::path::PathBuf;
use std::thread::available_parallelism;
use std::time::Duration;

use crate::{AllowList, Viewport};

#[derive(Debug, Clone)]
pub struct Settings {
    /// The browser's executable. Without one it is looked for.
    pub chromium: Option<PathBuf>,
    /// Starts it without its sandbox, and as our own user even if that is root.
    pub no_sandbox: bool,
    /// What pages may load besides their own assets.
    pub allow: AllowList,
    /// Where every verification looks.
    pub viewports: Vec<Viewport>,
    /// Browsers at most. Each does one job at a time.
    pub workers: usize,
    /// Calls that may wait for a worker. One tenant gets at most half of the places.
    pub queue: usize,
    /// A browser that has had no job for this long is stopped.
    pub idle_timeout: Duration,
    /// For one render.
    pub job_timeout: Duration,
    /// For a whole call, with its wait and all its renders.
    pub call_timeout: Duration,
    /// A browser is replaced after this many jobs.
    pub max_jobs: usize,
    /// A browser is replaced when its processes hold this many bytes between jobs.
    pub max_memory: u64,
    /// For the renders that are kept.
    pub cache_bytes: u64,
    /// How long a render is kept.
    pub cache_age: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            chromium: None,
            no_sandbox: false,
            allow: AllowList::static_hosts(),
            viewports: vec![Viewport::DESKTOP, Viewport::PHONE],
            workers: available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4)),
            queue: 32,
            idle_timeout: Duration::from_secs(300),
            job_timeout: Duration::from_secs(20),
            // MCP clients give up after about a minute.
            call_timeout: Duration::from_secs(50),
            max_jobs: 200,
            max_memory: 2 << 30,
            cache_bytes: 256 << 20,
            cache_age: Duration::from_secs(300),
        }
    }
}
