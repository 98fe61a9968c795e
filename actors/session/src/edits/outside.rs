//! What has changed since some notes were sent, other than through us.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use agentic_html_engine::Diff;
use agentic_html_files::{FileId, read_source};
use agentic_html_model::{Baseline, FileMap, Id, Note, NoteNo, Origin, Slot, SourceChange, VersionNo};
use agentic_html_store::Write;

use super::report::FileEdit;
use crate::{
    Result, Session, Snapshot,
    chain::{Change, Draft, Text, sources},
    cores::blocking,
    site::plain_path,
    state::State,
};

pub(super) struct OutsideEdit {
    pub(super) head: Arc<Snapshot>,
    /// The heads from when the first of the notes was sent.
    since: Vec<Arc<Snapshot>>,
    /// The site's files that changed, each with a version that shows it as it was.
    pub(super) held: BTreeMap<String, Arc<Snapshot>>,
    /// Those whose earlier bytes no version had. Guests read versions, so such a copy never goes into one.
    pub(super) sources: BTreeMap<String, SourceChange>,
    /// They keep the `after` of each of `sources`.
    pub(super) blobs: Vec<Write>,
}

impl OutsideEdit {
    /// If there are any `paths`, only changes to those count.
    pub(super) async fn find(
        session: &Session,
        state: &State,
        notes: &[Id<NoteNo>],
        paths: &[String],
    ) -> Result<Self> {
        let mut notes: Vec<&Note> = notes.iter().filter_map(|id| Some(&*state.any_note(*id)?.note)).collect();
        notes.sort_by_key(|note| (baseline_of(note).version, note.taken_back.is_some(), note.number));
        let now = Baseline { version: state.record.head, sources: None };
        let baseline = notes.first().map_or(now, |note| baseline_of(note));
        let edit = Self::since(session, state, baseline, &[], paths).await?;

        // The save that reopened a note may have been the very edit, made to take the place of a patch.
        let earlier = notes.iter().filter_map(|note| note.taken_back.as_ref()?.baseline);
        match earlier.min_by_key(|baseline| baseline.version).filter(|_| edit.is_empty()) {
            Some(earlier) => {
                let replaced: Vec<_> = notes.iter().map(|note| note.number).collect();
                Self::since(session, state, earlier, &replaced, paths).await
            }
            None => Ok(edit),
        }
    }

    /// The patches that named only notes among `replaced` are taken never to have been made.
    async fn since(
        session: &Session,
        state: &State,
        baseline: Baseline,
        replaced: &[NoteNo],
        paths: &[String],
    ) -> Result<Self> {
        let head = session.head(state).await?;
        let since = session.heads_from(state, baseline.version.min(head.id.part)).await?;
        let sent = since.first().unwrap_or(&head).clone();
        let mut copies = match baseline.sources.filter(|_| sources::has_sources(state)) {
            Some(list) => Some(sources::load(session, state, list).await?),
            None => None,
        };

        // Each file counts from the last time that a change of ours touched it.
        let is_ours = |Snapshot { version, .. }: &Snapshot| match version.origin {
            Origin::OutsideEdit | Origin::Assets => false,
            Origin::Patch => {
                version.notes.is_empty() || !version.notes.values().all(|note| replaced.contains(note))
            }
            _ => true,
        };
        let mut counts_from = BTreeMap::new();
        for ours in since.iter().skip(1).filter(|it| is_ours(it)).collect::<Vec<_>>() {
            let before = ours.version.compared_with().unwrap_or(ours.id.part);
            for path in session.snapshot_in(&state.record, before).await?.files.differences(&ours.files) {
                if let (Some(copies), Some(file)) = (&mut copies, ours.files.get(&path)) {
                    copies.insert(&path, file.clone());
                }
                counts_from.insert(path, ours.clone());
            }
            if let Some(copies) = copies.as_mut().filter(|_| ours.version.origin != Origin::Patch) {
                for (path, change) in session.contents().edits(&session.key, ours.id.part).await?.sources {
                    copies.set(&path, change.after.map_or(Slot::Absent, Slot::File));
                }
            }
        }

        // A page that joined later is in the earlier versions too, but as it was when it joined.
        let joined = session.contents().joined(&session.key, &state.record).await?;
        let joined_later: BTreeSet<_> = joined
            .iter()
            .filter(|it| it.until >= sent.id.part && sent.files.digest(&it.path) == Some(it.file.digest()))
            .map(|it| &it.path)
            .collect();
        let is_only_copied = |path: &String| {
            let Some(copy) = copies.as_ref().and_then(|copies| copies.digest(path)) else { return false };
            let then = counts_from.get(path).unwrap_or(&sent).files.digest(path);
            then.is_none() || (then != Some(copy) && joined_later.contains(path))
        };
        let named: Vec<_> = paths.iter().map(|path| plain_path(path)).collect();
        let counts = |path: &String| named.is_empty() || named.iter().any(|name| is_within(path, name));

        let suspects = sent.files.differences(&head.files).into_iter().chain(counts_from.keys().cloned());
        let changed = suspects.filter(counts).filter_map(|path| {
            let then = counts_from.get(&path).unwrap_or(&sent).clone();
            let was = match is_only_copied(&path) {
                true if then.files.contains(&path) => return None,
                true => copies.as_ref()?.digest(&path),
                false => then.files.digest(&path),
            };
            (was != head.files.digest(&path)).then_some((path, then))
        });
        let held = without_unused(session, state, &head, changed.collect()).await?;
        let is_source = |path: &String| {
            counts(path) && (is_only_copied(path) || !(head.files.contains(path) || held.contains_key(path)))
        };
        let (sources, blobs) = match &copies {
            Some(copies) => changed_sources(session, state, copies, is_source).await?,
            None => Default::default(),
        };
        Ok(Self { head, since, held, sources, blobs })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.held.is_empty() && self.sources.is_empty()
    }

