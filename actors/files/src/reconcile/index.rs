//! What each file held when it was last read. As with git's index, one that looks the same is not read again.

use std::collections::HashMap;

use agentic_html_model::Hash;
use serde::{Deserialize, Serialize};

use crate::snapshot::{Stamp, TOO_FRESH_TO_TRUST};

/// Losing it costs only time.
#[derive(Default, Serialize, Deserialize)]
pub struct Index(HashMap<String, Entry>);

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// From before the file was read.
    pub(super) stamp: Stamp,
    pub(super) digest: Hash,
    /// The URL paths that it loads.
    pub(super) urls: Vec<String>,
}

impl Index {
    /// The entry of a file that still has this stamp.
    pub(super) fn take(&mut self, path: &str, stamp: Stamp) -> Option<Entry> {
        self.0.remove(path).filter(|entry| entry.stamp == stamp)
    }

    pub(super) fn insert(&mut self, path: String, entry: Entry) {
        self.0.insert(path, entry);
    }
}

/// Any later change to the file will give it another stamp.
pub(super) fn is_settled((_, changed_at): &Stamp) -> bool {
    changed_at.elapsed().is_ok_and(|age| age > TOO_FRESH_TO_TRUST)
}
