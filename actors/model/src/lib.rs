//! The records that the store and a working copy share.
//!
//! They are stored as JSON: add fields with defaults, and never rename or remove one.

mod hash;
mod manifest;
mod source_file;

pub use self::{
    hash::Hash,
    manifest::{Asset, Manifest},
    source_file::SourceFile,
};
