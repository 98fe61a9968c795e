//! Browsers come and go without loss or leak.

#![allow(clippy::unwrap_used)]

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs};

use agentic_html_browser::{Assets, Page, RenderError, Renderer, Settings, Subject, Viewport};
use async_trait::async_trait;
use bytes::Bytes;
use rustix::process::{Pid, Signal, kill_process};
use tokio::sync::Notify;

use crate::support::*;

const BLUE: &str = "<body style=background:#00f>";

/// Holds the first job that asks for a file in the middle of its render.
#[derive(Default)]
struct Trap {
    sprung: AtomicBool,
    caught: Notify,
}

#[async_trait]
impl Assets for Trap {
    async fn get(&self, _: &str) -> Option<Bytes> {
        if !self.sprung.swap(true, Ordering::Relaxed) {
            self.caught.notify_one();
            std::future::pending::<()>().await;
        }
        None
    }

    fn fingerprint(&self) -> String {
        String::new()
    }
}

fn trapped() -> (Page, Arc<Trap>) {
    let trap = Arc::new(Trap::default());
    (Page { assets: trap.clone(), ..page(&format!("<script src=a.js></script>{BLUE}")) }, trap)
}

fn signal(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process as i32).unwrap(), signal).unwrap();
}

fn command_lines() -> impl Iterator<Item = String> {
    let read = |entry: fs::DirEntry| fs::read_to_string(entry.path().join("cmdline")).ok();
    fs::read_dir("/proc").unwrap().flatten().filter_map(read)
}

fn profile_of(browser: u32) -> PathBuf {
    let line = fs::read_to_string(format!("/proc/{browser}/cmdline")).unwrap();
    line.split(['\0', ' ']).find_map(|word| word.strip_prefix("--user-data-dir=")).unwrap().into()
}

async fn until_gone(profile: PathBuf) {
    let name = profile.to_str().unwrap();
    until("a browser's end", || !profile.exists() && !command_lines().any(|line| line.contains(name))).await;
}

#[tokio::test]
async fn a_browser_is_out_of_other_users_reach_and_in_its_sandbox() {
    let renderer = Renderer::new(settings());
    shoot(&renderer, &page(BLUE)).await;
    let browser = renderer.usage().browsers[0];
    let process = PathBuf::from(format!("/proc/{browser}"));

    let open: Vec<_> =
        fs::read_dir(process.join("fd")).unwrap().flatten().flat_map(|fd| fs::read_link(fd.path())).collect();
    assert!(!open.is_empty());
    for table in ["net/tcp", "net/tcp6"] {
        const LISTENING: &str = "0A";
        // A kernel without IPv6 has only the first.
        for socket in fs::read_to_string(process.join(table)).unwrap_or_default().lines().skip(1) {
            let columns: Vec<_> = socket.split_whitespace().collect();
            let is_the_browsers = open.contains(&format!("socket:[{}]", columns[9]).into());
            assert!(!(is_the_browsers && columns[3] == LISTENING), "it listens on {}", columns[1]);
        }
    }
    assert_eq!(fs::metadata(profile_of(browser)).unwrap().mode() & 0o077, 0);
    assert!(!fs::read_to_string(process.join("cmdline")).unwrap().contains("--no-sandbox"));
    assert!(!fs::read_to_string(process.join("status")).unwrap().contains("\nUid:\t0\t"));
}

#[tokio::test]
async fn a_job_outlives_a_browser_that_is_killed_or_hangs() {
    for (harm, seconds) in [(Signal::KILL, 120), (Signal::STOP, 12)] {
        let renderer = Renderer::new(Settings { job_timeout: Duration::from_secs(seconds), ..settings() });
        let (page, trap) = trapped();
        let strike = async {
            trap.caught.notified().await;
            let browser = renderer.usage().browsers[0];
            let profile = profile_of(browser);
            signal(browser, harm);
            profile
        };
        let (image, profile) = tokio::join!(shoot(&renderer, &page), strike);
        assert_eq!(pixel(&image, 9, 9), [0, 0, 255]);
        assert_eq!(renderer.usage().launches, 2);
        until_gone(profile).await;
    }
}

#[tokio::test]
async fn a_page_that_had_no_processor_time_is_not_blamed_for_a_script() {
    let seconds = Duration::from_secs;
    let renderer =
        Renderer::new(Settings { job_timeout: seconds(3), call_timeout: seconds(5), ..settings() });
    // Whether this machine is idle or overloaded decides only which of the two it is.
    match renderer.screenshot(TENANT, &trapped().0, Viewport::PHONE, Subject::Page).await {
        Err(RenderError::Page(why)) => assert!(why.contains("waiting for a file"), "{why}"),
        other => assert_eq!(other, Err(RenderError::Busy)),
    }
}

#[tokio::test]
async fn browsers_are_replaced_when_dead_old_or_large() {
    for (settings, kill, launches) in [
        (settings(), false, 1),
        (settings(), true, 2),
        (Settings { max_jobs: 1, ..settings() }, false, 2),
        (Settings { max_memory: 1 << 20, ..settings() }, false, 2),
    ] {
        let renderer = Renderer::new(settings);
        assert_eq!(renderer.usage().launches, 0);
        shoot(&renderer, &uncached(BLUE, 0)).await;
        if kill {
            signal(renderer.usage().browsers[0], Signal::KILL);
        }
        shoot(&renderer, &uncached(BLUE, 1)).await;
        assert_eq!((renderer.usage().launches, renderer.usage().browsers.len()), (launches, 1));
    }
}

