//! Turns a version's files into writes: a delta where that is smaller, and else a blob.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_engine::{Edit, EditKind};
use agentic_html_model::{CHUNK_BYTES, Edits, File, FileMap, Hash, Slot, StoredMap, Version};
use agentic_html_store::{BlobUse, Delta, NewVersion, Write};

use super::{Change, Draft, Text};
use crate::{Result, Session, Snapshot};

/// `version` is whole but for its files. `changes` must have the entry.
pub(crate) async fn first_version(
    session: &Session,
    mut version: Version,
    entry: &str,
    changes: &BTreeMap<String, Change>,
) -> Result<(Arc<Snapshot>, Vec<Write>)> {
    let others = changes.iter().filter(|(path, _)| *path != entry);
    let mut writes = store_files(session, others.filter_map(|(_, change)| change.text())).await?;
    let mut files = FileMap::default();
    changes.iter().for_each(|(path, change)| files.set(path, change.slot()));
    writes.extend(store_map(session, &mut version, &mut files, entry).await?);

    let bytes = changes.get(entry).and_then(Change::text).map(|text| text.bytes.clone()).unwrap_or_default();
    let record = version.clone();
    let pack = session.cores().run_in_place(bytes.len(), move || NewVersion::pack(record, &bytes, None));
    writes.push(Write::Version(pack.await??));
    let id = session.id().id(version.number);
    Ok((Arc::new(Snapshot { id, version, files, entry: entry.into() }), writes))
}

pub(super) async fn next_version(
    session: &Session,
    draft: Draft,
    mut version: Version,
) -> Result<(Arc<Snapshot>, Vec<Write>)> {
    let mut files = draft.files();
    let Draft { parent, mut changes, blobs: mut writes, sources, .. } = draft;
    let entry = changes.remove(&parent.entry).and_then(|change| change.text().cloned());
    let mut edits = BTreeMap::new();
    for (path, text) in changes.iter().filter_map(|(path, change)| Some((path, change.text()?))) {
        if parent.files.get(path).is_none_or(|old| old.chunks != text.file.chunks) {
            writes.extend(store_revision(session, &parent, path, text).await?);
        }
        edits.extend(
            text.edit.clone().filter(|edit| edit.kind == EditKind::Patched).map(|edit| (path.clone(), edit)),
        );
    }
    writes.extend(store_map(session, &mut version, &mut files, &parent.entry).await?);

    let (old, record) = (session.read(&parent, &parent.entry).await?, version.clone());
    let size = entry.as_ref().map_or(old.len(), |text| text.bytes.len());
    let pack = move || {
        let (new, entry) = match entry {
            Some(Text { bytes, edit: Some(edit), .. }) => (bytes, edit),
            Some(Text { bytes, .. }) => (bytes.clone(), Edit::between(&old, &bytes)),
            None => (old.clone(), Edit { kind: EditKind::Patched, splices: Vec::new() }),
        };
        NewVersion::pack(record, &new, Some((&old, &Edits { entry, files: edits, sources })))
    };
    writes.push(Write::Version(session.cores().run_in_place(size, pack).await??));
    let id = session.id().id(version.number);
    Ok((Arc::new(Snapshot { id, version, files, entry: parent.entry.clone() }), writes))
}

async fn store_revision(session: &Session, parent: &Snapshot, path: &str, text: &Text) -> Result<Vec<Write>> {
    if let (Some([base]), &[hash]) =
        (parent.files.get(path).map(|old| &old.chunks[..]), &text.file.chunks[..])
    {
        let (base, old, Text { bytes, edit, .. }) = (*base, session.read(parent, path).await?, text.clone());
        let size = bytes.len();
        let pack = move || {
            Delta::pack((base, &old), &edit.unwrap_or_else(|| Edit::between(&old, &bytes)), (hash, &bytes))
        };
        if let Some(delta) = session.cores().run_over(size, pack).await?? {
            return Ok(vec![Write::Delta(delta)]);
        }
    }
    store_files(session, [text]).await
}

/// Keeps each of them whole.
pub(crate) async fn store_files(
    session: &Session,
    texts: impl IntoIterator<Item = &Text>,
) -> Result<Vec<Write>> {
    let pieces = |Text { file, bytes, .. }: &Text| match file.chunks[..] {
        [only] => vec![(only, bytes.clone())],
        _ => file.chunks.iter().copied().zip(bytes.chunks(CHUNK_BYTES).map(Arc::from)).collect(),
    };
    let (pieces, mut writes): (Vec<_>, _) = (texts.into_iter().flat_map(pieces).collect(), Vec::new());
    for (hash, bytes) in pieces {
        writes.push(session.stage(BlobUse::Asset, hash, bytes).await?);
    }
    Ok(writes)
}

/// The record names the entry by itself, so the stored map leaves it out.
async fn store_map(
    session: &Session,
    version: &mut Version,
    files: &mut FileMap,
    entry: &str,
) -> Result<Option<Write>> {
    let page = files.get(entry).cloned().unwrap_or_default();
    (version.size, version.hash) = (page.size, page.digest());
    files.set(entry, Slot::Absent);
    let (StoredMap { base, changed }, blob) = files.store();
    (version.base, version.changed) = (base, changed);
    files.insert(entry, File::whole(version.size, version.hash));
    match blob {
        Some(blob) => session.stage(BlobUse::Asset, Hash::of(&blob), blob.into()).await.map(Some),
        None => Ok(None),
    }
}
