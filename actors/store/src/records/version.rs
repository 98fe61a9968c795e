use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Author, Hash, NoteNo, RunNo, VersionNo};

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
    pub size: u64,
    pub hash: Hash,
    /// The blob that holds its [`Manifest`](crate::Manifest). `None` when it has no assets.
    pub assets: Option<Hash>,
    /// The note that each patch named, by the index that the edit's splices carry.
    pub notes: BTreeMap<usize, NoteNo>,
    pub metadata: Option<Metadata>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Opened,
    Patch,
    Rewrite,
    Checkout,
    Revert,
    OutsideEdit,
    Assets,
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