#[tokio::test]
async fn an_idle_browser_is_stopped() {
    let renderer = Renderer::new(Settings { idle_timeout: Duration::from_millis(400), ..settings() });
    shoot(&renderer, &page(BLUE)).await;
    until_gone(profile_of(renderer.usage().browsers[0])).await;
    assert!(renderer.usage().browsers.is_empty());
}

#[tokio::test]
async fn a_tab_that_was_opened_ahead_is_like_a_new_one() {
    let renderer = Renderer::new(Settings { workers: 1, ..settings() });
    let telling = "<pre></pre><script>
        document.querySelector('pre').append([
            history.length, document.referrer, name, localStorage.length, sessionStorage.length, document.cookie,
            innerWidth, innerHeight, outerWidth, outerHeight, screen.width, document.hasFocus(),
            document.visibilityState, Date.now(), performance.now(), Math.random(),
        ].join('\\n'));
        localStorage.seen = sessionStorage.seen = document.cookie = name = 'seen=1';
    </script>";
    let in_a_new_tab = shoot(&renderer, &uncached(telling, 0)).await;
    for (serial, viewport) in [(1, Viewport::PHONE), (2, Viewport::DESKTOP)] {
        renderer.screenshot("another", &uncached(telling, serial), viewport, Subject::Page).await.unwrap();
        until("a blank tab", || renderer.usage().prepared == 1).await;
        assert!(shoot(&renderer, &uncached(telling, serial)).await == in_a_new_tab, "after {viewport}");
    }
    assert_eq!(renderer.usage().launches, 1);
}

#[tokio::test]
async fn an_old_render_is_dropped() {
    let renderer = Renderer::new(Settings { cache_age: Duration::from_millis(40), ..settings() });
    shoot(&renderer, &page(BLUE)).await;
    tokio::time::sleep(Duration::from_millis(200)).await;
    shoot(&renderer, &page(BLUE)).await;
    assert_eq!(renderer.usage().jobs, 2);
}

#[tokio::test]
async fn a_full_queue_refuses_at_once() {
    let renderer = Renderer::new(Settings { workers: 1, queue: 0, ..settings() });
    let (held, trap) = trapped();
    let second = async {
        trap.caught.notified().await;
        renderer.screenshot(TENANT, &page(BLUE), Viewport::PHONE, Subject::Page).await
    };
    tokio::select! {
        _ = shoot(&renderer, &held) => panic!("the first job is held"),
        refused = second => assert_eq!(refused, Err(RenderError::Busy)),
    }
}

#[tokio::test]
async fn processes_and_memory_stay_flat() {
    const WARM_UP: usize = 4;
    // One browser does it all, so that recycling cannot hide a leak.
    let renderer = Renderer::new(Settings { max_jobs: usize::MAX, max_memory: u64::MAX, ..settings() });
    let heavy = "<h1>Tea</h1><script>kept = new Uint8Array(50e6).fill(1)</script>";
    let run = async |jobs: std::ops::Range<usize>| {
        for job in jobs {
            shoot(&renderer, &uncached(heavy, job)).await;
        }
    };
    run(0..WARM_UP).await;
    // Taken while the last page may still be closing, so it can only be too high by that one page.
    until("a blank tab", || renderer.usage().prepared == 1).await;
    tokio::time::sleep(Duration::from_millis(500)).await;
    let (processes, memory) = renderer.usage().footprint();
    run(WARM_UP..WARM_UP + count(12, 200)).await;
    let is_flat = |(now, bytes)| now <= processes && bytes < memory + memory / 5;
    let awaited = format!(
        "the footprint's return to {:?} from {:?}",
        (processes, memory),
        renderer.usage().footprint()
    );
    until(&awaited, || is_flat(renderer.usage().footprint())).await;
    eprintln!("processes and bytes: {:?}, then {:?}", (processes, memory), renderer.usage().footprint());
    assert!(processes > 1);
    assert_eq!(renderer.usage().launches, 1);
}

/// Runs itself a second time, as the server that is killed.
#[tokio::test]
async fn nothing_outlives_a_killed_server() {
    const REPORT: &str = "AGENTIC_HTML_TEST_REPORT";
    if let Some(report) = env::var_os(REPORT) {
        let renderer = Renderer::new(settings());
        shoot(&renderer, &page(BLUE)).await;
        fs::write(report, renderer.usage().browsers[0].to_string()).unwrap();
        return std::future::pending().await;
    }
    let report = tempfile::NamedTempFile::new().unwrap();
    let mut server = Command::new(env::current_exe().unwrap());
    server.args(["--exact", "pool::nothing_outlives_a_killed_server"]).env(REPORT, report.path());
    let mut server = server.stdout(Stdio::null()).spawn().unwrap();
    let browser = || fs::read_to_string(report.path()).unwrap().parse().ok();
    until("the browser's start", || browser().is_some()).await;
    let profile = profile_of(browser().unwrap());
    assert!(profile.exists());

    server.kill().unwrap();
    server.wait().unwrap();
    until_gone(profile).await;
}
