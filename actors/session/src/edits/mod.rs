//! Edits that answer notes: patches, edits made with other tools, and the undoing of either.

mod add_file;
mod app_verdict;
mod batch;
mod literals;
mod new_words;
mod outside;
mod patch;
mod reach;
mod record;
mod report;
mod resolving;
mod revert;
mod route;
mod undo;
mod wording;

pub(crate) use self::report::log_refusal;
pub use self::{
    batch::Batch,
    patch::{Preview, apply, preview},
    reach::{Reach, reach},
    record::{Recording, record},
    report::{FileDiff, Report},
    revert::revert,
    route::{NotedPatch, Operation},
    wording::{Rewording, fix_wording},
};
