//! The words that the other crates share: ids, records, events and verdicts.
//!
//! A record is stored as JSON in the shape that it has here, for as long as users keep their data. Add a
//! field with `#[serde(default)]`, and rename or remove one only in a migration.

mod access;
mod account;
mod address;
mod app;
mod edits;
mod event;
mod file_map;
mod geometry;
mod hash;
mod ids;
mod need;
mod note;
mod notification;
mod placement;
mod run;
mod session;
mod sketch;
mod source_file;
mod unknown;
mod verification;
mod version;
mod who;

pub use jiff::{SignedDuration, Timestamp};

pub use self::{
    access::*, account::*, address::*, app::*, edits::*, event::*, file_map::*, geometry::*, hash::*, ids::*,
    need::*, note::*, notification::*, placement::*, run::*, session::*, sketch::*, source_file::*,
    unknown::*, verification::*, version::*, who::*,
};
