//! Gives an edit that was made with another tool what a patch has: a before and after, a verdict and an undo.

use std::path::Path;

use agentic_html_browser::Renderer;
use agentic_html_model::{Id, Metadata, NoteNo, Origin, Verdict, Verification};

use super::{
    outside::OutsideEdit,
    report::{Report, assemble},
    resolving::{resolve, unless_failed},
};
use crate::{
    Error, Limit, Made, Result, Session,
    chain::{self, Draft},
    render::Rendition,
    state::{State, verdicts::Judgement},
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
    let is_outside =
        |path: &&String| Path::new(path).has_root() || path.split(['/', '\\']).any(|it| it == "..");
    if let Some(path) = recording.paths.iter().find(|path| is_outside(path) || path.contains('*')) {
        let fault =
            format!("must name files or folders from the project's folder, with no glob, and has {path}");
        return Err(Error::invalid("paths", fault));
    }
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
        let edit = Box::pin(OutsideEdit::find(session, &state, &recording.notes, &recording.paths)).await?;
        (state, edit)
    };
    if edit.is_empty() {
        let nothing = Error::NothingChanged { is_narrowed: !recording.paths.is_empty() };
        return sync::earlier_reply(session, &state).await?.ok_or(nothing);
    }
    let notes: Vec<_> = recording.notes.iter().map(|id| id.part).collect();
    let (mut draft, mut report) =
        assemble(edit.head.clone(), Origin::Recorded, edit.diffs(session, &state).await?);
    let before = edit.before(session).await?;
    report.warnings.extend(edit.warnings(&recording.paths));
    report.verification = match recording.verify.clone() {
        Some(options) => {
            Box::pin(verify_edit(session, renderer, &edit, &before, notes.clone(), options)).await?
        }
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
    let resolved = if recording.resolve { unless_failed(&mut report, notes) } else { Vec::new() };
    let judgement = Judgement::of(&report.verification);
    publish(session, &lock, &state, draft, report, move |turn, version| {
        turn.state.check_lock(turn.call)?;
        version.commit_in(turn)?;
        judgement.commit_in(turn);
        resolve(turn, &resolved);
        Ok(())
    })
    .await
}

async fn verify_edit(
    session: &Session,
    renderer: &Renderer,
    edit: &OutsideEdit,
    before: &Draft,
    notes: Vec<NoteNo>,
    options: VerifyOptions,
) -> Result<Verification> {
    let (mut before, after) =
        (Rendition::of_draft(session, before).await?, Rendition::of(session, edit.head.clone()).await?);
    for (path, change) in &edit.sources {
        before = change.before.iter().fold(before, |before, file| before.with_unheld(path, file));
    }
    if before.files.differences(&after.files).is_empty() {
        let summary = match edit.sources.keys().any(|path| after.files.contains(path)) {
            true => {
                "Not verified: the page joined the review after it was edited, so no version shows it as it was."
            }
            false => {
                "Not verified: no file that a page loads has changed. If a tool builds the site, build it and record again."
            }
        };
        return Ok(Verification::new(Verdict::Inconclusive, summary));
    }
    let subject = Subject { before, after, edits: Vec::new(), notes, is_recorded: true };
    verify::change(session, renderer, subject, options).await
}
