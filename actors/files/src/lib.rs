//! A working copy: a page and its assets on disk, which other programs may change at any moment.
//!
//! It knows no store, session or transport, so a local server and a hosted server's client share it.

mod bundle;
mod disk;
mod error;
mod local_page;
mod locate;
pub mod media;
mod scan;
mod site;
mod swap;
mod watcher;
mod writers;

pub use self::{
    bundle::{Bundle, Upload},
    disk::DiskFile,
    error::FileError,
    local_page::{LocalAssets, LocalPage},
    locate::{FileSource, Located, Terms},
    scan::{Limits, MOST_ASSETS, Scan, Stamps},
    site::{Site, with_index},
    swap::{Swap, Swapped},
    watcher::Watcher,
};

type Result<T, E = FileError> = std::result::Result<T, E>;
