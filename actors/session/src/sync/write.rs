//! Gets a new head into its files, and keeps a save that gets there first.

use std::{collections::BTreeMap, mem, sync::Arc};

use agentic_html_files::{FileId, FileKind, FileWrite, OnDisk, Outcome, merge};
use agentic_html_model::{Hash, Origin, Slot, SourceFile};

use super::{
    WriteBack,
    author::outside_author,
    import::{Import, import, read_entry},
};
use crate::{
    Result, Session, Snapshot,
    actor::{Committed, Files, mark_written},
    chain::{self, Change, Draft, Prepared, Text},
    cores::{blocking, in_place},
    session::ChainLock,
    state::{State, Turn},
};

/// Prepares a version, and commits it with its files. `decide` is its turn.
///
/// The files are staged first, so a read-only file or a full disk refuses the whole change.
pub(super) async fn commit<T: Send + 'static>(
    session: &Session,
    lock: &ChainLock,
    state: &State,
    mut draft: Draft,
    decide: impl FnOnce(&mut Turn, Prepared) -> Result<T> + Send + 'static,
) -> Result<Committed<T>> {
    let file = state.record.file.as_ref().filter(|_| !draft.fork);
    let (unwritten, writes) = match file {
        Some(file) => writes_for(session, file, &mut draft).await?,
        None => Default::default(),
    };
    let (prepared, fresh) = Box::pin(chain::prepare(session, lock, state, draft)).await?;
    let files = match file.filter(|file| file.write_back && !writes.is_empty()) {
        Some(file) => Some(stage(session, file, writes, prepared.snapshot.version.hash).await?),
        None => None,
    };
    let has_files = files.is_some();
    let committed = session.decide_with_files(files, move |turn| {
        if let Some(file) = &mut turn.state.record.file {
            file.pending_write |= has_files;
            file.unwritten.extend(unwritten);
        }
        decide(turn, prepared)
    });
    committed.await.inspect(|_| fresh.cache(session))
}

async fn stage(session: &Session, file: &SourceFile, writes: Vec<FileWrite>, entry: Hash) -> Result<Files> {
    let copy = session.disk().working_copy(&session.key, file);
    Ok(Files { staged: in_place(move || copy.stage(writes)).await??, entry })
}

/// The draft's writes, and what each of its files but the entry holds until they are made.
async fn writes_for(
    session: &Session,
    file: &SourceFile,
    draft: &mut Draft,
) -> Result<(BTreeMap<String, Option<Hash>>, Vec<FileWrite>)> {
    let (mut unwritten, mut writes, parent) =
        (BTreeMap::new(), mem::take(&mut draft.source_writes), &draft.parent);
    for (path, change) in draft.changes.iter().filter(|(_, change)| change.is_for_disk()) {
        let bytes = match change {
            Change::Restored(Slot::File(old)) if file.write_back => {
                Some(session.contents().read_file(&session.key, old).await?)
            }
            change => change.text().map(|text| text.bytes.clone()),
        };
        if *path == parent.entry {
            writes.push(FileWrite { file: FileId::Entry, from: Some(file.disk_hash), bytes });
            continue;
        }
        let from = match (file.unwritten.get(path), parent.files.get(path)) {
            (Some(&on_disk), _) => on_disk,
            // The digest of several pieces is not the hash of their bytes.
            (None, Some(old)) if old.chunks.len() > 1 => Some(Hash::of(&session.read(parent, path).await?)),
            (None, _) => parent.files.digest(path),
        };
        unwritten.insert(path.clone(), from);
        writes.push(FileWrite { file: FileId::Held(path.clone()), from, bytes });
    }
    Ok((unwritten, writes))
}

/// Every file in which the head is ahead of the disk, with what it holds there.
fn pending(file: &SourceFile, head: &Snapshot) -> Vec<(FileId, String, Option<Hash>)> {
    let entry = (file.disk_hash != head.version.hash)
        .then(|| (FileId::Entry, head.entry.clone(), Some(file.disk_hash)));
    let others = file.unwritten.iter().map(|(path, from)| (FileId::Held(path.clone()), path.clone(), *from));
    entry.into_iter().chain(others).collect()
}

