//! A manifest, with the bytes that are new to it.

use std::{collections::HashMap, sync::Arc};

use agentic_html_model::{Asset, Hash, Manifest};

/// Keeps a large video from being one row.
pub(crate) const CHUNK_BYTES: usize = 4 << 20;

pub struct Upload {
    pub path: String,
    pub bytes: Vec<u8>,
    /// How many of the asset's bytes came before these. Zero starts it afresh.
    pub offset: u64,
}

#[derive(Default)]
pub struct Bundle {
    pub manifest: Arc<Manifest>,
    pub blobs: Vec<(Hash, Arc<[u8]>)>,
}

impl Bundle {
    pub fn of(manifest: Arc<Manifest>) -> Self {
        Self { manifest, blobs: Vec::new() }
    }

    /// How a manifest would list these bytes.
    pub fn asset_of(bytes: &[u8]) -> Asset {
        Asset { size: bytes.len() as u64, chunks: bytes.chunks(CHUNK_BYTES).map(Hash::of).collect() }
    }

    pub fn put(&mut self, path: String, bytes: &[u8]) {
        let asset = self.extend(Asset::default(), bytes);
        self.insert(path, asset);
    }

    pub fn size(&self) -> u64 {
        self.manifest.assets.values().map(|asset| asset.size).sum()
    }

    pub fn insert(&mut self, path: String, asset: Asset) {
        Arc::make_mut(&mut self.manifest).assets.insert(path, asset);
    }

    /// `asset` with `bytes` added to its end.
    pub fn extend(&mut self, mut asset: Asset, bytes: &[u8]) -> Asset {
        asset.size += bytes.len() as u64;
        for chunk in bytes.chunks(CHUNK_BYTES) {
            let hash = Hash::of(chunk);
            asset.chunks.push(hash);
            self.blobs.push((hash, chunk.into()));
        }
        asset
    }

    /// The assets whose bytes it has, each whole.
    pub fn into_uploads(self) -> Vec<Upload> {
        let blobs: HashMap<_, _> = self.blobs.into_iter().collect();
        let upload = |(path, asset): (&String, &Asset)| {
            let chunks =
                asset.chunks.iter().map(|hash| blobs.get(hash).cloned()).collect::<Option<Vec<_>>>()?;
            Some(Upload { path: path.clone(), bytes: chunks.concat(), offset: 0 })
        };
        self.manifest.assets.iter().filter_map(upload).collect()
    }
}
