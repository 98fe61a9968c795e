//! Gives an edit that was made with another tool what a patch has: a before and after, a verdict and an undo.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use agentic_html_browser::Renderer;
use agentic_html_engine::Diff;
use agentic_html_files::{FileId, read_source};
use agentic_html_model::{
    Baseline, File, FileMap, Id, Metadata, NoteNo, Origin, Slot, SourceChange, Verdict, Verification,
    VersionNo,
};
use agentic_html_store::Write;

use super::{
    patch::resolve,
    report::{FileEdit, Report, assemble},
};
use crate::{
    Error, Limit, Made, Result, Session, Snapshot,
    chain::{self, Change, Draft, Text, sources},
    cores::blocking,
    render::Rendition,
    site::plain_path,
    state::State,
    sync::{self, Admitted, admit, publish},
    verify::{self, Subject, VerifyOptions},
};

/// A build may still be writing while the edit is verified.
const ATTEMPTS: usize = 3;
const PATHS: Limit = Limit::new("paths", 10_000, "paths");

pub struct Recording {
    pub notes: Vec<Id<NoteNo>>,
    /// If there are any, only changes to these count.
    pub paths: Vec<String>,
    pub summary: Option<String>,
    pub verify: Option<VerifyOptions>,
    pub resolve: bool,
}

pub async fn record(session: &Session, renderer: &Renderer, recording: Recording) -> Result<Made<Report>> {
    if recording.notes.is_empty() {
        return Err(Error::invalid("annotation_ids", "is empty. Name the notes that the edit answers"));
    }
    Limit::new("notes", session.limits().notes, "notes in a call").check(recording.notes.len())?;
    PATHS.check(recording.paths.len())?;
    session.limits().check_text(recording.summary.as_deref().unwrap_or_default())?;
    recording.verify.iter().try_for_each(VerifyOptions::check)?;
    let record = async {
        for _ in 1..ATTEMPTS {
            match Box::pin(try_record(session, renderer, &recording)).await {
                Err(Error::Stale { .. }) => {}
                outcome => return outcome,
            }
        }
        Box::pin(try_record(session, renderer, &recording)).await
    };
    session.once(record).await
}

async fn try_record(session: &Session, renderer: &Renderer, recording: &Recording) -> Result<Made<Report>> {
    let (state, edit) = {
        let (state, scan) = sync::take_in_everything(session, &session.lock_chain().await?).await?;
        scan.unsettled.map_or(Ok(()), |path| Err(agentic_html_files::FileError::BeingWritten(path)))?;
        let is_allowed = |state: &State| {
            recording.notes.iter().try_for_each(|&id| state.sent_note(id).map(drop))?;
            state.check_lock(&session.call)
        };
        let state = sync::check(session, state, is_allowed).await?;
        let edit = Box::pin(OutsideEdit::find(session, &state, recording)).await?;
        (state, edit)
    };
    if edit.held.is_empty() && edit.sources.is_empty() {
        return sync::earlier_reply(session, &state).await?.ok_or(Error::NothingChanged);
    }
    let notes: Vec<_> = recording.notes.iter().map(|id| id.part).collect();
    let (mut draft, mut report) =
        assemble(edit.head.clone(), Origin::Recorded, edit.diffs(session, &state).await?);
    let before = edit.before(session).await?;
    report.warnings.extend(edit.warnings(recording));
    report.verification = match recording.verify.clone() {
        Some(options) => Box::pin(edit.verify(session, renderer, &before, notes.clone(), options)).await?,
        None => {
            Verification::new(Verdict::DomOnly, "The edit was recorded as it is. Pixels were not compared.")
        }
    };

    let lock = session.lock_chain().await?;
    let Admitted::<()>::On(mut state) = admit(session, &lock, edit.head.id, false, &[]).await? else {
        return Err(Error::Busy);
    };
    let before = match edit.version_like(&before) {
        Some(version) => version,
        None => {
            let fork =
                chain::append(session, &lock, &state, before, |turn, _| turn.state.check_lock(turn.call))
                    .await?;
            state = session.likely_state().await?;
            fork.id.part
        }
    };
    draft.notes = notes.iter().copied().enumerate().collect();
    draft.metadata =
        recording.summary.clone().map(|summary| Metadata { agent: None, prompt_summary: Some(summary) });
    (draft.before, draft.sources, draft.blobs) =
        (Some((before, edit.held.into_keys().collect())), edit.sources, edit.blobs);
    let resolved =
        if recording.resolve && report.verification.verdict != Verdict::Failed { notes } else { Vec::new() };
    publish(session, &lock, &state, draft, report, move |turn, version| {
        turn.state.check_lock(turn.call)?;
        version.commit_in(turn)?;
        resolve(turn, &resolved);
        Ok(())
    })
    .await
}

