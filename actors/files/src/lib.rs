//! A working copy: a page and its assets on disk, which other programs may change at any moment.
//!
//! It knows no store, session or transport, so a local server and a hosted server's client share it.

mod base;
mod bundle;
mod disk;
mod displaced;
mod error;
mod file_id;
mod journal;
mod locate;
pub mod media;
mod merge;
mod reach;
mod reconcile;
mod recover;
mod references;
mod scan;
mod site;
mod snapshot;
mod swap;
mod watcher;
mod working_copy;
mod writers;

pub use self::{
    base::Base,
    bundle::{Bundle, Upload},
    disk::DiskFile,
    displaced::{Displaced, LateWrite},
    error::FileError,
    file_id::FileId,
    journal::{FileWrite, Outcome, Staged},
    locate::{FileSource, Located, Terms},
    merge::{Overlap, merge},
    reconcile::{Conflict, Listed, Listing, Plan, Upstream},
    references::{MOST_ASSETS, Reference, References},
    scan::{Limits, Scan, Stamps},
    site::{Site, with_index},
    watcher::Watcher,
    working_copy::{OnDisk, WorkingCopy},
};

type Result<T, E = FileError> = std::result::Result<T, E>;
