//! Files that a caller sends, for a session that has none on disk.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use agentic_html_files::{FileKind, MOST_FILES, Upload, media};
use agentic_html_model::{CHUNK_BYTES, File, FileMap, Hash, Id, Mark, Origin, Slot, VersionNo};
use agentic_html_store::{BlobUse, Write};

use super::whole::unless_locked;
use crate::{
    Error, Limit, Result, Session,
    chain::{Change, Draft, Text},
    state::State,
    sync::{self, publish},
};

const FILES: Limit = Limit::new("assets", MOST_FILES, "files in a version");
const PATH: Limit = Limit::new("asset_path_bytes", 1024, "bytes in an asset's path");

#[derive(Default)]
pub struct AssetChanges {
    pub uploads: Vec<Upload>,
    pub removals: Vec<String>,
    /// The head that they were worked out against, if it matters.
    pub expected: Option<Id<VersionNo>>,
    /// The caller may change a page past the gate.
    pub by_author: bool,
}

fn plain(path: &str) -> &str {
    path.strip_prefix("./").unwrap_or(path).trim_start_matches('/')
}

/// Makes a new head with these files.
pub async fn put_assets(session: &Session, changes: AssetChanges) -> Result<Id<VersionNo>> {
    let AssetChanges { uploads, removals, expected, by_author } = changes;
    let put = async {
        let (lock, state) = (session.lock_chain().await?, session.state().await?);
        if state.record.file.is_some() {
            return Err(Error::invalid(
                "session_id",
                "follows a file, whose assets are read from its folder",
            ));
        }
        if let Some(earlier) = sync::earlier_reply(session, &state).await? {
            return Ok(earlier);
        }
        let is_allowed = |state: &State| {
            state.check_lock(&session.call)?;
            expected.map_or(Ok(()), |expected| {
                state.check_version(expected).and_then(|()| state.check_head(expected))
            })
        };
        let state = sync::check(session, state, is_allowed).await?;

        let mut draft = Draft::new(session.head(&state).await?, Origin::Assets);
        // Past this many, the oldest deletions would be remembered for nothing.
        let removed =
            if draft.parent.files.removed().count() < MOST_FILES { Slot::Removed } else { Slot::Absent };
        let removals = removals
            .iter()
            .map(|path| plain(path))
            .filter(|path| *path != draft.parent.entry && draft.parent.files.contains(path));
        draft.changes = removals.map(|path| (path.into(), Change::Listed(removed.clone()))).collect();
        let (changes, blobs) =
            take_uploads(session, draft.files(), &draft.parent.entry, uploads, by_author).await?;
        draft.changes.extend(changes);
        draft.blobs = blobs;
        publish(session, &lock, &state, draft, (), unless_locked).await
    };
    Ok(session.once(put).await?.version)
}

/// The changes that `uploads` make to `files`, and the blobs of those that are only listed.
pub(crate) async fn take_uploads(
    session: &Session,
    mut files: FileMap,
    entry: &str,
    uploads: Vec<Upload>,
    by_author: bool,
) -> Result<(BTreeMap<String, Change>, Vec<Write>)> {
    let (limit, entry) = (session.limits().of_assets(), entry.to_owned());
    let size = uploads.iter().map(|upload| upload.bytes.len()).sum();
    let take = move || {
        let (mut changes, mut pieces) = (BTreeMap::<String, Change>::new(), Vec::new());
        for (index, upload) in uploads.into_iter().enumerate() {
            let path = checked_path(index, &upload.path)?.to_owned();
            // The page itself comes as `html`, and is changed by `sync_source`.
            if path == entry {
                continue;
            }
            // A first piece that was taken for a whole file needs a blob after all.
            let first = changes.get(&path).and_then(Change::text).filter(|_| upload.offset > 0);
            pieces.extend(first.map(|text| (text.file.digest(), text.bytes.clone())));
            let change = take_one(index, files.get(&path), &path, upload, by_author, &mut pieces)?;
            files.set(&path, change.slot());
            changes.insert(path, change);
        }
        let sizes: Vec<_> =
            files.iter().filter(|(path, _)| *path != entry).map(|(_, file)| file.size).collect();
        FILES.check(sizes.len())?;
        limit.check(usize::try_from(sizes.iter().sum::<u64>()).unwrap_or(usize::MAX))?;
        Ok::<_, Error>((changes, pieces))
    };
    let ((changes, pieces), mut blobs) = (session.cores().run_over(size, take).await??, Vec::new());
    for (hash, bytes) in pieces {
        blobs.push(session.stage(BlobUse::Asset, hash, bytes).await?);
    }
    Ok((changes, blobs))
}

fn checked_path(index: usize, path: &str) -> Result<&str> {
    PATH.check(path.len())?;
    let (path, invalid) = (plain(path), |fault| Err(Error::invalid(format!("assets[{index}].path"), fault)));
    if path.split('/').any(|name| name.is_empty() || name.starts_with('.') || name.contains(['\\', '\0'])) {
        return invalid("must lie under the page's folder, with no name that starts with a dot");
    }
    if media::type_of(Path::new(path)).is_none() {
        return invalid("is not a stylesheet, script, image, font or other web asset");
    }
    Ok(path)
}

fn take_one(
    index: usize,
    known: Option<&File>,
    path: &str,
    Upload { bytes, offset, .. }: Upload,
    by_author: bool,
    pieces: &mut Vec<(Hash, Arc<[u8]>)>,
) -> Result<Change> {
    let mut file = known
        .filter(|_| offset > 0)
        .cloned()
        .unwrap_or(File { mark: Some(Mark::Authored), ..File::default() });
    if file.size != offset {
        return Err(Error::invalid(
            format!("assets[{index}].offset"),
            format!("must be 0, or {}: the bytes sent so far", file.size),
        ));
    }
    let is_authored = by_author && file.mark == Some(Mark::Authored);
    let mark = |file: &File| Some(if is_authored { Mark::Authored } else { Mark::Uploaded(file.digest()) });
    let kind = FileKind::of(path);
    if offset == 0 && kind.is_editable() && bytes.len() <= CHUNK_BYTES {
        let mut text = Text::new(kind, bytes.into());
        text.file.mark = mark(&text.file);
        return Ok(Change::Read(text));
    }
    file.size += bytes.len() as u64;
    for chunk in bytes.chunks(CHUNK_BYTES) {
        file.chunks.push(pieces.push_mut((Hash::of(chunk), chunk.into())).0);
    }
    file.mark = mark(&file);
    Ok(Change::Listed(Slot::File(file)))
}
