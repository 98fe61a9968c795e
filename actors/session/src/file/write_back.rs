//! Gets a new head into its files, and keeps a save that gets there first.

use std::sync::Arc;

use agentic_html_files::{FileId, FileWrite, Outcome, Staged, merge};
use agentic_html_store::{Hash, Origin, SourceFile};

use crate::{Error, Page, Result, WriteBack, actor::Turn, node::blocking};

impl Turn<'_> {
    /// Writes the new head beside the files, ready to be swapped in once it is committed.
    pub(crate) async fn stage_files(
        &mut self,
        page: &Page,
        assets: Vec<FileWrite>,
    ) -> Result<Option<Staged>> {
        let Some(file) = self.state.record.file.as_mut().filter(|file| file.write_back) else {
            return Ok(None);
        };
        file.pending_write = true;
        let file = file.clone();
        self.stage_over(&file, page, assets).await.map(Some)
    }

    async fn stage_over(&self, file: &SourceFile, page: &Page, mut writes: Vec<FileWrite>) -> Result<Staged> {
        let (copy, bytes) = (self.working_copy(file), page.document.bytes().clone());
        writes.push(FileWrite { file: FileId::Page, from: Some(file.disk_hash), bytes });
        Ok(blocking(move || copy.stage(writes)).await??)
    }

    /// The version is committed by now, so whatever happens here is a status and no error.
    pub(crate) async fn write_back(&mut self, page: Arc<Page>, staged: Staged) -> WriteBack {
        let (status, error) = match apply(staged).await {
            Ok(Outcome::Written) => {
                (WriteBack::Written, self.record_disk_hash(page.version.hash).await.err())
            }
            Ok(Outcome::Declined) => match self.yield_to_save(page).await {
                Ok(status) => (status, None),
                Err(error) => (WriteBack::Pending(error.to_string()), Some(error)),
            },
            Err(error) => (WriteBack::Pending(error.to_string()), Some(error)),
        };
        if let Some(error) = error {
            tracing::warn!(session = %self.key().session, %error, "a write to the file is still pending");
            self.node().watcher.retry(self.key());
        }
        status
    }

    pub(super) async fn finish_pending_write(&mut self, file: &SourceFile) -> Result<()> {
        let (head, copy) = (self.head().await?, self.working_copy(file));
        let outcome = match blocking(move || copy.resume()).await?? {
            Some(outcome) => outcome,
            // Only its journal knew which assets went with it, and the page must not go alone.
            None if head.version.origin == Origin::Checkout => Outcome::Declined,
            None => apply(self.stage_over(file, &head, Vec::new()).await?).await?,
        };
        match outcome {
            Outcome::Written => self.record_disk_hash(head.version.hash).await,
            Outcome::Declined => self.yield_to_save(head).await.map(drop),
        }
    }

    /// The head never reached the file. What the file holds becomes a version, and so does the merge of
    /// the two. If there is none, the notes that the head addressed are still to be done.
    async fn yield_to_save(&mut self, ours: Arc<Page>) -> Result<WriteBack> {
        let Some(file) = self.state.record.file.clone() else { return Ok(WriteBack::Skipped) };
        let bytes = self.read_file(&file).await?;
        let hash = Hash::of(&bytes);
        let merged = self.merge_with_save(&file, &ours, bytes.clone()).await?;
        let saved = if hash == ours.version.hash {
            ours.clone()
        } else {
            self.stage_save(&file, ours.clone(), bytes).await?
        };

        let Some(merged) = merged else {
            if saved.id != ours.id {
                self.reopen_notes_patched(|version| version == ours.version.number);
            }
            self.record_disk_hash(hash).await?;
            self.look_at_assets().await?;
            return Ok(WriteBack::Conflict);
        };
        let merged =
            if Hash::of(&merged) == hash { saved } else { self.stage_save(&file, saved, merged).await? };
        let file = SourceFile { disk_hash: hash, ..file };
        let staged = self.stage_over(&file, &merged, Vec::new()).await?;
        self.state.record.file = Some(file);
        self.commit().await?;
        match apply(staged).await? {
            Outcome::Written => self.record_disk_hash(merged.version.hash).await?,
            // Another save has come. The write stays pending, and is merged with that one in turn.
            Outcome::Declined => self.node().watcher.retry(self.key()),
        }
        Ok(WriteBack::Merged)
    }

    /// Going back means the page as it was, so it is merged with nothing.
    async fn merge_with_save(
        &self,
        file: &SourceFile,
        ours: &Page,
        saved: Vec<u8>,
    ) -> Result<Option<Vec<u8>>> {
        let Some(parent) = ours.version.parent.filter(|_| ours.version.origin != Origin::Checkout) else {
            return Ok(None);
        };
        let base = self.node().content(self.key(), parent).await?;
        let (expected, ours, limit) = (file.disk_hash, ours.document.clone(), self.node().limits.page_bytes);
        let merged = move || {
            let merged = (Hash::of(&base) == expected).then(|| merge(&base, &saved, ours.bytes()).ok())?;
            merged.filter(|merged| (1..=limit).contains(&merged.len()))
        };
        self.node().compute(merged).await
    }
}

async fn apply(staged: Staged) -> Result<Outcome> {
    blocking(move || staged.apply()).await?.map_err(Error::from)
}
