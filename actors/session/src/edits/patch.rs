//! Patches: gated on a frozen version, then committed if that version is still the head.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use agentic_html_browser::Renderer;
use agentic_html_engine::{FailureCode, Patch, PatchFailure, Patched};
use agentic_html_files::FileKind;
use agentic_html_model::{NoteNo, Origin, Verdict, Verification};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::{
    add_file::add_file,
    app_verdict::{named_routes, ready_app, verify_applied},
    batch::Batch,
    report::{FileEdit, Report, assemble, check_gate, log_refusal},
    resolving::{resolve, resolved},
    route::{Routed, route},
};
use crate::{
    Error, Limit, Made, Result, Session, Snapshot,
    chain::{self, Draft},
    contents::Parsed,
    render::Rendition,
    state::{State, verdicts::Judgement},
    sync::{Admitted, admit, publish},
    verify::{self, Subject, VerifyOptions},
};

const FILES_AT_ONCE: usize = 4;

/// An edit that is not a version.
pub struct Preview {
    /// The entry if it changed, or else the first page that did.
    pub html: Option<String>,
    pub report: Report,
}

pub async fn preview(
    session: &Session,
    renderer: &Renderer,
    batch: Batch,
    with_html: bool,
) -> Result<Preview> {
    let (state, routed) = start(session, &batch).await?;
    let (draft, report) = Box::pin(prepare(session, renderer, &state, routed, &batch)).await?;
    let page = |change: &chain::Change| match &change.text()?.parsed {
        Some(Parsed::Page(page)) if with_html => Some(page.text().to_owned()),
        _ => None,
    };
    let mut html =
        draft.changes.get(&draft.parent.entry).into_iter().chain(draft.changes.values()).find_map(page);
    if with_html && report.files.is_empty() {
        html = Some(session.document(&draft.parent, &draft.parent.entry).await?.text().to_owned());
    }
    Ok(Preview { html, report })
}

pub async fn apply(session: &Session, renderer: &Renderer, batch: Batch) -> Result<Made<Report>> {
    let apply = async {
        let (state, routed) = start(session, &batch).await?;
        let paths: Vec<_> = routed.edits.keys().chain(routed.cuts.paths()).cloned().collect();
        // A call that is doomed, or only repeated, is not worth a render.
        if batch.verify.is_some()
            && let Admitted::Already(earlier) =
                admit(session, &session.lock_chain().await?, batch.base, batch.fork, &paths).await?
        {
            return Ok(earlier);
        }
        if let Some(server) = state.record.dev_server() {
            Box::pin(ready_app(session, &state, server, &batch, &routed)).await?;
        }
        let prepared = Box::pin(prepare(session, renderer, &state, routed, &batch)).await;

        // A stale base explains a refusal better than the gate can, so it is looked at first.
        let lock = session.lock_chain().await?;
        let state = match admit(session, &lock, batch.base, batch.fork, &paths).await? {
            Admitted::Already(earlier) => return Ok(earlier),
            Admitted::On(state) => state,
        };
        let (draft, mut report) =
            match prepared.and_then(|(draft, report)| Ok((draft, accept(report, &batch)?))) {
                Ok(accepted) => accepted,
                Err(refusal) => return Err(log_refusal(session, batch.base, refusal).await),
            };
        let mut resolved = resolved(&state, &batch, &draft, &mut report);
        let later = batch.verify.clone().filter(|_| state.record.dev_server().is_some());
        let later = later.map(|options| VerifyOptions { routes: named_routes(&batch), ..options });
        let awaiting_verdict = if later.is_some() { std::mem::take(&mut resolved) } else { Vec::new() };
        let judgement = (!batch.fork).then(|| Judgement::of(&report.verification));
        let made = publish(session, &lock, &state, draft, report, move |turn, version| {
            turn.state.check_lock(turn.call)?;
            version.commit_in(turn)?;
            if let Some(judgement) = judgement {
                judgement.commit_in(turn);
            }
            resolve(turn, &resolved);
            Ok(())
        });
        let made = made.await?;
        drop(lock);
        match later {
            Some(options) => {
                Box::pin(verify_applied(session, batch.base, made, options, awaiting_verdict)).await
            }
            None => Ok(made),
        }
    };
    session.once(apply).await
}

