//! The engine through its public interface.

mod anchors;
mod cases;
mod conformance;
mod diffs;
mod edits;
mod hostile;
mod properties;
mod selectors;
mod soup;
mod stamps;
mod support;
mod views;
mod whole;
