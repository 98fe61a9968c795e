//! Runs against the Chromium on this machine, and only on loopback.

mod batches;
mod broken;
mod faithful;
mod linked;
mod network;
mod pictures;
#[cfg(target_os = "linux")]
mod pool;
mod renders;
mod rules;
mod sheets;
mod styles;
mod support;
mod verdicts;
mod want;
