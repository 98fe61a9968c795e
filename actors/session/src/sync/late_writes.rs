//! Takes in what an editor wrote to a file after we had replaced it.

use agentic_html_files::{FileId, LateWrite};

use super::take_in_everything;
use crate::{Error, Result, Session, cores::blocking};

pub(crate) async fn recover_late_write(session: &Session, late: LateWrite) -> Result<()> {
    if let Err(Error::NotFound { .. }) = session.record().await {
        let path = blocking(move || late.abandon()).await??;
        tracing::warn!(path = %path.display(), "an editor wrote to a deleted session's old file, which is kept");
        return Ok(());
    }
    let lock = session.lock_chain().await?;
    let (state, _) = take_in_everything(session, &lock).await?;
    let Some(file) = state.record.file.clone().filter(|file| !file.pending_write) else { return Ok(()) };
    let (copy, head) = (session.disk().working_copy(&session.key, &file), session.head(&state).await?);
    let is_in_a_version = move |id: &FileId, digest| match id {
        FileId::Entry => digest == file.disk_hash,
        FileId::Held(path) => head.files.digest(path) == Some(digest),
        FileId::Source(_) => false,
    };
    blocking(move || copy.recover(late, is_in_a_version)).await??;
    take_in_everything(session, &lock).await.map(drop)
}
