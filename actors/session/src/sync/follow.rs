//! When to look at the disk, and how much of it.

use std::sync::Arc;

use agentic_html_engine::Document;
use agentic_html_files::{Changed, FileError, OnDisk, Scan, Site};
use agentic_html_model::{Hash, SourceFile};

use super::{
    import::{Import, import, read_entry},
    write::finish_pending,
};
use crate::{Error, Result, Session, cores::blocking, session::ChainLock, state::State};

/// The state, once any pending write is finished.
async fn settled(session: &Session, lock: &ChainLock) -> Result<Arc<State>> {
    let state = session.likely_state().await?;
    if !state.record.file.as_ref().is_some_and(|file| file.pending_write) {
        return Ok(state);
    }
    let finished = Box::pin(finish_pending(session, lock, &state)).await;
    finished.inspect_err(|_| session.disk().watcher.retry(&session.key))?;
    session.likely_state().await
}

async fn saved_entry(session: &Session, file: &SourceFile) -> Result<Option<Arc<Document>>> {
    if file.dev_server.is_some() {
        return Ok(None);
    }
    match read_entry(session, &file.path, Some(file.disk_hash)).await {
        Err(missing @ Error::File(FileError::Missing(_))) => {
            // A folder's other pages go on without it. One that a build has emptied waits for the build.
            let site = Site::of(&session.disk().project, file);
            if !file.write_back || blocking(move || site.has_pages_in_folder()).await? {
                Ok(None)
            } else {
                Err(missing)
            }
        }
        saved => saved,
    }
}

/// Takes in an outside edit to the entry or to one of `paths`, which a change is about to build on.
pub(crate) async fn catch_up(session: &Session, lock: &ChainLock, paths: &[String]) -> Result<Arc<State>> {
    let state = settled(session, lock).await?;
    let Some(file) = &state.record.file else { return Ok(state) };
    let saved = saved_entry(session, file).await?;
    if saved.is_none() && are_as_known(session, &state, file, paths).await? {
        return Ok(state);
    }
    let has_saved = saved.is_some();
    let scan = Box::pin(import(session, lock, &state, Import { saved, ..Import::default() })).await?;
    match scan.unsettled.filter(|_| !has_saved) {
        Some(path) => Err(FileError::BeingWritten(path).into()),
        None => session.likely_state().await,
    }
}

async fn are_as_known(session: &Session, state: &State, file: &SourceFile, paths: &[String]) -> Result<bool> {
    let head = session.head(state).await?;
    let known = |path: &String| {
        (path.clone(), file.unwritten.get(path).copied().unwrap_or_else(|| head.files.digest(path)))
    };
    let known: Vec<_> =
        paths.iter().filter(|path| **path != head.entry && head.files.contains(path)).map(known).collect();
    if known.is_empty() {
        return Ok(true);
    }
    let (copy, limit) = (session.disk().working_copy(&session.key, file), session.limits().page_bytes as u64);
    let is_as_known = move |(path, known): &(String, Option<Hash>)| match copy.read(path, limit) {
        Ok(Some(OnDisk::Bytes(bytes))) => Some(Hash::of(&bytes)) == *known,
        Ok(Some(OnDisk::Missing)) => known.is_none(),
        _ => false,
    };
    blocking(move || known.iter().all(is_as_known)).await
}

/// Takes in every outside edit.
pub(crate) async fn take_in_everything(session: &Session, lock: &ChainLock) -> Result<(Arc<State>, Scan)> {
    let state = settled(session, lock).await?;
    let Some(file) = &state.record.file else { return Ok((state, Scan::default())) };
    let saved = saved_entry(session, file).await?;
    let scan = Box::pin(import(session, lock, &state, Import { saved, ..Import::default() })).await?;
    Ok((session.likely_state().await?, scan))
}

/// Brings a session level with its files, and watches them. A failure meets the next caller who changes one.
pub(crate) async fn refresh(session: &Session, changed: Changed) {
    let (key, watcher) = (&session.key, &session.disk().watcher);
    match Box::pin(try_refresh(session, changed)).await {
        Ok(()) => {}
        Err(Error::File(FileError::BeingWritten(_))) => watcher.retry(key),
        Err(error @ (Error::File(_) | Error::NotFound { .. })) => {
            tracing::debug!(session = %key.session, %error, "the files cannot be followed for now");
        }
        Err(error) => {
            tracing::warn!(session = %key.session, %error, "could not follow the files");
            if !matches!(error, Error::Page(_) | Error::Crashed) {
                watcher.retry(key);
            }
        }
    }
}

async fn try_refresh(session: &Session, changed: Changed) -> Result<()> {
    let (lock, watcher) = (session.lock_chain().await?, &session.disk().watcher);
    let state = session.likely_state().await?;
    let Some(file) = &state.record.file else { return Ok(()) };
    discard_staged(session, file).await?;
    if !file.watch || state.record.review.is_none() {
        watcher.forget(&session.key);
        return settled(session, &lock).await.map(drop);
    }
    // Most of what the watcher sees are our own writes, and a large site is not scanned for those.
    if let Some(files) = changed.filter(|_| !file.pending_write) {
        let (site, head) = (session.site(&state.record), session.head(&state).await?);
        let paths: Vec<_> = files.iter().map(|file| site.path_of(file)).collect();
        if paths.iter().all(|path| head.files.contains(path))
            && saved_entry(session, file).await?.is_none()
            && are_as_known(session, &state, file, &paths).await?
        {
            return Ok(());
        }
    }
    // Even a page that cannot be read now is watched, for the save that mends it.
    let entry = session.disk().project.join(&file.path);
    watcher.watch_also(&session.key, [entry.clone()]);
    let (_, Scan { mut looked_at, .. }) = take_in_everything(session, &lock).await?;
    looked_at.insert(entry);
    watcher.watch(&session.key, looked_at);
    Ok(())
}

/// Removes what a crash left staged for a version that was never committed. No change may be under way.
pub(crate) async fn discard_staged(session: &Session, file: &SourceFile) -> Result<()> {
    let copy = session.disk().working_copy(&session.key, file);
    if file.write_back
        && !file.pending_write
        && let Err(error) = blocking(move || copy.roll_back()).await?
    {
        tracing::warn!(session = %session.id(), %error, "could not remove what was staged");
    }
    Ok(())
}
