//! The binary, run as people and agents run it.

#![allow(clippy::unwrap_used, reason = "a helper that fails is a test that fails")]

mod arguments;
mod background;
mod bad_input;
mod copies;
mod crashes;
mod first_minute;
mod git;
mod hosted;
mod housekeeping;
mod manual;
mod mcp;
mod microformats;
mod mounts;
mod output;
mod released;
mod rendering;
mod serve;
mod sketches;
mod support;
mod transports;
