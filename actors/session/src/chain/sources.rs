//! Copies of the project's text files, from which an edit with another tool is told and undone.

use std::{collections::BTreeMap, mem, sync::Arc};

use agentic_html_files::{FileId, FileKind, FileWrite, SourceList, merge, read_source, read_sources};
use agentic_html_model::{Baseline, File, FileMap, Hash, Slot, SourceChange, VersionNo};
use agentic_html_store::{BlobUse, StoreError, Write};

use super::{Change, Draft, Text};
use crate::{Result, Session, cores::blocking, disk::read_into_store, state::State};

/// Only a page that lies in the project has them. A running app needs no copies, as its versions hold the files.
pub(crate) fn has_sources(state: &State) -> bool {
    let file = state.record.file.as_ref().filter(|file| file.dev_server.is_none());
    file.is_some_and(|file| std::path::Path::new(&file.path).is_relative())
}

pub(crate) async fn load(session: &Session, state: &State, list: Hash) -> Result<FileMap> {
    let last = session.disk().memory(&session.key, |memory| memory.sources.clone());
    if let Some((_, sources)) = last.filter(|(hash, _)| *hash == list) {
        return Ok(sources);
    }
    let lost = || StoreError::Corrupt(format!("the list of sources {list} is missing"));
    let stored = serde_json::from_slice(&session.store().blob(&session.key, list).await?.ok_or_else(lost)?)?;
    session.contents().file_map(&session.key, &state.record, stored).await
}

/// The sources as they are now, with the writes that keep what `known` lacks.
pub(crate) async fn read(session: &Session, state: &State, known: FileMap) -> Result<(FileMap, Vec<Write>)> {
    read_listed(session, state, known, None).await
}

/// An `earlier` list spares walking the project, if it is still current.
async fn read_listed(
    session: &Session,
    state: &State,
    known: FileMap,
    earlier: Option<Arc<SourceList>>,
) -> Result<(FileMap, Vec<Write>)> {
    let (site, store) = (session.site(&state.record), &session.contents().store);
    let mut stamps = session.disk().memory(&session.key, |memory| mem::take(&mut memory.source_stamps));
    let read = read_into_store(store, &session.key.tenant, BlobUse::Source, move |keep| {
        let list = earlier.filter(|list| list.is_current()).unwrap_or_else(|| SourceList::of(&site).into());
        (read_sources(&list, &known, &mut stamps, keep), list, stamps)
    });
    let ((sources, list, stamps), writes) = read.await?;
    session
        .disk()
        .memory(&session.key, |memory| (memory.source_list, memory.source_stamps) = (Some(list), stamps));
    Ok((sources, writes))
}

/// How things are at `version`, which is or is about to be the head, and the writes that keep that.
pub(crate) async fn baseline(
    session: &Session,
    state: &State,
    version: VersionNo,
) -> Result<(Baseline, Vec<Write>)> {
    if !has_sources(state) {
        return Ok((Baseline { version, sources: None }, Vec::new()));
    }
    let latest = state
        .notes
        .values()
        .filter_map(|tracked| tracked.note.baseline)
        .max_by_key(|baseline| baseline.version);
    let latest = latest.and_then(|baseline| baseline.sources);
    let known = match latest {
        Some(list) => load(session, state, list).await?,
        None => FileMap::default(),
    };
    let earlier = session.disk().memory(&session.key, |memory| memory.source_list.clone());
    let (mut sources, mut writes) = read_listed(session, state, known, earlier).await?;
    let (stored, base) = sources.store();
    let list = serde_json::to_vec(&stored)?;
    let hash = Hash::of(&list);
    if latest != Some(hash) {
        for blob in base.into_iter().chain([list]) {
            writes.push(session.stage(BlobUse::Source, Hash::of(&blob), blob.into()).await?);
        }
    }
    session.disk().memory(&session.key, |memory| memory.sources = Some((hash, sources)));
    Ok((Baseline { version, sources: Some(hash) }, writes))
}

/// Has the draft take `changes` out of the files, oldest first as they are given. Later edits elsewhere in a file stay.
///
/// `Some` is the file in which a later edit is in the way.
pub(crate) async fn undo(
    session: &Session,
    state: &State,
    changes: Vec<(String, SourceChange)>,
    draft: &mut Draft,
) -> Result<Option<String>> {
    if !state.record.file.as_ref().is_some_and(|file| file.write_back) {
        return Ok(None);
    }
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    // A file that an edit made is left where it is.
    for (path, SourceChange { before, after }) in changes {
        by_path.entry(path).or_default().extend(before.map(|before| (before, after)));
    }
    // Each path comes once, and only its own turn changes whether the draft holds it.
    let held = draft.files();
    for (path, changes) in by_path.into_iter().filter(|(_, changes)| !changes.is_empty()) {
        let (site, name, limit) =
            (session.site(&state.record), path.clone(), session.limits().page_bytes as u64);
        let on_disk: Option<Arc<[u8]>> =
            blocking(move || read_source(&site, &name, limit)).await?.map(Into::into);
        // A version may have taken the file in since, and the draft may be changing it too.
        let planned = match draft.changes.get(&path).filter(|change| change.is_for_disk()) {
            Some(change) => change.bytes(session).await?,
            None => None,
        };
        let mut now = planned.clone().or(on_disk.clone());
        for (before, after) in changes.into_iter().rev() {
            let before = session.contents().read_file(&session.key, &before).await?;
            let after = match after {
                Some(after) => Some(session.contents().read_file(&session.key, &after).await?),
                None => None,
            };
            let Some(undone) = session.cores().run(move || undone(before, after, now)).await? else {
                return Ok(Some(path));
            };
            now = Some(undone);
        }
        if now == planned.or(on_disk.clone()) {
            continue;
        }
        if held.contains(&path) {
            if let Some(page) = now.clone().filter(|_| FileKind::of(&path) == FileKind::Page) {
                let text = session.cores().run(|| Text::new(FileKind::Page, page)).await?;
                draft.changes.insert(path, Change::Written(text));
                continue;
            }
            // The copy is private. If a page still uses the file, it comes in again from the disk.
            draft.changes.insert(path.clone(), Change::Listed(Slot::Absent));
        }
        if now == on_disk {
            continue;
        }
        let [before, after] =
            [&on_disk, &now].map(|bytes| bytes.as_ref().map(|it| File::whole(it.len() as u64, Hash::of(it))));
        for (file, bytes) in
            [(&before, &on_disk), (&after, &now)].into_iter().filter_map(|(a, b)| a.as_ref().zip(b.clone()))
        {
            draft.blobs.push(session.stage(BlobUse::Source, file.digest(), bytes).await?);
        }
        let from = before.as_ref().map(File::digest);
        draft.source_writes.push(FileWrite { file: FileId::Source(path.clone()), from, bytes: now });
        draft.sources.insert(path, SourceChange { before, after });
    }
    Ok(None)
}

/// `now` without the change from `before` to `after`. `None` if a later change is in the way.
pub(crate) fn undone(
    before: Arc<[u8]>,
    after: Option<Arc<[u8]>>,
    now: Option<Arc<[u8]>>,
) -> Option<Arc<[u8]>> {
    if now == after || now.as_ref() == Some(&before) {
        return Some(before);
    }
    merge(&after?, &before, &now?).ok().map(Into::into)
}
