//! A local page whose session is on another machine. It is found, read and replaced by the rules
//! that hold for any session's file.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agentic_html_engine::Document;
use agentic_html_store::{Hash, SessionId, SourceFile};

use super::{
    DiskFile, FileError, FileSource, Located,
    swap::{Swap, Swapped},
};
use crate::{
    Limits, Result, Upload,
    assets::{Scan, Site},
};

pub struct LocalPage {
    project: PathBuf,
    file: SourceFile,
}

/// What a page loads from its folder.
pub struct LocalAssets {
    pub uploads: Vec<Upload>,
    /// Every file whose coming, going or changing would alter them.
    pub looked_at: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl LocalPage {
    /// A new page's file, and its name. `project` must be a canonical path.
    pub async fn find(project: &Path, source: &FileSource) -> Result<(SourceFile, String)> {
        let located = Located::find(project, source)?;
        let disk = DiskFile::new(project, &located.path);
        let bytes = disk.read_settled(None, Limits::default().page_bytes).await?;
        Ok((located.source_file(&source.terms, &bytes), located.name))
    }

    pub fn new(project: &Path, file: &SourceFile) -> Self {
        Self { project: project.into(), file: file.clone() }
    }

    fn disk(&self) -> DiskFile {
        DiskFile::new(&self.project, &self.file.path)
    }

    /// Where it lies among its assets.
    pub fn page_path(&self) -> String {
        Site::of(&self.project, &self.file).page_path
    }

    /// Its bytes, once any save in progress is over.
    pub async fn read(&self) -> Result<Vec<u8>> {
        self.disk().read_settled(Some(self.file.disk_hash), Limits::default().page_bytes).await
    }

    pub fn parse(&self, bytes: Arc<[u8]>) -> Result<Document> {
        let unusable = |cause| FileError::Unusable(self.disk().path().into(), cause).into();
        Document::parse(bytes, Limits::default().of_page()).map_err(unusable)
    }

    pub fn assets(&self, document: &Document) -> LocalAssets {
        let scan = Scan::of_local(&self.project, &self.file, document);
        let (warnings, mut looked_at) = (scan.warnings(), Vec::from_iter(scan.looked_at));
        looked_at.sort();
        LocalAssets { uploads: scan.bundle.into_uploads(), looked_at, warnings }
    }

    /// Writes the file if it still has its `disk_hash`. `false` if it holds an outside edit, which stays.
    pub fn replace(&self, session: SessionId, bytes: &[u8]) -> Result<bool> {
        let swap = Swap::new(self.disk(), session, self.file.disk_hash, Hash::of(bytes));
        Ok(swap.resume(bytes)? == Swapped::In)
    }
}
