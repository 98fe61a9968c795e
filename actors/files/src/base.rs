//! What a working copy and a session on another machine last had in common.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    path::Path,
};

use agentic_html_model::{Hash, SourceFile};
use serde::{Deserialize, Serialize};

use crate::{Displaced, FileId, Site, WorkingCopy, names::has_dot_name};

const MOST_REMEMBERED: usize = 1024;

/// The base of a three-way merge, by [digest](FileId::digest).
///
/// Other releases read this, so a field may be added but never removed.
#[derive(Serialize, Deserialize)]
pub struct Base {
    /// Its `disk_hash` is the page's digest.
    pub file: SourceFile,
    /// The session names files by their paths in the project. Otherwise it names them by URL path, as all
    /// those of the first release do.
    #[serde(default)]
    pub in_project: bool,
    /// The pages that a call has named, and that the session holds for that alone.
    #[serde(default)]
    pub joined: BTreeSet<String>,
    /// Every file but the page that the session opened at.
    pub(crate) assets: BTreeMap<String, Hash>,
    /// Those that were made here for a patch, and have not changed since.
    #[serde(default)]
    pub(crate) added: BTreeSet<String>,
    /// Uploads that the server does not vouch for, but whose bytes this copy has had.
    #[serde(default)]
    pub(crate) own_uploads: BTreeMap<String, Hash>,
    /// Data files here that the session's side referred to first. Writing its page here does not make them ours to send.
    #[serde(default)]
    pub(crate) unoffered: BTreeSet<String>,
    /// What the assets held before, oldest first. Each is in some version.
    #[serde(default)]
    earlier: VecDeque<Hash>,
}

impl Base {
    /// For a new session.
    pub fn new(project: &Path, file: SourceFile) -> Self {
        let site = Site::of(project, &file);
        // An upload's paths can neither lead upwards nor be hidden, and URL paths from a root do neither.
        let in_project = !site.as_uploaded().root.iter().any(|root| has_dot_name(root.as_ref()));
        let (joined, assets, added, own_uploads, unoffered, earlier) = Default::default();
        Self { file, in_project, joined, assets, added, own_uploads, unoffered, earlier }
    }

    pub fn site(&self, project: &Path) -> Site {
        let site = Site::of(project, &self.file);
        if self.in_project { site } else { site.naming_files_by_url() }
    }

    pub fn working_copy(&self, project: &Path, session: impl ToString, displaced: Displaced) -> WorkingCopy {
        let copy = WorkingCopy::new(project, &self.file, session, displaced);
        if self.in_project { copy } else { copy.naming_files_by_url() }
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
        self.added.remove(path);
        self.earlier.extend(self.assets.remove(path).map(|digest| at(path, digest)));
        self.earlier.drain(..self.earlier.len().saturating_sub(MOST_REMEMBERED));
    }

    pub(crate) fn has_ever_had(&self, path: &str, digest: Hash) -> bool {
        [&self.assets, &self.own_uploads].iter().any(|files| files.get(path) == Some(&digest))
            || self.earlier.contains(&at(path, digest))
    }
}

/// Bytes that were harmless as a stylesheet may not be as a script.
fn at(path: &str, digest: Hash) -> Hash {
    Hash::of_parts(&[path.as_bytes(), digest.to_string().as_bytes()])
}
