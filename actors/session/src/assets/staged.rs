//! A version, or an edit that is not one yet, as the renderer loads it.

use std::sync::Arc;

use agentic_html_browser as browser;
use agentic_html_engine::Document;
use agentic_html_store::{Hash, SessionKey, VersionNo};
use async_trait::async_trait;
use bytes::Bytes;

use super::{Resource, store_bundle};
use crate::{Call, Page, Result, Sessions};

/// Answers as a preview of the version would.
struct VersionAssets {
    sessions: Sessions,
    key: SessionKey,
    version: VersionNo,
    manifest: Option<Hash>,
}

#[async_trait]
impl browser::Assets for VersionAssets {
    async fn get(&self, path: &str) -> Option<Bytes> {
        let resource = self.sessions.resource(&self.key, Some(self.version), path).await;
        match resource
            .inspect_err(|error| tracing::warn!(%error, "a render went without an asset"))
            .ok()??
        {
            Resource::Asset { bytes, .. } => Some(bytes.into()),
            Resource::Page(page) => Some(Bytes::from_owner(page.document.bytes().clone())),
        }
    }

    fn fingerprint(&self) -> String {
        // The session counts, since a page with a file may load from its folder what no manifest lists.
        format!("{} {}", self.key.session, self.manifest.map(|hash| hash.to_string()).unwrap_or_default())
    }
}

impl Sessions {
    pub(crate) async fn staged(&self, call: &Call, page: &Page, fragment: &str) -> Result<browser::Page> {
        self.stage(call, page, page.document.clone(), page.version.assets, fragment).await
    }

    /// With the assets that it would have as a version, so that its render serves the next edit too.
    pub(crate) async fn staged_edit(
        &self,
        call: &Call,
        base: &Page,
        document: Arc<Document>,
        fragment: &str,
    ) -> Result<browser::Page> {
        let manifest = match &self.state(call, base.id).await?.record.file {
            Some(file) => {
                let scan = self.node.scan_additions(file, document.clone(), base.assets.clone()).await?;
                store_bundle(scan.bundle, Some(base), drop)?.1
            }
            None => base.version.assets,
        };
        self.stage(call, base, document, manifest, fragment).await
    }

    async fn stage(
        &self,
        call: &Call,
        base: &Page,
        document: Arc<Document>,
        manifest: Option<Hash>,
        fragment: &str,
    ) -> Result<browser::Page> {
        let key = call.key(base.id.session);
        Ok(browser::Page {
            document,
            path: self.page_path(&key).await?,
            fragment: fragment.strip_prefix('#').unwrap_or(fragment).to_owned(),
            assets: Arc::new(VersionAssets { sessions: self.clone(), key, version: base.id.part, manifest }),
        })
    }
}
