//! Going back to a version brings back all of its files.

use std::{mem, sync::Arc};

use agentic_html_files::{FileKind, OnDisk};
use agentic_html_model::{Id, Mark, Note, NoteState, Origin, Slot, Slots, SourceFile, VersionNo};

use crate::{
    Error, Made, Result, Session, Snapshot, app,
    chain::{self, Change, Draft, Text, sources},
    cores::blocking,
    session::ChainLock,
    site,
    state::State,
    sync::{self, outside_author, publish},
};

/// Makes a copy of `target` the head.
pub async fn checkout(session: &Session, target: Id<VersionNo>, keep_notes: bool) -> Result<Made> {
    let checkout = async {
        let (target, lock) = (session.snapshot(target).await?, session.lock_chain().await?);
        let (state, scan) = sync::take_in_everything(session, &lock).await?;
        app::refuse_guest(session, &state.record)?;
        if let Some(earlier) = sync::earlier_reply(session, &state).await? {
            return Ok(earlier);
        }
        let state = sync::check(session, state, |state| state.check_lock(&session.call)).await?;
        let (state, draft) =
            Box::pin(prepare(session, &lock, state, target.id.part, scan.into_doubtful())).await?;

        publish(session, &lock, &state, draft, (), move |turn, mut version| {
            turn.state.check_lock(turn.call)?;
            if !keep_notes {
                let lost = mem::take(&mut version.notes.taken_back);
                for note in
                    turn.state.notes_where(|note| note.state.is_pending() || lost.contains_key(&note.number))
                {
                    turn.put_note(Note { state: NoteState::Dropped, held: false, taken_back: None, ..note });
                }
            }
            version.commit_in(turn)
        })
        .await
    };
    session.once(checkout).await
}

/// With the state that the draft builds on, which has another head if the disk held something unseen.
async fn prepare(
    session: &Session,
    lock: &ChainLock,
    mut state: Arc<State>,
    number: VersionNo,
    doubtful: Vec<String>,
) -> Result<(Arc<State>, Draft)> {
    let (target, head) = (session.snapshot_in(&state.record, number).await?, session.head(&state).await?);
    let Later { heads: later, originals } = Later::than(session, &state, &target).await?;
    let wanted = match &state.record.file {
        Some(_) => local_files(session, &state, &target, &head, &originals, doubtful).await?,
        None => uploaded_files(&target, &head, &originals),
    };
    let mut draft = Draft { copy_of: Some(number), ..Draft::new(head.clone(), Origin::Checkout) };
    draft.takes_back = later.iter().map(|it| it.id.part).collect();
    let entry = session.document(&target, &target.entry).await?;
    let entry = session.cores().run_over(entry.bytes().len(), || Text::of_page(entry)).await?;
    // An entry that would not change is not written, so that a folder that has lost it can still go back.
    let is_on_disk = |file: &SourceFile| {
        let may_be_missing = file.folder.is_some() || file.dev_server.is_some();
        may_be_missing && [file.disk_hash, head.version.hash] == [target.version.hash; 2]
    };
    let entry = if state.record.file.as_ref().is_some_and(is_on_disk) {
        Change::Read(entry)
    } else {
        Change::Written(entry)
    };
    draft.changes.insert(target.entry.clone(), entry);
    draft.changes.extend(
        wanted
            .into_iter()
            .filter(|(path, _)| *path != head.entry)
            .map(|(path, slot)| (path, Change::Restored(slot))),
    );

    let mut changes = Vec::new();
    for version in later
        .iter()
        .filter(|it| it.version.touched.as_ref().is_some_and(|it| !it.sources.is_empty()))
        .collect::<Vec<_>>()
    {
        changes.extend(session.contents().edits(&session.key, version.id.part).await?.sources);
    }
    if let Some(path) = sources::undo(session, &state, changes, &mut draft).await? {
        let path = if session.call.is_guest { "one of the page's sources" } else { &path };
        let fault = format!(
            "cannot be restored: a recorded edit would have to come out of {path}, and a later edit there is in the way"
        );
        return Err(Error::invalid("version_id", fault));
    }
    chain::add_references(session, &state.record, &mut draft).await?;
    chain::check_guest_may_bring_back(session, &state.record, &draft, &[&target], "version_id")?;

    if let Some(file) = state.record.file.clone() {
        let unseen = compare_with_disk(session, &file, &mut draft).await?;
        if unseen.differences().next().is_some() {
            chain::check_guest_may_bring_back(session, &state.record, &unseen, &[&target], "version_id")?;
            draft.parent = chain::append(session, lock, &state, unseen, |_, _| Ok(())).await?;
            state = session.likely_state().await?;
        }
    }
    Ok((state, draft))
}

/// What has been done since a version.
struct Later {
    /// Those whose change it lacks.
    heads: Vec<Arc<Snapshot>>,
    /// Each file that came into the session after it, as it was before our first edit.
    originals: Slots,
}

