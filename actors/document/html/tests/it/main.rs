//! The engine through its public interface.
#![cfg(test)] // So that clippy lets the helpers unwrap too.

mod anchors;
mod assets;
mod cases;
mod conformance;
mod diffs;
mod edits;
mod hostile;
mod moves;
mod properties;
mod resuming;
mod selectors;
mod soup;
mod stamps;
mod stylesheets;
mod support;
mod undoing;
mod views;
mod whole;
mod wording;
