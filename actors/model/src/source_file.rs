use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{DevServer, Hash, Unknown};

/// The local page that a session opened at, and how the session stands to the files around it.
///
/// Paths inside the project are relative to it, so that a project that is moved or copied follows its own files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: String,
    /// Where root-relative URLs resolve from.
    pub root: Option<String>,
    /// No caller gave `root`: it is the folder that was opened, or a single-page app's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub root_is_inferred: bool,
    /// The folder whose pages the session holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// The running app whose source the session holds. Then `path` only names the session, and is no file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dev_server: Option<DevServer>,
    /// The URL path that the page's `<base href>` expects its site under, such as `shop/`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    pub watch: bool,
    pub write_back: bool,
    /// What the page held when it was last read or written.
    pub disk_hash: Hash,
    /// The head is committed, but may not have reached the files.
    pub pending_write: bool,
    /// The other files in which the head is ahead of the disk, with what each holds there, if it exists.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unwritten: BTreeMap<String, Option<Hash>>,
    /// The files from which a build has taken a patch.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub generated: BTreeSet<String>,
    /// When each large file was last changed, so that a restart need not read it, and its digest then.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub large_files: BTreeMap<String, (Timestamp, Hash)>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl SourceFile {
    /// One that is watched and written to.
    pub fn new(path: String, disk_hash: Hash) -> Self {
        Self {
            path,
            root: None,
            root_is_inferred: false,
            folder: None,
            dev_server: None,
            base_url: None,
            watch: true,
            write_back: true,
            disk_hash,
            pending_write: false,
            unwritten: BTreeMap::new(),
            generated: BTreeSet::new(),
            large_files: BTreeMap::new(),
            unknown: Unknown::default(),
        }
    }
}
