use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::Hash;

/// A version's assets, by the URL path that the page asks for: decoded, with no leading slash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub assets: BTreeMap<String, Asset>,
    /// The assets that were last sent by someone who may change the page past the gate.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub authored: BTreeSet<String>,
    /// The assets that were deleted, so that another working copy does not send them again.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub removed: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Asset {
    pub size: u64,
    /// The blobs that make it up, in order.
    pub chunks: Vec<Hash>,
}

impl Asset {
    /// Names its content without reading it. Up to one chunk, it is the hash of the bytes.
    pub fn digest(&self) -> Hash {
        match self.chunks[..] {
            [] => Hash::of(b""),
            [only] => only,
            _ => Hash::of(self.chunks.iter().map(Hash::to_string).collect::<String>().as_bytes()),
        }
    }
}
