//! A local page whose session is on another machine. It is found, read and replaced by the rules
//! that hold for any session's file.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agentic_html_engine::Document;
use agentic_html_model::{Hash, SourceFile};

use crate::{
    DiskFile, FileError, FileSource, Limits, Located, Result, Scan, Site, Stamps, Swap, Swapped, Upload,
};

pub struct LocalPage {
    limits: Limits,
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
    pub async fn find(project: &Path, source: &FileSource, limits: Limits) -> Result<(SourceFile, String)> {
        let located = Located::find(project, source)?;
        let disk = DiskFile::new(project, &located.path);
        let bytes = disk.read_settled(None, limits.page.max_bytes).await?;
        Ok((located.source_file(&source.terms, &bytes), located.name))
    }

    pub fn new(project: &Path, file: &SourceFile, limits: Limits) -> Self {
        Self { project: project.into(), file: file.clone(), limits }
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
        self.disk().read_settled(Some(self.file.disk_hash), self.limits.page.max_bytes).await
    }

    pub fn parse(&self, bytes: Arc<[u8]>) -> Result<Document> {
        let unusable = |cause| FileError::Unusable(self.disk().path().into(), cause);
        Document::parse(bytes, self.limits.page).map_err(unusable)
    }

    pub fn assets(&self, document: &Document) -> LocalAssets {
        let scan = Scan::of_everything(
            Site::of(&self.project, &self.file),
            self.limits,
            document,
            Arc::default(),
            Stamps::default(),
        );
        let (warnings, mut looked_at) = (scan.warnings(), Vec::from_iter(scan.looked_at));
        looked_at.sort();
        LocalAssets { uploads: scan.bundle.into_uploads(), looked_at, warnings }
    }

    /// Writes the file if it still has its `disk_hash`. `false` if it holds an outside edit, which stays.
    pub fn replace(&self, session: &str, bytes: &[u8]) -> Result<bool> {
        let swap = Swap::new(self.disk(), session, self.file.disk_hash, Hash::of(bytes));
        Ok(swap.resume(bytes)? == Swapped::In)
    }
}
