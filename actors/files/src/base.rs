//! What a working copy and a session on another machine last had in common.

use std::collections::{BTreeMap, VecDeque};

use agentic_html_model::{Hash, SourceFile};
use serde::{Deserialize, Serialize};

use crate::FileId;

const MOST_REMEMBERED: usize = 1024;

/// The base of a three-way merge, by [digest](FileId::digest).
///
/// Other releases read this, so a field may be added but never removed.
#[derive(Serialize, Deserialize)]
pub struct Base {
    /// Its `disk_hash` is the page's digest.
    pub file: SourceFile,
    pub(crate) assets: BTreeMap<String, Hash>,
    /// What the assets held before, oldest first. Each is in some version.
    #[serde(default)]
    earlier: VecDeque<Hash>,
}

impl Base {
    pub fn new(file: SourceFile) -> Self {
        Self { file, assets: BTreeMap::new(), earlier: VecDeque::new() }
    }

    pub fn get(&self, file: &FileId) -> Option<Hash> {
        match file {
            FileId::Entry => Some(self.file.disk_hash),
            FileId::Held(path) => self.assets.get(path).copied(),
            FileId::Source(_) => None,
        }
    }

    pub fn set(&mut self, file: &FileId, digest: Hash) {
        match file {
            FileId::Entry => self.file.disk_hash = digest,
            FileId::Held(path) if self.get(file) != Some(digest) => {
                self.forget(path);
                self.assets.insert(path.clone(), digest);
            }
            FileId::Held(_) | FileId::Source(_) => {}
        }
    }

    pub fn digests(&self) -> impl Iterator<Item = Hash> {
        self.assets.values().copied().chain([self.file.disk_hash])
    }

    pub(crate) fn forget(&mut self, path: &str) {
        self.earlier.extend(self.assets.remove(path).map(|digest| at(path, digest)));
        self.earlier.drain(..self.earlier.len().saturating_sub(MOST_REMEMBERED));
    }

    pub(crate) fn has_ever_had(&self, path: &str, digest: Hash) -> bool {
        self.assets.get(path) == Some(&digest) || self.earlier.contains(&at(path, digest))
    }
}

/// Bytes that were harmless as a stylesheet may not be as a script.
fn at(path: &str, digest: Hash) -> Hash {
    Hash::of_parts(&[path.as_bytes(), digest.to_string().as_bytes()])
}
