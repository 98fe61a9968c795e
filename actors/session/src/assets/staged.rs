//! A version, or an edit that is not one yet, as the renderer loads it.

use std::sync::Arc;

use agentic_html_browser as browser;
use agentic_html_engine::Document;
use agentic_html_store::{Hash, SessionKey, VersionNo};
use async_trait::async_trait;
use bytes::Bytes;

use super::{Requester, Resource, store_bundle};
use crate::{Call, Page, Result, Sessions};

/// Answers as a preview of the version would.
struct VersionAssets {
    sessions: Sessions,
    key: SessionKey,
    requester: Requester,
    version: VersionNo,
    manifest: Option<Hash>,
}

impl VersionAssets {
    async fn read(&self, path: &str) -> Result<Option<Bytes>> {
        Ok(match self.sessions.resource(&self.key, self.requester, Some(self.version), path).await? {
            Some(Resource::Asset(asset)) => Some(asset.read_whole().await?.into()),
            Some(Resource::Page(page)) => Some(Bytes::from_owner(page.document.bytes().clone())),
            None => None,
        })
    }
}

#[async_trait]
impl browser::Assets for VersionAssets {
    async fn get(&self, path: &str) -> Option<Bytes> {
        self.read(path)
            .await
            .inspect_err(|error| tracing::warn!(%error, "a render went without an asset"))
            .ok()?
    }

    fn fingerprint(&self) -> String {
        // The session and the requester count, since a page may load from its folder what no manifest lists.
        let manifest = self.manifest.map(|hash| hash.to_string()).unwrap_or_default();
        format!("{} {:?} {manifest}", self.key.session, self.requester)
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
            Some(file) if !call.is_guest => {
                let scan = self.node.scan_additions(file, document.clone(), base.assets.clone()).await?;
                store_bundle(scan.bundle, Some(base), drop)?.1
            }
            _ => base.version.assets,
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
        let (key, version) = (call.key(base.id.session), base.id.part);
        let requester = if call.is_guest { Requester::Guest } else { Requester::OwnersRender };
        Ok(browser::Page {
            document,
            path: self.page_path(&key).await?,
            fragment: fragment.strip_prefix('#').unwrap_or(fragment).to_owned(),
            assets: Arc::new(VersionAssets { sessions: self.clone(), key, requester, version, manifest }),
        })
    }
}
