//! Patches: prepared on a frozen page, then committed if that page is still the head.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_browser as browser;
use agentic_html_engine::{Candidate, Diff, Document, Edit, FailureCode, Gate, Patch};
use agentic_html_store::{Id, NoteNo, Origin, VersionNo};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Made, NextVersion};
use crate::{
    Call, Error, Limit, Page, Result, Sessions, Verdict, Verification, VerifyOptions, actor::Turn,
    events::EventKind,
};

pub struct NotedPatch {
    pub patch: Patch,
    /// The id of the note that it answers, as the caller wrote it.
    pub note: Option<String>,
}

pub struct Batch {
    pub base: Id<VersionNo>,
    pub patches: Vec<NotedPatch>,
    pub atomic: bool,
    pub fork: bool,
    /// `None` leaves pixels alone.
    pub verify: Option<VerifyOptions>,
    pub require_verified: bool,
}

impl Batch {
    /// No patches yet, and every option off.
    pub fn on(base: Id<VersionNo>) -> Self {
        Self { base, patches: Vec::new(), atomic: false, fork: false, verify: None, require_verified: false }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailedPatch {
    pub index: usize,
    pub code: FailureCode,
    pub reason: String,
    pub selector: String,
    pub note: Option<String>,
    pub candidates: Vec<String>,
}

/// What an edit did, and what was made of it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub applied: usize,
    pub failures: Vec<FailedPatch>,
    pub diff: String,
    pub additions: usize,
    pub deletions: usize,
    pub gate: Gate,
    pub verification: Verification,
    pub warnings: Vec<String>,
}

/// An edit that is not a version.
pub struct Preview {
    /// `None` when the result cannot be parsed, which the gate reports.
    pub document: Option<Arc<Document>>,
    pub report: Report,
    pub(super) edit: Edit,
    /// The notes that the applied patches named.
    notes: BTreeMap<usize, String>,
}

impl Preview {
    pub(super) fn of(
        base: &Document,
        candidate: Candidate,
        applied: usize,
        failures: Vec<FailedPatch>,
    ) -> Self {
        let Candidate { document, edit, gate, mut warnings, unexpected_changes, .. } = candidate;
        let document = document.ok().map(Arc::new);
        warnings.extend(document.iter().flat_map(|edited| base.agent_warnings(edited)));
        let diff = document.as_ref().map(|document| Diff::of_edit(base, document, &edit));
        let (diff, additions, deletions) =
            diff.map(|diff| (diff.raw, diff.additions, diff.deletions)).unwrap_or_default();
        let verification = Verification::of_trees(unexpected_changes);
        let report = Report { applied, failures, diff, additions, deletions, gate, verification, warnings };
        Self { document, report, edit, notes: BTreeMap::new() }
    }

    /// The change to commit, if the gate lets it through.
    pub(super) fn into_change(self, parent: Arc<Page>, origin: Origin) -> Result<(NextVersion, Report)> {
        match self.document.filter(|_| self.report.gate.ok()) {
            Some(document) => Ok((NextVersion::new(parent, document, self.edit, origin), self.report)),
            None => Err(Error::GateFailed { gate: self.report.gate, failures: self.report.failures }),
        }
    }
}

impl Sessions {
    pub async fn preview_patch(&self, call: &Call, batch: Batch) -> Result<Preview> {
        let base = self.base_of(call, &batch).await?;
        self.prepare(call, base, batch).await
    }

    pub async fn apply_patch(&self, call: &Call, batch: Batch) -> Result<Made<Report>> {
        let apply = async {
            let base = self.base_of(call, &batch).await?;
            let (fork, require_verified) = (batch.fork, batch.require_verified);
            let id = base.id;
            if batch.verify.is_some() {
                // A call that is doomed, or only repeated, is not worth a render.
                let admit =
                    self.turn(call, id, move |mut turn| async move { turn.admit(id, fork).await }.boxed());
                if let Some(earlier) = admit.await? {
                    return Ok(earlier);
                }
            }
            // A stale base explains a refusal better than the gate can, so the turn sees both.
            let preview = self.prepare(call, base.clone(), batch).await;
            self.turn(call, id, move |turn| turn.apply_patch(base, preview, fork, require_verified).boxed())
                .await
        };
        self.once(call, apply).await
    }

    async fn base_of(&self, call: &Call, batch: &Batch) -> Result<Arc<Page>> {
        if batch.patches.is_empty() {
            return Err(Error::NoPatches);
        }
        Limit::new("patches", self.limits().patches, "patches in a call").check(batch.patches.len())?;
        batch.verify.iter().try_for_each(VerifyOptions::check)?;
        self.page(call, batch.base).await
    }

