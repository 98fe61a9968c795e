//! The files that a page loads. Each version records its own, by hash.

mod bundle;
mod dropped;
mod staged;
mod upload;

use std::sync::Arc;

use agentic_html_files::{Site, media, with_index};
use agentic_html_store::{SessionKey, SessionRecord, StoreError, VersionNo};

pub(crate) use self::bundle::{store_bundle, with_uploads};
pub use self::dropped::Dropped;
use crate::{Call, Page, Result, Sessions, node::blocking};

/// The URL path of a page that has no file. Its assets' paths start from the same folder.
const UPLOADED_PAGE: &str = "index.html";

/// What a URL on a page's own origin leads to.
pub enum Resource {
    Page(Arc<Page>),
    Asset { media_type: &'static str, bytes: Vec<u8>, page_encoding: &'static str },
}

impl Sessions {
    /// The page's own URL path: decoded, with no leading slash, as all URL paths here.
    pub async fn page_path(&self, key: &SessionKey) -> Result<String> {
        let record = self.record(&Call::internal(&key.tenant), key.session).await?;
        let site = record.file.as_ref().map(|file| Site::of(&self.node.project, file));
        Ok(page_path(&record, site.as_ref()).to_owned())
    }

    /// Answers a request from a preview of `version`, by default the head.
    pub async fn resource(
        &self,
        key: &SessionKey,
        version: Option<VersionNo>,
        path: &str,
    ) -> Result<Option<Resource>> {
        let record = self.record(&Call::internal(&key.tenant), key.session).await?;
        let page = self.node.page(key, version.unwrap_or(record.head)).await?;
        let site = record.file.as_ref().map(|file| Site::of(&self.node.project, file));
        let path = with_index(path);
        if path == page_path(&record, site.as_ref()) {
            return Ok(Some(Resource::Page(page)));
        }
        let Some(media_type) = media::type_of(path.as_ref()) else { return Ok(None) };

        // The live preview of a local page shows the disk as it is, watched or not.
        let recorded = page.assets.assets.get(&path).filter(|_| version.is_some() || site.is_none());
        let bytes = match (recorded, site) {
            (Some(asset), _) => {
                let mut bytes = Vec::new();
                for &chunk in &asset.chunks {
                    let lost = || StoreError::Corrupt(format!("part of the asset {path} is missing"));
                    bytes.extend(self.node.store.blob(key, chunk).await?.ok_or_else(lost)?);
                }
                Some(bytes)
            }
            // What only a script asks for cannot be known in advance.
            (None, Some(site)) => {
                let limit = self.limits().asset_bytes;
                blocking(move || site.read(&path, limit)).await?
            }
            (None, None) => None,
        };
        Ok(bytes.map(|bytes| Resource::Asset { media_type, bytes, page_encoding: page.document.encoding() }))
    }
}

fn page_path<'a>(record: &'a SessionRecord, site: Option<&'a Site>) -> &'a str {
    site.map(|site| &*site.page_path).or(record.page_path.as_deref()).unwrap_or(UPLOADED_PAGE)
}
