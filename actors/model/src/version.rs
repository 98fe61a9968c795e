use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Author, Hash, NoteNo, RunNo, Slots, StoredMap, VersionNo};

/// A version is a map from path to content. Its *entry* is the sketch, or the page that the session opened
/// at. That is kept with the record, so a lone page needs nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub number: VersionNo,
    pub parent: Option<VersionNo>,
    /// How many ancestors it has.
    pub generation: u32,
    /// A side version, which was never the head.
    pub fork: bool,
    pub origin: Origin,
    pub author: Author,
    pub run: Option<RunNo>,
    pub created_at: Timestamp,
    /// Of its entry.
    pub size: u64,
    /// Of its entry.
    pub hash: Hash,
    /// With `changed`, the [`StoredMap`] of its other files.
    #[serde(rename = "assets")]
    pub base: Option<Hash>,
    #[serde(default, skip_serializing_if = "Slots::is_empty")]
    pub changed: Slots,
    /// The note that each patch named, by the index that the edits' splices carry.
    pub notes: BTreeMap<usize, NoteNo>,
    pub metadata: Option<Metadata>,
    /// What to compare it with, if not its parent. The parent may hold a recorded edit already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<VersionNo>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub touched: Option<Touched>,
}

impl Version {
    /// With these bytes as its entry, no other file, and the version before it as its parent.
    pub fn new(number: VersionNo, origin: Origin, author: Author, now: Timestamp, entry: &[u8]) -> Self {
        Self {
            number,
            parent: (number > VersionNo::FIRST).then(|| VersionNo(number.0 - 1)),
            generation: number.0 - 1,
            fork: false,
            origin,
            author,
            run: None,
            created_at: now,
            size: entry.len() as u64,
            hash: Hash::of(entry),
            base: None,
            changed: Slots::new(),
            notes: BTreeMap::new(),
            metadata: None,
            before: None,
            touched: None,
        }
    }

    pub fn stored_map(&self) -> StoredMap {
        StoredMap { base: self.base, changed: self.changed.clone() }
    }

    /// The version that shows how things were without its change.
    pub fn compared_with(&self) -> Option<VersionNo> {
        self.before.or(self.parent)
    }
}

/// The files that a version changed, for its line in the history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Touched {
    /// The first few.
    pub paths: Vec<String>,
    pub count: usize,
    /// The first few of those that only the project's owner sees.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Opened,
    Patch,
    Rewrite,
    Checkout,
    Revert,
    /// The author changed a page.
    OutsideEdit,
    /// The author changed only files that are not pages.
    Assets,
    /// An edit that was made with another tool, for some notes.
    Recorded,
    /// The side version that shows how things were before a recorded edit.
    BeforeRecorded,
    /// A change to a sketch.
    Drawing,
    Undo,
    Redo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    pub agent: Option<String>,
    pub prompt_summary: Option<String>,
}
