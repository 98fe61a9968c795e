//! What every benchmark is given.

use std::{env, fs, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tempfile::TempDir;

#[derive(Clone)]
pub(crate) struct Rig {
    pub binary: PathBuf,
    other_binary: PathBuf,
    pub out: PathBuf,
    pub soak_minutes: u16,
    is_smoke: bool,
}

impl Rig {
    pub(crate) fn new(
        binary: Option<PathBuf>,
        other_binary: Option<PathBuf>,
        out: PathBuf,
        is_smoke: bool,
        soak_minutes: u16,
    ) -> Result<Self> {
        let find =
            |file: PathBuf| file.canonicalize().with_context(|| format!("there is no {}", file.display()));
        let binary = find(binary.unwrap_or(env::current_exe()?.with_file_name("agentic-html")))?;
        let other_binary = find(other_binary.unwrap_or_else(|| binary.clone()))?;
        fs::create_dir_all(&out)?;
        // Each stream and each call in flight is a socket.
        #[cfg(unix)]
        {
            use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
            let most = getrlimit(Resource::Nofile).maximum;
            setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most })?;
        }
        #[expect(deprecated, reason = "reqwest makes no client until TLS has a provider")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Ok(Self { binary, other_binary, out: out.canonicalize()?, soak_minutes, is_smoke })
    }

    pub(crate) fn of_other_release(&self) -> Self {
        Self { binary: self.other_binary.clone(), ..self.clone() }
    }

    pub(crate) fn size<T>(&self, smoke: T, full: T) -> T {
        if self.is_smoke { smoke } else { full }
    }

    pub(crate) fn seconds(&self, full: u64) -> Duration {
        self.size(Duration::from_millis(400), Duration::from_secs(full))
    }

    pub(crate) fn scratch(&self) -> Result<TempDir> {
        Ok(tempfile::tempdir_in(&self.out)?)
    }
}

/// Drawn only at a terminal.
pub(crate) fn progress(what: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:28} {wide_bar} {pos}/{len} {eta}");
    ProgressBar::new(steps as u64)
        .with_style(style.expect("the template is valid"))
        .with_message(what.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