async fn start(session: &Session, batch: &Batch) -> Result<(Arc<State>, Routed)> {
    if batch.patches.is_empty() {
        return Err(Error::NoPatches);
    }
    Limit::new("patches", session.limits().patches, "patches in a call").check(batch.patches.len())?;
    batch.verify.iter().try_for_each(VerifyOptions::check)?;
    let state = session.likely_state().await?;
    let routed = route(session, &state, batch.base, &batch.patches).await?;
    Ok((state, routed))
}

/// The draft that the batch would make, whatever the gate says of it.
async fn prepare(
    session: &Session,
    renderer: &Renderer,
    state: &State,
    routed: Routed,
    batch: &Batch,
) -> Result<(Draft, Report)> {
    let Routed { base, edits, additions, mut cuts, mut failures } = routed;
    if let Some(path) = cuts.paths().find(|path| edits.contains_key(*path)) {
        return Err(Error::invalid(
            "patches",
            format!("reach {path} both by its name and through a page. Send them apart"),
        ));
    }
    let cautions = std::mem::take(&mut cuts.warnings);
    let (mut files, mut applied) = cuts.edits(session, &base).await?;
    let is_alone = edits.len() == 1;
    let gated: Vec<_> = edits
        .into_iter()
        .enumerate()
        .map(|(number, (path, patches))| gate(session, &base, number, is_alone, path, patches))
        .collect();
    for Gated { path, edit, applied: indexes, failures: failed } in
        stream::iter(gated).buffered(FILES_AT_ONCE).try_collect::<Vec<_>>().await?
    {
        failures.extend(failed.into_iter().map(|PatchFailure { index, code, reason, candidates }| {
            crate::FailedPatch { candidates, ..batch.patches[index].failure(index, &path, code, reason) }
        }));
        files.extend(edit);
        applied.extend(indexes);
    }
    for addition in additions {
        let (index, path) = (addition.0, addition.1.clone());
        let twice = (FailureCode::ApplyError, "an earlier patch adds this file".to_owned());
        match add_file(session, &state.record, &base, addition).await?.and_then(|file| {
            if files.iter().any(|it: &FileEdit| it.path == path) { Err(twice) } else { Ok(file) }
        }) {
            Ok(file) => {
                files.push(file);
                applied.push(index);
            }
            Err((code, reason)) => failures.push(batch.patches[index].failure(index, &path, code, reason)),
        }
    }
    failures.sort_by_key(|failure| failure.index);
    if applied.is_empty() || (batch.atomic && !failures.is_empty()) {
        return Err(Error::PatchesFailed(failures));
    }

    let (mut draft, mut report) = assemble(base, Origin::Patch, files);
    (report.applied, report.failures, draft.fork) = (applied.len(), failures, batch.fork);
    report.warnings.extend(cautions);
    draft.notes = notes_named(state, batch, applied.into_iter().collect(), &mut report.warnings);
    // A guest is not to learn what else the disk holds by naming it.
    if report.gate.ok() && !session.call.is_guest {
        chain::add_references(session, &state.record, &mut draft).await?;
    }
    if let Some(options) = batch.verify.clone() {
        report.verification = match report.gate.ok() {
            true if state.record.dev_server().is_some() => Verification::new(
                Verdict::Inconclusive,
                "Not verified: a running app shows an edit only once it is applied.",
            ),
            true => Box::pin(verify_draft(session, renderer, &draft, options)).await?,
            // What the gate refuses may be a script, which is not to be run.
            false => Verification::new(Verdict::Inconclusive, "Not verified: the gate refuses this edit."),
        };
    }
    Ok((draft, report))
}

/// One file's part of a batch. Its indexes are the batch's.
struct Gated {
    path: String,
    edit: Option<FileEdit>,
    applied: Vec<usize>,
    failures: Vec<PatchFailure>,
}

