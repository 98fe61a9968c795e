use serde::{Deserialize, Serialize};

use crate::{Author, Unknown, VersionNo};

/// What a sketch's session keeps besides its versions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SketchRecord {
    /// The number that new items' ids come after.
    pub last_id: u32,
    /// What can be undone, oldest first.
    pub done: Vec<SketchStep>,
    /// The undoings, which a redo takes back.
    pub undone: Vec<SketchStep>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// The change from a version's parent to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SketchStep {
    pub version: VersionNo,
    pub author: Author,
}