/// What has changed since some notes were sent, other than through us.
struct OutsideEdit {
    head: Arc<Snapshot>,
    /// The heads from when the first of the notes was sent.
    since: Vec<Arc<Snapshot>>,
    /// The head's files that changed, each with where it is as it was.
    held: BTreeMap<String, Was>,
    sources: BTreeMap<String, SourceChange>,
    /// They keep the `after` of each of `sources`.
    blobs: Vec<Write>,
}

enum Was {
    In(Arc<Snapshot>),
    /// No version held it then.
    Source(File),
}

impl OutsideEdit {
    async fn find(session: &Session, state: &State, recording: &Recording) -> Result<Self> {
        let notes = recording.notes.iter().filter_map(|id| Some(&*state.any_note(*id)?.note));
        let baselines =
            notes.map(|note| note.baseline.unwrap_or(Baseline { version: note.made_on, sources: None }));
        let (head, baseline) =
            (session.head(state).await?, baselines.min_by_key(|it| it.version).ok_or(Error::NothingChanged)?);
        let since = session.heads_from(state, baseline.version.min(head.id.part)).await?;
        let sent = since.first().unwrap_or(&head).clone();
        let mut old_sources = match baseline.sources.filter(|_| sources::has_sources(state)) {
            Some(list) => Some(sources::load(session, state, list).await?),
            None => None,
        };

        // Each file counts from the last time that a change of ours touched it.
        let mut counts_from = BTreeMap::new();
        for ours in since
            .iter()
            .skip(1)
            .filter(|it| !matches!(it.version.origin, Origin::OutsideEdit | Origin::Assets))
            .collect::<Vec<_>>()
        {
            let before = session
                .snapshot_in(&state.record, ours.version.compared_with().unwrap_or(ours.id.part))
                .await?;
            counts_from
                .extend(before.files.differences(&ours.files).into_iter().map(|path| (path, ours.clone())));
            if let Some(old_sources) = old_sources.as_mut().filter(|_| ours.version.origin != Origin::Patch) {
                for (path, change) in session.contents().edits(&session.key, ours.id.part).await?.sources {
                    old_sources.set(&path, change.after.map_or(Slot::Absent, Slot::File));
                }
            }
        }
        let named: Vec<_> = recording.paths.iter().map(|path| plain_path(path)).collect();
        let counts = |path: &String| named.is_empty() || named.iter().any(|name| is_within(path, name));

        let mut held = BTreeMap::new();
        let suspects: BTreeSet<_> =
            sent.files.differences(&head.files).into_iter().chain(counts_from.keys().cloned()).collect();
        for path in suspects.into_iter().filter(|path| counts(path) && head.files.contains(path)) {
            let then = counts_from.get(&path).unwrap_or(&sent);
            let as_source =
                old_sources.as_ref().and_then(|old| old.get(&path)).filter(|_| !then.files.contains(&path));
            if then.files.digest(&path).or(as_source.map(File::digest)) != head.files.digest(&path) {
                held.insert(path, as_source.cloned().map_or_else(|| Was::In(then.clone()), Was::Source));
            }
        }
        let (sources, blobs) = match old_sources {
            Some(old) => {
                changed_sources(session, state, &old, |path| counts(path) && !head.files.contains(path))
                    .await?
            }
            None => Default::default(),
        };
        Ok(Self { head, since, held, sources, blobs })
    }

