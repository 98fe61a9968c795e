//! The engine through its public interface.
#![cfg(test)] // So that clippy lets the helpers unwrap too.

mod anchors;
mod cases;
mod conformance;
mod diffs;
mod edits;
mod hostile;
mod properties;
mod resuming;
mod selectors;
mod soup;
mod stamps;
mod support;
mod views;
mod whole;
mod wording;
