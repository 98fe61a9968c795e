//! The assets of a page that has a file are read from the disk.

use std::{mem, sync::Arc};

use agentic_html_engine::Document;
use agentic_html_files::{Bundle, Scan, Site, Stamps};
use agentic_html_store::{Manifest, SourceFile};

use super::outside_author;
use crate::{Page, Result, actor::Turn, node::Node, versions::NextVersion};

impl Node {
    pub(crate) async fn scan(
        &self,
        file: &SourceFile,
        document: Arc<Document>,
        known: Arc<Manifest>,
        stamps: Stamps,
    ) -> Result<Scan> {
        let (site, limits) = (Site::of(&self.project, file), self.limits.of_files());
        self.compute(move || Scan::of_everything(site, limits, &document, known, stamps)).await
    }

    pub(crate) async fn scan_additions(
        &self,
        file: &SourceFile,
        document: Arc<Document>,
        known: Arc<Manifest>,
    ) -> Result<Scan> {
        let (site, limits) = (Site::of(&self.project, file), self.limits.of_files());
        self.compute(move || Scan::of_additions(site, limits, &document, known)).await
    }
}

impl Turn<'_> {
    /// An edit keeps its parent's assets as they were, so that only the edit differs between them.
    pub(crate) async fn assets_for(&self, change: &NextVersion) -> Result<Bundle> {
        let Some(file) = &self.state.record.file else { return Ok(change.parent.bundle()) };
        let scan = self.node().scan_additions(file, change.document.clone(), change.parent.assets.clone());
        Ok(scan.await?.bundle)
    }

    pub(crate) async fn scan_assets(
        &mut self,
        file: &SourceFile,
        document: Arc<Document>,
        head: &Page,
    ) -> Result<Scan> {
        let stamps = mem::take(self.asset_stamps());
        let mut scan = self.node().scan(file, document, head.assets.clone(), stamps).await?;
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
            let change = NextVersion::of_assets(head, mem::take(&mut scan.bundle));
            self.stage_version(NextVersion { author: Some(outside_author()), ..change }).await?;
            self.commit().await?;
        }
        Ok(scan)
    }
}
