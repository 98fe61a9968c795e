//! The files that a page loads. Each version records its own, by hash.

mod bundle;
mod dropped;
mod media;
mod scan;
mod site;
mod staged;

use std::{mem, sync::Arc};

use agentic_html_engine::{Document, Edit, EditKind};
use agentic_html_store::{
    Id, Origin, SessionId, SessionKey, SessionRecord, SourceFile, StoreError, VersionNo,
};
use futures_util::FutureExt;

pub(crate) use self::{
    bundle::Bundle,
    scan::{Scan, Stamps},
    site::Site,
};
pub use self::{bundle::Upload, dropped::Dropped};
use crate::{
    Call, Error, Page, Result, Sessions, actor::Turn, file::outside_author, node::blocking, versions::Change,
};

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
        let path = site::with_index(path);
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

    /// Makes a new head of the same page with these assets.
    pub async fn put_assets(
        &self,
        call: &Call,
        session: SessionId,
        uploads: Vec<Upload>,
    ) -> Result<Id<VersionNo>> {
        Ok(self.change(call, session, |turn| turn.put_assets(uploads).boxed()).await?.version)
    }
}

fn page_path<'a>(record: &'a SessionRecord, site: Option<&'a Site>) -> &'a str {
    site.map(|site| &*site.page_path).or(record.page_path.as_deref()).unwrap_or(UPLOADED_PAGE)
}

fn with_assets(head: Arc<Page>, assets: Bundle) -> Change {
    let (document, edit) = (head.document.clone(), Edit { kind: EditKind::Patched, splices: Vec::new() });
    Change { assets: Some(assets), ..Change::new(head, document, edit, Origin::Assets) }
}

impl Turn<'_> {
    async fn put_assets(mut self, uploads: Vec<Upload>) -> Result<crate::Made> {
        if self.state.record.file.is_some() {
            return Err(Error::invalid(
                "session_id",
                "follows a file, whose assets are read from its folder",
            ));
        }
        if let Some(earlier) = self.catch_up().await? {
            return Ok(earlier);
        }
        self.check_lock()?;
        let (head, limit) = (self.head().await?, self.node().limits.of_assets());
        let bundle = Bundle::of(&head);
        let bundle = self.node().compute(move || bundle.with_uploads(uploads, limit)).await??;
        self.make(with_assets(head, bundle), ()).await
    }

    /// An edit keeps its parent's assets as they were, so that only the edit differs between them.
    pub(crate) async fn assets_for(&self, change: &Change) -> Result<Bundle> {
        let Some(file) = &self.state.record.file else { return Ok(Bundle::of(&change.parent)) };
        let scan =
            Scan::of_additions(self.node(), file, change.document.clone(), change.parent.assets.clone());
        Ok(scan.await?.bundle)
    }

    pub(crate) async fn scan_assets(
        &mut self,
        file: &SourceFile,
        document: Arc<Document>,
        head: &Page,
    ) -> Result<Scan> {
        let stamps = mem::take(self.asset_stamps());
        let mut scan = Scan::of_everything(self.node(), file, document, head.assets.clone(), stamps).await?;
        *self.asset_stamps() = mem::take(&mut scan.stamps);
        Ok(scan)
    }

    /// Commits a new head if an asset on disk has changed.
    pub(crate) async fn look_at_assets(&mut self) -> Result<Scan> {
        let Some(file) = self.state.record.file.clone() else { return Ok(Scan::default()) };
        let head = self.head().await?;
        let mut scan = self.scan_assets(&file, head.document.clone(), &head).await?;
        if scan.found_changes && scan.is_unsettled {
            self.node().watcher.retry(self.key());
        } else if scan.found_changes {
            let change = with_assets(head, mem::take(&mut scan.bundle));
            self.stage_version(Change { author: Some(outside_author()), ..change }).await?;
            self.commit().await?;
        }
        Ok(scan)
    }
}
