//! A session and its local file follow each other, and neither overwrites what it has not seen.
//!
//! A new head is committed with `pending_write` set and `disk_hash` still naming the old bytes. Only
//! then is the file swapped, and only if it holds those bytes. So after a crash at any point, the
//! hash of the file says whether to write it, to leave it, or to take it in as an outside edit.

mod assets;

use std::sync::Arc;

use agentic_html_engine::Document;
use agentic_html_files::{DiskFile, FileError, Swap, Swapped};
use agentic_html_store::{Author, Hash, Origin, SessionId, SourceFile};

use crate::{
    Error, Page, Result, WriteBack,
    actor::Turn,
    node::{Node, blocking},
    versions::Change,
};

impl Node {
    pub(crate) async fn parse_file(&self, file: &DiskFile, bytes: Vec<u8>) -> Result<Arc<Document>> {
        self.parse(bytes.into()).await.map_err(|error| match error {
            Error::Page(cause) => FileError::Unusable(file.path().into(), cause).into(),
            other => other,
        })
    }

    /// Removes what a crash left staged for a version that was never committed. No change to the
    /// session may be under way.
    pub(crate) async fn discard_staged(&self, session: SessionId, file: &SourceFile) -> Result<()> {
        if file.write_back && !file.pending_write {
            let disk_file = DiskFile::new(&self.project, &file.path);
            blocking(move || Swap::discard_staged(&disk_file, &session.to_string())).await?;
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

    fn swap_for(&self, file: &SourceFile, page: &Page) -> Swap {
        Swap::new(self.disk_file(file), &self.key().session.to_string(), file.disk_hash, page.version.hash)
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

    async fn finish_pending_write(&mut self, file: &SourceFile) -> Result<()> {
        let head = self.head().await?;
        let (swap, bytes) = (self.swap_for(file, &head), head.document.bytes().clone());
        match blocking(move || swap.resume(&bytes)).await?? {
            Swapped::In => self.record_disk_hash(head.version.hash).await,
            Swapped::Declined => self.yield_to_outside_edit().await,
        }
    }

    /// The head never reached the file, so the notes that it addressed are still to be done.
    async fn yield_to_outside_edit(&mut self) -> Result<()> {
        let ours = self.state.record.head;
        self.import_file().await?;
        // Unless the file has come to hold the very same bytes.
        if self.state.record.head != ours {
            self.reopen_notes_patched(|version| version == ours);
        }
        self.commit().await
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
            let document = self.node().parse_file(&self.disk_file(file), bytes).await?;
            let assets = self.scan_assets(file, document.clone(), &head).await?.bundle;
            let change = self.node().replacement(head, document, Origin::OutsideEdit).await?;
            self.stage_version(Change { assets: Some(assets), author: Some(outside_author()), ..change })
                .await?;
        }
        self.record_disk_hash(hash).await
    }

    async fn record_disk_hash(&mut self, hash: Hash) -> Result<()> {
        if let Some(file) = &mut self.state.record.file {
            (file.disk_hash, file.pending_write) = (hash, false);
        }
        self.commit().await
    }

    /// Writes the new head beside the file, ready to be swapped in once it is committed.
    pub(crate) async fn stage_file(&mut self, page: &Page) -> Result<Option<Swap>> {
        let Some(file) = self.state.record.file.as_mut().filter(|file| file.write_back) else {
            return Ok(None);
        };
        file.pending_write = true;
        let file = file.clone();
        let (swap, bytes) = (self.swap_for(&file, page), page.document.bytes().clone());
        Ok(Some(blocking(move || swap.stage(&bytes)).await??))
    }

    /// The version is committed by now, so whatever happens here is a status and no error.
    pub(crate) async fn write_back(&mut self, swap: Swap) -> WriteBack {
        let hash = swap.new_hash();
        let (status, recorded) = match blocking(move || swap.swap_in()).await.and_then(|swapped| Ok(swapped?))
        {
            Ok(Swapped::In) => (WriteBack::Written, self.record_disk_hash(hash).await),
            Ok(Swapped::Declined) => (WriteBack::Conflict, self.yield_to_outside_edit().await),
            Err(error) => (WriteBack::Pending(error.to_string()), Err(error)),
        };
        if let Err(error) = recorded {
            tracing::warn!(session = %self.key().session, %error, "a write to the file is still pending");
            self.node().watcher.retry(self.key());
        }
        status
    }
}