impl Later {
    async fn than(session: &Session, state: &State, target: &Arc<Snapshot>) -> Result<Self> {
        let mut before = target.clone();
        while let Some(parent) = before.version.parent.filter(|_| before.version.fork) {
            before = session.snapshot_in(&state.record, parent).await?;
        }
        let mut later = Self { heads: Vec::new(), originals: Slots::new() };
        for after in session.heads_from(state, VersionNo(before.id.part.0 + 1)).await? {
            let mut before = mem::replace(&mut before, after.clone());
            if let Some(number) = after.version.before {
                before = session.snapshot_in(&state.record, number).await?;
            }
            if matches!(after.version.origin, Origin::Patch | Origin::Rewrite | Origin::Recorded) {
                let changed = before.files.differences(&after.files);
                // An edit is recorded after it was made, so the target may be the build that first had it.
                let has_it = changed.iter().all(|path| target.files.digest(path) == after.files.digest(path));
                if after.version.origin == Origin::Recorded && !changed.is_empty() && has_it {
                    continue;
                }
                for path in changed.into_iter().filter(|path| !target.files.contains(path)) {
                    if let Some(file) = before.files.get(&path) {
                        later.originals.entry(path).or_insert_with(|| Slot::File(file.clone()));
                    }
                }
            }
            later.heads.push(after);
        }
        Ok(later)
    }
}

fn uploaded_files(target: &Snapshot, head: &Snapshot, originals: &Slots) -> Slots {
    let slot = |path: &str| match target.files.slot(path) {
        Some(slot) => slot.clone(),
        None if is_added(head, path) => Slot::Removed,
        None => originals.get(path).cloned().unwrap_or(Slot::Absent),
    };
    target.files.differences(&head.files).into_iter().map(|path| (path.clone(), slot(&path))).collect()
}

fn is_added(snapshot: &Snapshot, path: &str) -> bool {
    snapshot.files.get(path).is_some_and(|file| file.mark == Some(Mark::Added))
}

async fn local_files(
    session: &Session,
    state: &State,
    target: &Snapshot,
    head: &Snapshot,
    originals: &Slots,
    doubtful: Vec<String>,
) -> Result<Slots> {
    let mut on_disk = head.files.clone();
    doubtful
        .iter()
        .filter(|path| target.files.contains(path))
        .for_each(|path| on_disk.set(path, Slot::Absent));
    let differences = target.files.differences(&on_disk);
    // A version may still list a file that its pages have stopped using. That file is no longer the session's.
    let mut used = Default::default();
    if state.record.dev_server().is_some() {
        used = differences.clone();
    } else if differences.iter().any(|path| !on_disk.contains(path)) {
        let (site, joined) =
            (session.site(&state.record), session.contents().joined(&session.key, &state.record).await?);
        let is_root = |path: &&str| {
            *path == target.entry
                || site.is_in_folder(path)
                || joined.iter().any(|it| it.was_asked_for && it.path == *path)
        };
        let roots: Vec<_> = target.pages().filter(is_root).map(Into::into).collect();
        used = site::files_used_by(session, &state.record, target, &roots).await?;
    }
    let slot = |path: &str| match target.files.slot(path).filter(|_| target.files.contains(path)) {
        Some(slot) => {
            (on_disk.contains(path) || used.contains(path) || is_added(target, path)).then(|| slot.clone())
        }
        // The only file that is ever deleted is one that a patch added, and that nobody has changed.
        None if is_added(head, path) => Some(Slot::Absent),
        None => originals.get(path).cloned(),
    };
    Ok(differences.iter().filter_map(|path| Some((path.clone(), slot(path)?))).collect())
}

/// A draft of whatever the disk holds, unknown to the head, in the files that `draft` would write.
async fn compare_with_disk(session: &Session, file: &SourceFile, draft: &mut Draft) -> Result<Draft> {
    let mut unseen =
        Draft { author: Some(outside_author()), ..Draft::new(draft.parent.clone(), Origin::Assets) };
    let (limit, mut unseen_bytes) = (session.limits().of_assets(), 0);
    let restored = draft.changes.iter().filter(|(path, change)| {
        matches!(change, Change::Restored(_)) && !file.unwritten.contains_key(*path)
    });
    for (path, wanted) in restored.map(|(path, change)| (path.clone(), change.slot())).collect::<Vec<_>>() {
        let (copy, name) = (session.disk().working_copy(&session.key, file), path.clone());
        let read = move || match copy.read(&name, limit.most as u64)? {
            Some(OnDisk::Bytes(bytes)) => Ok(Some(Some(Text::new(FileKind::of(&name), bytes)))),
            Some(OnDisk::Missing) => Ok(Some(None)),
            Some(OnDisk::TooLarge(size)) => {
                Err(limit.exceeded_by(usize::try_from(size).unwrap_or(usize::MAX)))
            }
            None => Ok(None),
        };
        let Some(on_disk) = blocking(read).await?? else {
            // No page may have it any more.
            draft.changes.remove(&path);
            continue;
        };
        let digest = on_disk.as_ref().map(|text| text.file.digest());
        if digest == draft.changes[&path].digest() {
            draft.changes.insert(path, Change::Listed(wanted));
        } else if digest != draft.parent.files.digest(&path) {
            unseen_bytes += on_disk.as_ref().map_or(0, |text| text.bytes.len());
            limit.check(unseen_bytes)?;
            unseen.changes.insert(path, on_disk.map_or(Change::Listed(Slot::Absent), Change::Read));
        }
    }
    Ok(unseen)
}
