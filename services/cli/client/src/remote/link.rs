//! What is known of a file that has a session on a hosted server.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use agentic_html_files::Base;
use agentic_html_files::model::Hash;
use serde::{Deserialize, Serialize};

/// A file this fresh could change again without its time of change moving.
const TOO_FRESH_TO_TRUST: Duration = Duration::from_secs(2);

/// Other releases read this, so a field may be added but never removed.
#[derive(Serialize, Deserialize)]
pub(super) struct Link {
    #[serde(flatten)]
    pub(super) base: Base,
    /// The last head that the files were brought level with. It holds the bytes of the base.
    pub(super) version_id: String,
    /// `None` unless the other files were level too.
    pub(super) scan: Option<Scanned>,
    /// For each version to which only joined pages were added, the version that this made.
    #[serde(default)]
    pub(super) successors: BTreeMap<String, String>,
}

impl Link {
    /// A local session takes in a page without a new version, so its callers go on with the id that they hold.
    pub(super) fn with_joined_pages<'a>(&'a self, version: &'a str) -> &'a str {
        let chain =
            std::iter::successors(Some(version), |version| self.successors.get(*version).map(String::as_str));
        chain.take(self.successors.len() + 1).last().unwrap_or(version)
    }
}

/// Spares asking the server for its files before every call.
#[derive(Serialize, Deserialize)]
pub(super) struct Scanned {
    files: Vec<PathBuf>,
    stamp: Hash,
}

impl Scanned {
    /// `None` if one of them may have changed since they were read, from `read_at` on.
    pub(super) fn of(
        page: &Path,
        files: impl IntoIterator<Item = PathBuf>,
        read_at: SystemTime,
    ) -> Option<Self> {
        let files: Vec<_> = files.into_iter().filter(|file| file.to_str().is_some()).collect();
        let stamp = stamp(page, &files);
        let mut changes = files.iter().filter_map(|file| file.metadata().ok()?.modified().ok());
        let is_settled =
            changes.all(|changed| read_at.duration_since(changed).is_ok_and(|age| age > TOO_FRESH_TO_TRUST));
        is_settled.then_some(Self { files, stamp })
    }

    pub(super) fn still_holds(&self, page: &Path) -> bool {
        stamp(page, &self.files) == self.stamp
    }
}

/// It covers where the page is, because in a copy of the project `files` are still the original's.
fn stamp(page: &Path, files: &[PathBuf]) -> Hash {
    let seen =
        files.iter().map(|file| file.metadata().ok().map(|found| (found.len(), found.modified().ok())));
    Hash::of(format!("{} {:?}", page.display(), seen.collect::<Vec<_>>()).as_bytes())
}
