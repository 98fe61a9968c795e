//! A session and its local files follow each other, and neither overwrites what it has not seen.
//!
//! A new head is committed with `pending_write` set and `disk_hash` still naming the old bytes. Only
//! then are the files swapped, and only if they hold those bytes. So after a crash at any point, the
//! record and the working copy's journal say whether to write them, or to take in an outside edit.

mod assets;
mod guests;
mod late_writes;
mod restore;
mod write_back;

use std::sync::Arc;

use agentic_html_engine::Document;
use agentic_html_files::{DiskFile, FileError, WorkingCopy};
use agentic_html_store::{Author, Hash, Origin, SessionId, SourceFile, VersionNo};

use crate::{
    Error, Page, Result,
    actor::Turn,
    node::{Node, blocking},
    versions::NextVersion,
};

/// How far back a save is recognised as an earlier version come again, as by `git stash pop`.
const VERSIONS_RECOGNISED: u32 = 64;

impl Node {
    pub(crate) fn working_copy(&self, session: SessionId, file: &SourceFile) -> WorkingCopy {
        WorkingCopy::new(&self.project, file, session, self.displaced.clone())
    }

    pub(crate) async fn parse_file(&self, file: &DiskFile, bytes: Vec<u8>) -> Result<Arc<Document>> {
        self.parse(bytes.into()).await.map_err(|error| match error {
            Error::Page(cause) => FileError::Unusable(file.path().into(), cause).into(),
            other => other,
        })
    }

    /// Removes what a crash left staged for a version that was never committed. No change to the
    /// session may be under way.
    pub(crate) async fn discard_staged(&self, session: SessionId, file: &SourceFile) -> Result<()> {
        let copy = self.working_copy(session, file);
        if file.write_back
            && !file.pending_write
            && let Err(error) = blocking(move || copy.roll_back()).await?
        {
            tracing::warn!(%session, %error, "could not remove what was staged");
        }
        Ok(())
    }
}

/// Whoever saved the file.
pub(crate) fn outside_author() -> Author {
    Author { id: "file".into(), name: "The page's author".into() }
}

impl Turn<'_> {
    pub(crate) fn disk_file(&self, file: &SourceFile) -> DiskFile {
        DiskFile::new(&self.node().project, &file.path)
    }

    fn working_copy(&self, file: &SourceFile) -> WorkingCopy {
        self.node().working_copy(self.key().session, file)
    }

    /// What the watcher asks for: the file and the assets, and what to watch from now on.
    pub(crate) async fn refresh(mut self) -> Result<()> {
        let Some(file) = self.state.record.file.clone() else { return Ok(()) };
        self.node().discard_staged(self.key().session, &file).await?;
        if !file.watch || self.state.record.review.is_none() {
            self.node().watcher.forget(self.key());
            return if file.pending_write { self.look_at_file().await } else { Ok(()) };
        }
        // Even a file that cannot be read now is watched, for the save that mends it.
        let page_path = self.disk_file(&file).path().to_owned();
        self.node().watcher.watch_also(self.key(), page_path.clone());
        self.look_at_file().await?;
        let mut paths = self.look_at_assets().await?.looked_at;
        paths.insert(page_path);
        self.node().watcher.watch(self.key(), paths);
        Ok(())
    }

    /// Finishes a pending write, or takes in an outside edit. It commits, so it comes first in a turn.
    pub(crate) async fn look_at_file(&mut self) -> Result<()> {
        let Some(file) = self.state.record.file.clone() else { return Ok(()) };
        if file.pending_write {
            return self
                .finish_pending_write(&file)
                .await
                .inspect_err(|_| self.node().watcher.retry(self.key()));
        }
        match self.read_file(&file).await {
            Ok(bytes) if Hash::of(&bytes) == file.disk_hash => Ok(()),
            Ok(bytes) => self.import(&file, bytes).await,
            Err(Error::File(FileError::Missing(_))) if !file.write_back => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn read_file(&self, file: &SourceFile) -> Result<Vec<u8>> {
        Ok(self.disk_file(file).read_settled(Some(file.disk_hash), self.node().limits.page_bytes).await?)
    }

    /// Makes what the file holds the head.
    pub(crate) async fn import_file(&mut self) -> Result<()> {
        let Some(file) = self.state.record.file.clone() else { return Ok(()) };
        let bytes = self.read_file(&file).await?;
        self.import(&file, bytes).await
    }

    async fn import(&mut self, file: &SourceFile, bytes: Vec<u8>) -> Result<()> {
        let (hash, head) = (Hash::of(&bytes), self.head().await?);
        if hash != head.version.hash {
            self.stage_save(file, head, bytes).await?;
        }
        self.record_disk_hash(hash).await
    }

    /// Stages a version of the author's with this page, and the assets that are on disk.
    async fn stage_save(
        &mut self,
        file: &SourceFile,
        parent: Arc<Page>,
        bytes: Vec<u8>,
    ) -> Result<Arc<Page>> {
        let document = self.node().parse_file(&self.disk_file(file), bytes).await?;
        let assets = self.scan_assets(file, document.clone(), &parent).await?.bundle;
        let change = self.outside_edit(parent, document).await?;
        self.stage_version(NextVersion { assets: Some(assets), author: Some(outside_author()), ..change })
            .await
    }

    /// If an earlier head had these very bytes, its notes are put where they were then.
    pub(crate) async fn outside_edit(
        &self,
        parent: Arc<Page>,
        document: Arc<Document>,
    ) -> Result<NextVersion> {
        let mut copy_of = None;
        if !self.state.notes.is_empty() {
            let first = VersionNo(parent.version.number.0.saturating_sub(VERSIONS_RECOGNISED));
            let recent = self.node().store.versions(self.key(), first, VERSIONS_RECOGNISED).await?;
            let hash = Hash::of(document.bytes());
            copy_of =
                recent.iter().rfind(|earlier| !earlier.fork && earlier.hash == hash).map(|same| same.number);
        }
        Ok(NextVersion { copy_of, ..self.node().replacement(parent, document, Origin::OutsideEdit).await? })
    }

    async fn record_disk_hash(&mut self, hash: Hash) -> Result<()> {
        if let Some(file) = &mut self.state.record.file {
            (file.disk_hash, file.pending_write) = (hash, false);
        }
        self.commit().await
    }
}
