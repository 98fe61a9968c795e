//! Takes in what an editor wrote to a file after we had replaced it.

use agentic_html_files::{FileId, LateWrite};
use agentic_html_store::{SessionId, TenantId};
use futures_util::FutureExt;

use crate::{Call, Error, Result, Sessions, actor::Turn, node::blocking};

impl Sessions {
    /// One that fails is found again by the next sweep.
    pub(crate) async fn recover_late_writes(&self) -> Result<()> {
        let displaced = self.node.displaced.clone();
        if displaced.is_empty() {
            return Ok(());
        }
        for late in blocking(move || displaced.sweep()).await? {
            let Ok(session) = late.session().parse::<SessionId>() else { continue };
            if let Err(error) = self.recover_late_write(session, late).await {
                tracing::debug!(%session, %error, "a late write cannot be taken in for now");
            }
        }
        Ok(())
    }

    async fn recover_late_write(&self, session: SessionId, late: LateWrite) -> Result<()> {
        let call = Call::internal(&TenantId::local());
        if let Err(Error::NotFound { .. }) = self.check_exists(&call, session).await {
            let path = blocking(move || late.abandon()).await??;
            tracing::warn!(path = %path.display(), "an editor wrote to a deleted session's old file, which is kept");
            return Ok(());
        }
        self.turn(&call, session, |turn| turn.recover_late_write(late).boxed()).await
    }
}

impl Turn<'_> {
    async fn recover_late_write(mut self, late: LateWrite) -> Result<()> {
        self.look_at_file().await?;
        self.look_at_assets().await?;
        let Some(file) = self.state.record.file.clone().filter(|file| !file.pending_write) else {
            return Ok(());
        };
        let (copy, head) = (self.working_copy(&file), self.head().await?);
        let is_in_a_version = move |id: &FileId, digest| match id {
            FileId::Page => digest == file.disk_hash,
            FileId::Asset(path) => head.assets.assets.get(path).is_some_and(|asset| asset.digest() == digest),
        };
        blocking(move || copy.recover(late, is_in_a_version)).await??;
        self.look_at_file().await?;
        self.look_at_assets().await.map(drop)
    }
}