    fn warnings(&self, recording: &Recording) -> Option<String> {
        let is_unchanged =
            |name: &String| !self.held.keys().chain(self.sources.keys()).any(|path| is_within(path, name));
        let unchanged: Vec<_> =
            recording.paths.iter().map(|path| plain_path(path)).filter(is_unchanged).take(10).collect();
        let why = "It is unchanged, or is a file of which no copy is kept: hidden, ignored by git, or past the limits";
        (!unchanged.is_empty()).then(|| format!("No change was recorded in {}. {why}.", unchanged.join(", ")))
    }

    async fn old_bytes(&self, session: &Session, path: &str) -> Result<Arc<[u8]>> {
        match &self.held[path] {
            Was::In(then) => session.read_or_empty(then, path).await,
            Was::Source(file) => session.contents().read_file(&session.key, file).await,
        }
    }

    /// The sources come first, since they are what was edited.
    async fn diffs(&self, session: &Session, state: &State) -> Result<Vec<FileEdit>> {
        let mut files = Vec::new();
        for (path, SourceChange { before, .. }) in &self.sources {
            let old = session.contents().read_file(&session.key, &before.clone().unwrap_or_default()).await?;
            let (site, path, limit) =
                (session.site(&state.record), path.clone(), session.limits().page_bytes as u64);
            let diff = move || {
                FileEdit::ungated(
                    path.clone(),
                    None,
                    Diff::of_bytes(&old, &read_source(&site, &path, limit).unwrap_or_default()),
                )
            };
            files.push(blocking(diff).await?);
        }
        for path in self.held.keys() {
            let mut diff = Diff::default();
            if FileId::Held(path.clone()).can_be_merged() {
                let (old, new) =
                    (self.old_bytes(session, path).await?, session.read(&self.head, path).await?);
                diff = session.cores().run_over(new.len(), move || Diff::of_bytes(&old, &new)).await?;
            }
            files.push(FileEdit::ungated(path.clone(), None, diff));
        }
        Ok(files)
    }

    /// The head without the edit, as a side version.
    async fn before(&self, session: &Session) -> Result<Draft> {
        let mut draft = Draft { fork: true, ..Draft::new(self.head.clone(), Origin::BeforeRecorded) };
        for (path, was) in &self.held {
            let change = match was {
                Was::In(then) if *path != then.entry => {
                    Change::Restored(then.files.slot(path).cloned().unwrap_or(Slot::Absent))
                }
                _ => {
                    let (kind, bytes) = (self.head.kind_of(path), self.old_bytes(session, path).await?);
                    Change::Read(session.cores().run(move || Text::new(kind, bytes)).await?)
                }
            };
            draft.changes.insert(path.clone(), change);
        }
        Ok(draft)
    }

    /// A head that has just the files of `before`.
    fn version_like(&self, before: &Draft) -> Option<VersionNo> {
        let files = before.files();
        self.since.iter().rfind(|earlier| earlier.files.differences(&files).is_empty()).map(|it| it.id.part)
    }

    async fn verify(
        &self,
        session: &Session,
        renderer: &Renderer,
        before: &Draft,
        notes: Vec<NoteNo>,
        options: VerifyOptions,
    ) -> Result<Verification> {
        let (mut before, after) =
            (Rendition::of_draft(session, before).await?, Rendition::of(session, self.head.clone()).await?);
        for (path, change) in &self.sources {
            before = change.before.iter().fold(before, |before, file| before.with_unheld(path, file));
        }
        if before.files.differences(&after.files).is_empty() {
            let summary = "Not verified: no file that a page loads has changed. If a tool builds the site, build it and record again.";
            return Ok(Verification::new(Verdict::Inconclusive, summary));
        }
        verify::change(
            session,
            renderer,
            Subject { before, after, edits: Vec::new(), notes, is_recorded: true },
            options,
        )
        .await
    }
}

/// `name` is the file, or a folder that it lies in.
fn is_within(path: &str, name: &str) -> bool {
    path.strip_prefix(name.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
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
