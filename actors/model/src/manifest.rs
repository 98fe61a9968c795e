use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Hash;

/// A version's assets, by the URL path that the page asks for: decoded, with no leading slash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub assets: BTreeMap<String, Asset>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Asset {
    pub size: u64,
    /// The blobs that make it up, in order.
    pub chunks: Vec<Hash>,
}
