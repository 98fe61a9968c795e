//! What is kept of a project's sources for one session: a list, and the copies that it names by hash.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::PathBuf,
};

use agentic_html_files::model::{Hash, Id, VersionNo};
use serde::{Deserialize, Serialize};

use crate::{failure::Failure, files};

/// Past these, the oldest are forgotten.
const MOST_BASELINES: usize = 16;
const MOST_RECORDINGS: usize = 200;
const LIST_FILE: &str = "ledger.json";

/// By path.
pub(super) type Files = BTreeMap<String, Hash>;

#[derive(Default, Serialize, Deserialize)]
pub(in crate::remote) struct Ledger {
    #[serde(skip)]
    folder: PathBuf,
    /// Oldest first, as are the recordings.
    pub(super) baselines: Vec<Baseline>,
    pub(super) recordings: Vec<Recording>,
    /// The head up to which undos have been carried out.
    pub(super) followed_to: String,
}

/// The sources from which an edit for these notes counts.
#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    pub(super) notes: Vec<String>,
    pub(super) files: Files,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Recording {
    pub(super) version: Id<VersionNo>,
    pub(super) notes: Vec<String>,
    pub(super) changes: BTreeMap<String, Change>,
    /// It was undone, and a later edit keeps it in the files.
    pub(super) is_stuck: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Change {
    pub(super) before: Hash,
    /// `None` if the edit deleted the file.
    pub(super) after: Option<Hash>,
}

impl Ledger {
    pub(in crate::remote) fn load(folder: PathBuf) -> Self {
        let json = fs::read(folder.join(LIST_FILE)).unwrap_or_default();
        Self { folder, ..serde_json::from_slice(&json).unwrap_or_default() }
    }

    /// Drops the copies that nothing names any more.
    pub(super) fn save(mut self) -> Result<(), Failure> {
        self.baselines.drain(..self.baselines.len().saturating_sub(MOST_BASELINES));
        self.recordings.drain(..self.recordings.len().saturating_sub(MOST_RECORDINGS));
        let json = serde_json::to_vec(&self).expect("a ledger has only string keys");
        files::write_in_new_folders(&self.folder.join(LIST_FILE), &json)?;

        let changes = self.recordings.iter().flat_map(|recording| recording.changes.values());
        let recorded = changes.flat_map(|change| change.after.into_iter().chain([change.before]));
        let listed = self.baselines.iter().flat_map(|baseline| baseline.files.values().copied());
        let in_use: HashSet<_> = recorded.chain(listed).map(|hash| self.place_of(hash)).collect();
        let kept = fs::read_dir(self.copies()).into_iter().flatten().flatten().map(|entry| entry.path());
        kept.filter(|path| !in_use.contains(path)).for_each(|path| drop(fs::remove_file(path)));
        Ok(())
    }

    fn copies(&self) -> PathBuf {
        self.folder.join("copies")
    }

    fn place_of(&self, hash: Hash) -> PathBuf {
        self.copies().join(hash.to_string())
    }

    /// There may be thousands, so they are not synced. Each is checked when it is read.
    pub(super) fn keep_copy(&self, bytes: &[u8]) -> Result<Hash, Failure> {
        let hash = Hash::of(bytes);
        let place = self.place_of(hash);
        if !place.metadata().is_ok_and(|kept| kept.len() == bytes.len() as u64) {
            let written = fs::create_dir_all(self.copies()).and_then(|()| fs::write(&place, bytes));
            written.map_err(|error| Failure::io(&format!("write {}", place.display()), &error))?;
        }
        Ok(hash)
    }

    pub(super) fn copy(&self, hash: Hash) -> Option<Vec<u8>> {
        fs::read(self.place_of(hash)).ok().filter(|bytes| Hash::of(bytes) == hash)
    }
}
