//! The library through its public interface, on pages read by our parser.

#![allow(clippy::unwrap_used, reason = "a helper that fails is a test that fails")]

mod acting;
mod bad_input;
mod conformance;
mod corrections;
mod edits;
mod round_trip;
mod support;
