//! Document sessions: one actor each, and everything that can be asked of them.
//!
//! Each use case is a function in the module of its subject, and takes a [`Session`]. It has three steps:
//!
//! 1. **Prepare**, on immutable snapshots: read, parse, gate, render, stage.
//! 2. **Decide**, in the actor's mailbox. That is a plain closure, so it cannot wait for anything.
//! 3. **Commit**, which the actor does alike for all: the store, then the files, then the wake-ups.

// What every layer uses.
mod call;
mod cores;
mod error;
mod keyed_lock;
mod limits;
mod metrics;

// A session, from the bottom up: what it knows, what it has stored, its actor, and a caller's handle on it.
mod actor;
mod audience;
mod contents;
mod placements;
mod session;
mod state;
mod wakeups;

// The way to a new version: reading the disk, preparing the version, and getting it into the files.
mod chain;
mod disk;
mod sync;

// The use cases.
pub mod app;
pub mod edits;
pub mod events;
pub mod images;
pub mod notes;
pub mod open;
mod render;
pub mod review;
pub mod runs;
pub mod site;
pub mod sketch;
pub mod verify;
pub mod versions;

// The node.
mod housekeeping;
mod node;

pub use agentic_html_files::{FileError, FileKind, FileSource, Terms, Upload};

pub use self::{
    audience::{Audience, Presence},
    call::{Call, Principal, Standing},
    contents::{CapturedPage, Snapshot},
    cores::Cores,
    error::{Address, Error, FailedPatch, Kind, Limit, Result},
    limits::Limits,
    node::Sessions,
    session::Session,
    state::outbox::Outbox,
    sync::{Made, WriteBack},
    wakeups::Wakeups,
};