async fn gate(
    session: &Session,
    base: &Snapshot,
    number: usize,
    is_alone: bool,
    path: String,
    patches: Vec<Patch>,
) -> Result<Gated> {
    let parsed = match base.kind_of(&path) {
        FileKind::Page => session.document(base, &path).await.map(Parsed::Page),
        _ => session.stylesheet(base, &path).await.map(Parsed::Stylesheet),
    };
    let parsed = match parsed {
        // One empty page among many is no reason to refuse the others.
        Err(Error::Page(cause)) if path != base.entry => {
            let (code, reason) = (FailureCode::ApplyError, format!("the file cannot be used: {cause}"));
            let failure = |patch: &Patch| PatchFailure {
                index: patch.number.unwrap_or(0),
                code,
                reason: reason.clone(),
                candidates: Vec::new(),
            };
            return Ok(Gated {
                path,
                edit: None,
                applied: Vec::new(),
                failures: patches.iter().map(failure).collect(),
            });
        }
        parsed => parsed?,
    };
    let span = tracing::debug_span!("gate", patches = patches.len());
    let size = parsed.bytes().len();
    let gate = move || match parsed {
        Parsed::Page(page) => Gated::of(path, &patches, page.patch(&patches), |path, it| {
            FileEdit::of_page(path, &page, it).lightened(number)
        }),
        Parsed::Stylesheet(sheet) => Gated::of(path, &patches, sheet.patch(&patches), |path, it| {
            FileEdit::of_stylesheet(path, &sheet, it)
        }),
    };
    let (cores, gate) = (session.cores(), move || span.in_scope(gate));
    if is_alone { cores.run_in_place(size, gate).await } else { cores.run_over(size, gate).await }
}

impl Gated {
    fn of<D>(
        path: String,
        patches: &[Patch],
        Patched { mut failures, applied, mut candidate }: Patched<D>,
        edit: impl FnOnce(String, agentic_html_engine::Candidate<D>) -> FileEdit,
    ) -> Self {
        let in_batch = |index: usize| patches[index].number.unwrap_or(index);
        failures.iter_mut().for_each(|failure| failure.index = in_batch(failure.index));
        for splice in candidate.iter_mut().flat_map(|candidate| &mut candidate.edit.splices) {
            splice.patch = splice.patch.map(in_batch);
        }
        let edit = candidate.map(|candidate| edit(path.clone(), candidate));
        Self { path, edit, applied: applied.into_iter().map(in_batch).collect(), failures }
    }
}

/// A wrong id spoils only the link to the note, so it is a warning.
fn notes_named(
    state: &State,
    batch: &Batch,
    applied: BTreeSet<usize>,
    warnings: &mut Vec<String>,
) -> BTreeMap<usize, NoteNo> {
    let mut notes = BTreeMap::new();
    for index in applied.into_iter().filter(|&index| batch.patches[index].note.is_some()) {
        match batch.patches[index].note_in(state) {
            Some(note) => drop(notes.insert(index, note)),
            None => warnings.push(format!("patches[{index}].annotation_id names no note of this session.")),
        }
    }
    notes
}

async fn verify_draft(
    session: &Session,
    renderer: &Renderer,
    draft: &Draft,
    options: VerifyOptions,
) -> Result<Verification> {
    let subject = Subject {
        before: Rendition::of(session, draft.parent.clone()).await?,
        after: Rendition::of_draft(session, draft).await?,
        edits: draft
            .changes
            .iter()
            .filter_map(|(path, change)| Some((path.clone(), change.text()?.edit.clone()?)))
            .collect(),
        notes: draft.notes.values().copied().collect(),
        is_recorded: false,
    };
    verify::change(session, renderer, subject, options).await
}

fn accept(report: Report, batch: &Batch) -> Result<Report> {
    let report = check_gate(report)?;
    if batch.require_verified && !report.verification.passed() {
        return Err(Error::Unverified(Box::new(report.verification)));
    }
    Ok(report)
}
