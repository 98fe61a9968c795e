//! A manifest on its way into the store, with the bytes that are new to it.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use agentic_html_store::{Asset, Hash, Manifest, Write};

use super::media;
use crate::{Error, Limit, Page, Result};

/// Keeps a large video from being one row.
const CHUNK_BYTES: usize = 4 << 20;
pub(super) const ASSETS: Limit = Limit::new("assets", 10_000, "assets of a page");
const PATH: Limit = Limit::new("asset_path_bytes", 1024, "bytes in an asset's path");

pub struct Upload {
    pub path: String,
    pub bytes: Vec<u8>,
    /// How many of the asset's bytes came before these. Zero starts it afresh.
    pub offset: u64,
}

#[derive(Default)]
pub(crate) struct Bundle {
    pub(super) manifest: Arc<Manifest>,
    blobs: Vec<(Hash, Arc<[u8]>)>,
}

impl Bundle {
    pub(crate) fn of(page: &Page) -> Self {
        Self::of_manifest(page.assets.clone())
    }

    pub(super) fn of_manifest(manifest: Arc<Manifest>) -> Self {
        Self { manifest, blobs: Vec::new() }
    }

    pub(super) fn size(&self) -> u64 {
        self.manifest.assets.values().map(|asset| asset.size).sum()
    }

    pub(super) fn insert(&mut self, path: String, asset: Asset) {
        Arc::make_mut(&mut self.manifest).assets.insert(path, asset);
    }

    /// `asset` with `bytes` added to its end.
    pub(super) fn extend(&mut self, mut asset: Asset, bytes: &[u8]) -> Asset {
        asset.size += bytes.len() as u64;
        for chunk in bytes.chunks(CHUNK_BYTES) {
            let hash = Hash::of(chunk);
            asset.chunks.push(hash);
            self.blobs.push((hash, chunk.into()));
        }
        asset
    }

    pub(crate) fn with_uploads(mut self, uploads: Vec<Upload>, limit: Limit) -> Result<Self> {
        for (index, Upload { path, bytes, offset }) in uploads.into_iter().enumerate() {
            let invalid = |field, fault| Error::invalid(format!("assets[{index}].{field}"), fault);
            PATH.check(path.len())?;
            let path = path.strip_prefix("./").unwrap_or(&path).trim_start_matches('/');
            if path
                .split('/')
                .any(|name| name.is_empty() || name.starts_with('.') || name.contains(['\\', '\0']))
            {
                return Err(invalid(
                    "path",
                    "must lie under the page's folder, with no name that starts with a dot".into(),
                ));
            }
            if media::type_of(Path::new(path)).is_none() {
                return Err(invalid(
                    "path",
                    "is not a stylesheet, script, image, font or other web asset".into(),
                ));
            }
            let so_far = self.manifest.assets.get(path).filter(|_| offset > 0).cloned().unwrap_or_default();
            if so_far.size != offset {
                return Err(invalid(
                    "offset",
                    format!("must be 0, or {}: the bytes sent so far", so_far.size),
                ));
            }
            let asset = self.extend(so_far, &bytes);
            self.insert(path.to_owned(), asset);
        }
        ASSETS.check(self.manifest.assets.len())?;
        limit.check(usize::try_from(self.size()).unwrap_or(usize::MAX))?;
        Ok(self)
    }

    /// The assets whose bytes it has, each whole.
    pub(crate) fn into_uploads(self) -> Vec<Upload> {
        let blobs: HashMap<_, _> = self.blobs.into_iter().collect();
        let upload = |(path, asset): (&String, &Asset)| {
            let chunks =
                asset.chunks.iter().map(|hash| blobs.get(hash).cloned()).collect::<Option<Vec<_>>>()?;
            Some(Upload { path: path.clone(), bytes: chunks.concat(), offset: 0 })
        };
        self.manifest.assets.iter().filter_map(upload).collect()
    }

    /// Hands `write` what the store lacks. Returns the manifest and, unless it is empty, its hash.
    pub(crate) fn store(
        self,
        parent: Option<&Page>,
        mut write: impl FnMut(Write),
    ) -> Result<(Arc<Manifest>, Option<Hash>)> {
        if let Some(parent) = parent.filter(|parent| parent.assets == self.manifest) {
            return Ok((parent.assets.clone(), parent.version.assets));
        }
        if self.manifest.assets.is_empty() {
            return Ok((self.manifest, None));
        }
        let inherited = parent.iter().flat_map(|parent| parent.assets.assets.values());
        let stored: HashSet<_> = inherited.flat_map(|asset| &asset.chunks).collect();
        for (hash, bytes) in self.blobs.into_iter().filter(|(hash, _)| !stored.contains(hash)) {
            write(Write::Blob(hash, bytes));
        }
        let json = serde_json::to_vec(&self.manifest)?;
        let hash = Hash::of(&json);
        write(Write::Blob(hash, json.into()));
        Ok((self.manifest, Some(hash)))
    }
}
