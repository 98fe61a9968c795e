//! A working copy: a site's files on disk, which other programs may change at any moment.
//!
//! It knows no store, session or transport, so a local server and a hosted server's client share it.

mod base;
mod built_site;
mod data_folder;
mod disk;
mod displaced;
mod error;
mod file_id;
mod journal;
mod locate;
pub mod media;
mod merge;
mod methods;
mod mounts;
mod names;
mod poll;
mod portable;
mod private;
mod reach;
mod reconcile;
mod recover;
mod references;
mod scan;
mod sharing;
mod site;
mod snapshot;
mod source_list;
mod sources;
mod swap;
mod walk;
mod watcher;
mod working_copy;
mod writers;

pub use agentic_html_engine::{Document, Limits as PageLimits, ParseError};
/// The words in which a working copy is described, for callers that need nothing else below it.
pub use agentic_html_model as model;

pub use self::{
    base::Base,
    built_site::{BuildCall, BuiltSite},
    data_folder::{
        DATA_FOLDER, DATABASE_FILE, SERVER_LOCK_FILE, data_folder, exposed_folder, folder_in_use,
        protected_folder,
    },
    disk::DiskFile,
    displaced::{Displaced, LateWrite},
    error::FileError,
    file_id::FileId,
    journal::{FileWrite, Leftovers, Outcome, Staged},
    locate::{FileSource, Located, Terms, is_single_page},
    media::FileKind,
    merge::{Overlap, merge},
    names::real_path,
    portable::{folded, is_reserved_on_windows},
    private::has_private_name,
    reconcile::{Conflict, Index, Listed, Listing, Plan, Upload, Upstream},
    references::{MOST_FILES, References, base_url_of, links_in, url_from, urls_in, urls_in_page},
    scan::{Found, Limits, Scan, Scanner, Stamps, pages_under},
    sharing::rename,
    site::{MOUNT, Site, with_index},
    source_list::SourceList,
    sources::{SourceStamps, find_in_sources, is_ignored, read_source, read_sources, sources_but},
    watcher::{Changed, Watcher},
    working_copy::{OnDisk, WorkingCopy},
};

type Result<T, E = FileError> = std::result::Result<T, E>;