pub(super) async fn finish_pending(session: &Session, lock: &ChainLock, state: &State) -> Result<()> {
    let Some(file) = &state.record.file else { return Ok(()) };
    let (head, copy) = (session.head(state).await?, session.disk().working_copy(&session.key, file));
    let outcome = match blocking(move || copy.resume()).await?? {
        Some(outcome) => outcome,
        // Only its journal knew of the sources that went with it, and the rest must not go alone.
        None if has_sources(&head) => Outcome::Declined,
        None => {
            let mut writes = Vec::new();
            for (id, path, from) in pending(file, &head) {
                let bytes =
                    if head.files.contains(&path) { Some(session.read(&head, &path).await?) } else { None };
                writes.push(FileWrite { file: id, from, bytes });
            }
            let Files { staged, .. } = stage(session, file, writes, head.version.hash).await?;
            blocking(move || staged.apply()).await??
        }
    };
    let entry = head.version.hash;
    let mark = move |turn: &mut Turn| {
        mark_written(turn, entry);
        Ok(())
    };
    match outcome {
        Outcome::Written => session.decide(mark).await,
        Outcome::Declined => yield_to_save(session, lock).await.map(drop),
    }
}

fn has_sources(snapshot: &Snapshot) -> bool {
    snapshot.version.touched.as_ref().is_some_and(|touched| !touched.sources.is_empty())
}

/// The head never reached the files. What they hold becomes a version, and so does the merge of the two.
/// If there is none, the notes that the head answered are still to be done.
pub(super) async fn yield_to_save(session: &Session, lock: &ChainLock) -> Result<WriteBack> {
    let state = session.likely_state().await?;
    let Some(file) = &state.record.file else { return Ok(WriteBack::Skipped) };
    let ours = session.head(&state).await?;
    let saved = if file.dev_server.is_some() { None } else { read_entry(session, &file.path, None).await? };
    let merged =
        merge_with_disk(session, &state, file, &ours, saved.as_ref().map(|page| page.bytes().clone()))
            .await?;
    let taken_in =
        Import { saved, drops_unwritten: true, lost: Some(ours.id.part), is_quiet: merged.is_some() };
    Box::pin(import(session, lock, &state, taken_in)).await?;
    let Some(merged) = merged else { return Ok(WriteBack::Conflict) };

    let state = session.likely_state().await?;
    let mut draft = Draft {
        author: Some(outside_author()),
        ..Draft::new(session.head(&state).await?, Origin::OutsideEdit)
    };
    for (path, on_disk, text) in merged {
        // Yet another save has come since the merge.
        if draft.parent.files.digest(&path) != on_disk {
            return Ok(WriteBack::Conflict);
        }
        draft.changes.insert(path, Change::Written(text));
    }
    if draft.differences().next().is_some() {
        chain::add_references(session, &state.record, &mut draft).await?;
        let decide = |turn: &mut Turn, prepared: Prepared| prepared.commit_in(turn);
        // If it is declined in turn, the write stays pending and is merged with that save.
        if commit(session, lock, &state, draft, decide).await?.1.transpose()? == Some(Outcome::Declined) {
            session.disk().watcher.retry(&session.key);
        }
    }
    Ok(WriteBack::Merged)
}

/// For each pending file, what the disk holds and its merge with ours. `None` if any of them has no merge.
async fn merge_with_disk(
    session: &Session,
    state: &State,
    file: &SourceFile,
    ours: &Snapshot,
    entry: Option<Arc<[u8]>>,
) -> Result<Option<Vec<(String, Option<Hash>, Text)>>> {
    // Going back means the files as they were, so it is merged with nothing.
    let can_merge = ours.version.origin != Origin::Checkout && !has_sources(ours);
    let Some(parent) = ours.version.parent.filter(|_| can_merge) else { return Ok(None) };
    let (parent, limit) = (session.snapshot_in(&state.record, parent).await?, session.limits().page_bytes);
    let mut merged = Vec::new();
    for (id, path, from) in pending(file, ours) {
        let Some(own) = ours.files.get(&path).cloned().filter(|_| parent.files.digest(&path) == from) else {
            return Ok(None);
        };
        let (base, bytes) = (session.read_or_empty(&parent, &path).await?, session.read(ours, &path).await?);
        let (copy, name, entry) =
            (session.disk().working_copy(&session.key, file), path.clone(), entry.clone());
        let merge_one = move || {
            let theirs = match (&id, copy.read(&name, limit as u64).ok()?) {
                (FileId::Entry, _) => entry,
                (_, Some(OnDisk::Bytes(theirs))) => Some(theirs),
                (_, Some(OnDisk::Missing)) => None,
                _ => return None,
            };
            let on_disk = theirs.as_deref().map(Hash::of);
            if on_disk == from {
                return Some((name, on_disk, Text { file: own, bytes, parsed: None, edit: None }));
            }
            let both = merge(&base, &theirs.filter(|_| id.can_be_merged())?, &bytes).ok()?;
            (1..=limit).contains(&both.len()).then(|| (name, on_disk, Text::new(FileKind::Page, both.into())))
        };
        let Some(one) = session.cores().run(merge_one).await? else { return Ok(None) };
        merged.push(one);
    }
    Ok(Some(merged))
}
