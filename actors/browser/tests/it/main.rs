//! Runs against the Chromium on this machine, and only on loopback.

mod network;
mod pictures;
#[cfg(target_os = "linux")]
mod pool;
mod renders;
mod support;
mod verdicts;
