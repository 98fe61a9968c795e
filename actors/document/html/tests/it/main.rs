//! The engine through its public interface.

mod anchors;
mod diffs;
mod edits;
mod selectors;
mod soup;
mod stamps;
mod views;
