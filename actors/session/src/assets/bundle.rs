//! A manifest on its way into the store, with the bytes that are new to it.

use std::{collections::HashSet, path::Path, sync::Arc};

use agentic_html_files::{Bundle, MOST_ASSETS, Upload, media};
use agentic_html_store::{Hash, Manifest, Write};

use crate::{Error, Limit, Page, Result};

pub(super) const ASSETS: Limit = Limit::new("assets", MOST_ASSETS, "assets of a page");
const PATH: Limit = Limit::new("asset_path_bytes", 1024, "bytes in an asset's path");

impl Page {
    pub(crate) fn bundle(&self) -> Bundle {
        Bundle::of(self.assets.clone())
    }
}

pub(super) fn plain_path(path: &str) -> &str {
    path.strip_prefix("./").unwrap_or(path).trim_start_matches('/')
}

pub(crate) fn with_uploads(mut bundle: Bundle, uploads: Vec<Upload>, limit: Limit) -> Result<Bundle> {
    for (index, Upload { path, bytes, offset }) in uploads.into_iter().enumerate() {
        let invalid = |field, fault| Error::invalid(format!("assets[{index}].{field}"), fault);
        PATH.check(path.len())?;
        let path = plain_path(&path);
        if path.split('/').any(|name| name.is_empty() || name.starts_with('.') || name.contains(['\\', '\0']))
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
        let so_far = bundle.manifest.assets.get(path).filter(|_| offset > 0).cloned().unwrap_or_default();
        if so_far.size != offset {
            return Err(invalid("offset", format!("must be 0, or {}: the bytes sent so far", so_far.size)));
        }
        let asset = bundle.extend(so_far, &bytes);
        bundle.insert(path.to_owned(), asset);
    }
    ASSETS.check(bundle.manifest.assets.len())?;
    limit.check(usize::try_from(bundle.size()).unwrap_or(usize::MAX))?;
    Ok(bundle)
}

/// Hands `write` what the store lacks. Returns the manifest and, unless it is empty, its hash.
pub(crate) fn store_bundle(
    bundle: Bundle,
    parent: Option<&Page>,
    mut write: impl FnMut(Write),
) -> Result<(Arc<Manifest>, Option<Hash>)> {
    if let Some(parent) = parent.filter(|parent| parent.assets == bundle.manifest) {
        return Ok((parent.assets.clone(), parent.version.assets));
    }
    if *bundle.manifest == Manifest::default() {
        return Ok((bundle.manifest, None));
    }
    let inherited = parent.iter().flat_map(|parent| parent.assets.assets.values());
    let stored: HashSet<_> = inherited.flat_map(|asset| &asset.chunks).collect();
    for (hash, bytes) in bundle.blobs.into_iter().filter(|(hash, _)| !stored.contains(hash)) {
        write(Write::Blob(hash, bytes));
    }
    let json = serde_json::to_vec(&bundle.manifest)?;
    let hash = Hash::of(&json);
    write(Write::Blob(hash, json.into()));
    Ok((bundle.manifest, Some(hash)))
}