    async fn prepare(&self, call: &Call, base: Arc<Page>, batch: Batch) -> Result<Preview> {
        let document = base.document.clone();
        let gate = tracing::debug_span!("gate", patches = batch.patches.len());
        let mut preview = self
            .compute_over(base.size(), move || {
                gate.in_scope(|| patch(&document, batch.patches, batch.atomic))
            })
            .await??;
        if let Some(verify_options) = batch.verify {
            preview.report.verification =
                self.verify_edit(call, &base, &preview, verify_options).boxed().await?;
        }
        Ok(preview)
    }

    async fn verify_edit(
        &self,
        call: &Call,
        base: &Page,
        preview: &Preview,
        verify_options: VerifyOptions,
    ) -> Result<Verification> {
        // What the gate refuses may be a script, which is not to be run.
        let Some(document) = preview.document.clone().filter(|_| preview.report.gate.ok()) else {
            return Ok(Verification::new(Verdict::Inconclusive, "Not verified: the gate refuses this edit."));
        };
        let notes = preview.notes.values().filter_map(|id| id.parse::<Id<NoteNo>>().ok());
        let notes: Vec<_> = notes.filter(|id| id.session == base.id.session).map(|id| id.part).collect();
        let fragment = self.fragment(call, base.id, &verify_options, notes).await?;
        let change = browser::Comparison {
            before: self.staged(call, base, &fragment).await?,
            after: self.staged_edit(call, base, document, &fragment).await?,
            edit: Some(preview.edit.clone()),
            expect: verify_options.expect,
        };
        let verdict = self.renderer.verify(call.tenant.as_str(), &change).await;
        Ok(self.keep_verdict(call, base.id.session, verdict).await)
    }
}

fn patch(base: &Document, patches: Vec<NotedPatch>, atomic: bool) -> Result<Preview> {
    let (patches, notes): (Vec<_>, Vec<_>) =
        patches.into_iter().map(|noted| (noted.patch, noted.note)).unzip();
    let patched = base.patch(&patches);
    let failures = patched.failures.into_iter().map(|failure| FailedPatch {
        selector: patches[failure.index].selector.clone(),
        note: notes[failure.index].clone(),
        index: failure.index,
        code: failure.code,
        reason: failure.reason,
        candidates: failure.candidates,
    });
    let failures: Vec<_> = failures.collect();
    let Some(candidate) = patched.candidate.filter(|_| !atomic || failures.is_empty()) else {
        return Err(Error::PatchesFailed(failures));
    };
    let notes = patched.applied.iter().filter_map(|&index| Some((index, notes[index].clone()?))).collect();
    Ok(Preview { notes, ..Preview::of(base, candidate, patched.applied.len(), failures) })
}

impl Turn<'_> {
    async fn apply_patch(
        mut self,
        base: Arc<Page>,
        preview: Result<Preview>,
        fork: bool,
        require_verified: bool,
    ) -> Result<Made<Report>> {
        let base_id = base.id;
        if let Some(earlier) = self.admit(base_id, fork).await? {
            return Ok(earlier);
        }
        let accepted = preview.and_then(|mut preview| {
            let notes = self.notes_named(&mut preview);
            let (change, report) = preview.into_change(base, Origin::Patch)?;
            if require_verified && !report.verification.passed() {
                return Err(Error::Unverified(Box::new(report.verification)));
            }
            Ok((NextVersion { fork, notes, ..change }, report))
        });
        match accepted {
            Ok((change, report)) => self.make(change, report).await,
            Err(refusal) => Err(self.log_refusal(base_id, refusal).await),
        }
    }

    /// A wrong id spoils only the link to the note, so it is a warning.
    fn notes_named(&self, preview: &mut Preview) -> BTreeMap<usize, NoteNo> {
        let mut notes = BTreeMap::new();
        for (&index, id) in &preview.notes {
            match id.parse().ok().and_then(|id| self.sent_note(id).ok()) {
                Some(note) => drop(notes.insert(index, note.number)),
                None => {
                    let warning = format!("patches[{index}].annotation_id names no note of this session.");
                    preview.report.warnings.push(warning);
                }
            }
        }
        notes
    }

    /// Shows the reviewer that the agent tried. The refusal stands whether or not that works.
    pub(super) async fn log_refusal(&mut self, base: Id<VersionNo>, refusal: Error) -> Error {
        let (kind, summary, detail) = match &refusal {
            Error::GateFailed { gate, .. } => {
                let failed = gate.checks.iter().filter(|check| !check.ok).map(|check| check.code.as_str());
                (
                    EventKind::GateFailed,
                    "The gate refused an edit",
                    json!({ "checks": failed.collect::<Vec<_>>() }),
                )
            }
            Error::PatchesFailed(failures) => {
                (EventKind::AnchorFailed, "No patch could be applied", json!({ "failed": failures.len() }))
            }
            _ => return refusal,
        };
        let run = self.own_run().map(|run| run.number);
        let event = self.log(kind, summary);
        (event.version, event.run, event.detail) = (Some(base.part), run, Some(detail));
        self.renew_run();
        if let Err(error) = self.commit().await {
            tracing::warn!(%error, "could not log a refusal");
        }
        refusal
    }
}
