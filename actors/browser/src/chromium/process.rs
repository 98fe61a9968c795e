//! A browser's processes and its profile, none of which may outlive us.

use std::collections::HashSet;
use std::iter::successors;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tempfile::TempDir;
use tokio::io::{self, AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};
use tokio::time::timeout;

use super::connection::Connection;
use super::pipe::{self, Pipe};
use crate::error::{RenderError, Result};
use crate::user::User;

const START_TIMEOUT: Duration = Duration::from_secs(30);

const FLAGS: &[&str] = &[
    "--headless",
    "--no-startup-window",
    // Started by an administrator on Windows, it would start itself again, without our pipe.
    "--do-not-de-elevate",
    // Nothing leaves but through a job's proxy.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // The same page gives the same pixels.
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--force-color-profile=srgb",
    "--hide-scrollbars",
    // The whole page is painted, so that a picture of it needs no larger window.
    "--blink-settings=imageAnimationPolicy=2,mainFrameClipsContent=false",
    // No work but ours, and no slowing of ours.
    "--no-first-run",
    "--mute-audio",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--password-store=basic",
    "--use-mock-keychain",
    // After three minutes Chromium would start a process to size up its own language model. It can only be put off.
    "--enable-features=LogOnDeviceMetricsOnStartup:on_device_startup_metric_delay/1000h",
    // The address bar's pop-ups are web pages, loaded for every window: more than half of a small job's cost.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,\
     InitialWebUI,WebUIReloadButton,BackForwardCache,HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,Translate,\
     SpareRendererForSitePerProcess",
];

pub(crate) struct Process {
    // In the order in which they must end.
    #[cfg(unix)]
    watchdog: Child,
    browser: Child,
    _profile: TempDir,
}

impl Process {
    /// Returns once it answers.
    pub(super) async fn start(executable: &Path, no_sandbox: bool) -> Result<(Self, Connection)> {
        let user = if no_sandbox { User::Ours } else { User::for_sandbox() };
        let failed = |why: String| {
            let failure = format!("{} did not start: {why}", executable.display());
            match user {
                _ if blames_sandbox(&why) => RenderError::NoSandbox,
                User::Unprivileged => RenderError::AsRoot(failure),
                User::Ours => RenderError::NoBrowser(failure),
            }
        };
        let (mut process, pipe) =
            Self::spawn(executable, user, no_sandbox).map_err(|error| failed(error.to_string()))?;
        let connection = Connection::open(pipe);
        let mut log = BufReader::new(process.browser.stderr.take().expect("stderr is piped"));
        let answered = async {
            tokio::select! {
                Ok(()) = connection.ping() => Ok(()),
                // A launcher script may have sent the log elsewhere.
                why = last_words(&mut log) => connection.ping().await.map_err(|_| failed(why)),
            }
        };
        timeout(START_TIMEOUT, answered)
            .await
            .map_err(|_| RenderError::browser("it took too long to start"))??;
        // A full pipe would stall the browser.
        tokio::spawn(async move { io::copy(&mut log, &mut io::sink()).await });
        Ok((process, connection))
    }

    fn spawn(executable: &Path, user: User, no_sandbox: bool) -> io::Result<(Self, Pipe)> {
        let mut folder = tempfile::Builder::new();
        #[cfg(unix)]
        folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let profile = folder.prefix("agentic-html-").tempdir()?;
        let (browser, pipe) = pipe::connect(executable, |command| {
            user.apply(command, profile.path())?;
            command.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display()));
            command.args(no_sandbox.then_some("--no-sandbox")).stderr(Stdio::piped()).kill_on_drop(true);
            if cfg!(target_os = "linux") {
                // Sockets, shared memory and crash reports go with the profile.
                command.env("TMPDIR", profile.path()).env("BREAKPAD_DUMP_LOCATION", profile.path());
            }
            #[cfg(unix)]
            command.process_group(0);
            spawn_behind_us(command)
        })?;
        let process = Self {
            #[cfg(unix)]
            watchdog: unix::watch(&browser, profile.path())?,
            browser,
            _profile: profile,
        };
        Ok((process, pipe))
    }

    pub(crate) fn id(&self) -> Option<u32> {
        self.browser.id()
    }

    /// Returns when the processes and the profile are gone.
    pub(crate) async fn stop(mut self) {
        // Waiting closes its input.
        #[cfg(unix)]
        let _ = self.watchdog.wait().await;
        let _ = self.browser.kill().await;
    }

    /// How many processes these browsers have, and the sum of their resident bytes.
    pub(crate) fn measure(browsers: &[u32]) -> (usize, u64) {
        let Ok(mut system) = System::new() else { return (0, 0) };
        let wanted = ProcessRefreshKind::nothing().with_memory().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let browsers: HashSet<_> = browsers.iter().copied().map(Pid::from_u32).collect();
        let lineage = |id: Pid| successors(Some(id), |&id| system.process(id)?.parent()).take(8);
        let ours =
            system.processes().values().filter(|found| lineage(found.pid()).any(|id| browsers.contains(&id)));
        ours.fold((0, 0), |(count, bytes), process| (count + 1, bytes + process.memory()))
    }
}

/// A render keeps every core busy, and calls must not queue behind it. A child has its thread's priority, which
/// cannot be raised again, so it is started from a thread of its own.
#[cfg(target_os = "linux")]
fn spawn_behind_us(browser: &mut Command) -> io::Result<Child> {
    use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};

    let runtime = tokio::runtime::Handle::current();
    let spawn = || {
        let _ = rustix::process::nice(5);
        // With this right, which root has, Chromium puts itself ahead of everything.
        let _ = remove_capability_from_bounding_set(CapabilitySet::SYS_NICE);
        let _within = runtime.enter();
        browser.spawn()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, spawn)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

#[cfg(not(target_os = "linux"))]
fn spawn_behind_us(browser: &mut Command) -> io::Result<Child> {
    browser.spawn()
}

fn blames_sandbox(line: &str) -> bool {
    ["No usable sandbox", "Failed to move to new namespace", "SUID sandbox helper"]
        .iter()
        .any(|sign| line.contains(sign))
}

/// At the end of the log: its line that blames the sandbox, or else its last.
async fn last_words(log: &mut BufReader<ChildStderr>) -> String {
    let mut lines = log.split(b'\n');
    let mut last = "it exited at once".to_owned();
    while let Ok(Some(line)) = lines.next_segment().await {
        if !blames_sandbox(&last) {
            last = String::from_utf8_lossy(&line).trim_end().to_owned();
        }
    }
    last
}

#[cfg(unix)]
mod unix {
    use super::*;

    /// Waits for the end of its input, which comes however we die. A process that is being killed can
    /// still add a file, so the removal may need a second try.
    const WATCHDOG: &str = r#"trap '' HUP INT TERM; read -r _; kill -s KILL -- "-$1"
        rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }"#;

    pub(super) fn watch(browser: &Child, profile: &Path) -> io::Result<Child> {
        let group = browser.id().ok_or(io::ErrorKind::NotFound)?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WATCHDOG, "agentic-html-watchdog", &group.to_string()]).arg(profile);
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    }
}