    pub(super) fn warnings(&self, paths: &[String]) -> Option<String> {
        let is_unchanged =
            |name: &String| !self.held.keys().chain(self.sources.keys()).any(|path| is_within(path, name));
        let unchanged: Vec<_> =
            paths.iter().map(|path| plain_path(path)).filter(is_unchanged).take(10).collect();
        let why = "It is unchanged, or is a file of which no copy is kept: hidden, ignored by git, or past the limits";
        (!unchanged.is_empty()).then(|| format!("No change was recorded in {}. {why}.", unchanged.join(", ")))
    }

    /// The sources come first, since they are what was edited.
    pub(super) async fn diffs(&self, session: &Session, state: &State) -> Result<Vec<FileEdit>> {
        let mut files = Vec::new();
        for (path, SourceChange { before, .. }) in &self.sources {
            let old = session.contents().read_file(&session.key, &before.clone().unwrap_or_default()).await?;
            let (site, path, limit) =
                (session.site(&state.record), path.clone(), session.limits().page_bytes as u64);
            let diff = move || {
                let new = read_source(&site, &path, limit).unwrap_or_default();
                FileEdit::ungated(path, None, Diff::of_bytes(&old, &new))
            };
            files.push(blocking(diff).await?);
        }
        for (path, then) in
            self.held.iter().filter(|(path, _)| !self.sources.contains_key(*path)).collect::<Vec<_>>()
        {
            let mut diff = Diff::default();
            if FileId::Held(path.clone()).can_be_merged() {
                let (old, new) = (
                    session.read_or_empty(then, path).await?,
                    session.read_or_empty(&self.head, path).await?,
                );
                diff = session.cores().run_over(new.len(), move || Diff::of_bytes(&old, &new)).await?;
            }
            files.push(FileEdit::ungated(path.clone(), None, diff));
        }
        Ok(files)
    }

    /// The head without the edit, as a side version.
    pub(super) async fn before(&self, session: &Session) -> Result<Draft> {
        let mut draft = Draft { fork: true, ..Draft::new(self.head.clone(), Origin::BeforeRecorded) };
        for (path, then) in &self.held {
            let change = if *path == then.entry {
                let (kind, bytes) = (then.kind_of(path), session.read(then, path).await?);
                Change::Read(session.cores().run(move || Text::new(kind, bytes)).await?)
            } else {
                Change::Restored(then.files.slot(path).cloned().unwrap_or(Slot::Absent))
            };
            draft.changes.insert(path.clone(), change);
        }
        Ok(draft)
    }

    /// A head that has just the files of `before`.
    pub(super) fn version_like(&self, before: &Draft) -> Option<VersionNo> {
        let files = before.files();
        self.since.iter().rfind(|earlier| earlier.files.differences(&files).is_empty()).map(|it| it.id.part)
    }
}

fn baseline_of(note: &Note) -> Baseline {
    note.baseline.unwrap_or(Baseline { version: note.made_on, sources: None })
}

/// `name` is the file, or a folder that it lies in.
fn is_within(path: &str, name: &str) -> bool {
    let rest = path.strip_prefix(name.trim_end_matches('/'));
    matches!(name, "" | ".") || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A file that has left the head was deleted only if the disk lacks it too.
async fn without_unused(
    session: &Session,
    state: &State,
    head: &Arc<Snapshot>,
    mut changed: BTreeMap<String, Arc<Snapshot>>,
) -> Result<BTreeMap<String, Arc<Snapshot>>> {
    let (site, head, is_local) = (session.site(&state.record), head.clone(), state.record.file.is_some());
    blocking(move || {
        changed.retain(|path, _| head.files.contains(path) || (is_local && site.is_vacant(path)));
        changed
    })
    .await
}

async fn changed_sources(
    session: &Session,
    state: &State,
    old: &FileMap,
    counts: impl Fn(&String) -> bool,
) -> Result<(BTreeMap<String, SourceChange>, Vec<Write>)> {
    let (new, blobs) = sources::read(session, state, old.clone()).await?;
    let (site, paths) = (session.site(&state.record), old.differences(&new).into_iter().filter(counts));
    let change = |path: String| {
        (SourceChange { before: old.get(&path).cloned(), after: new.get(&path).cloned() }, path)
    };
    let changes: Vec<_> = paths.map(change).collect();
    // A file that is still there has only come to be ignored, or has outgrown the limits.
    let is_real =
        move |(change, path): &(SourceChange, String)| change.after.is_some() || !site.has_source(path);
    let real =
        blocking(move || changes.into_iter().filter(is_real).map(|(change, path)| (path, change)).collect());
    Ok((real.await?, blobs))
}
