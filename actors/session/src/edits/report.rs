//! What an edit did to each file, and the one report that is made of it.

use std::sync::Arc;

use agentic_html_engine::{Candidate, Diff, Document, Gate, Stylesheet};
use agentic_html_model::{EventKind, Id, Mark, Origin, Verdict, Verification, VersionNo};
use serde::{Deserialize, Serialize};

use crate::{
    Error, FailedPatch, Result, Session, Snapshot,
    chain::{Change, Draft, Text},
    contents::Parsed,
    state::{counted, runs},
};

/// Past this, the diff of several files only counts the rest.
const DIFF_BYTES: usize = 64 << 10;
/// A change to a whole site would otherwise hold every page's tree at once.
const FILES_KEPT_PARSED: usize = 16;
const MOST_WARNINGS: usize = 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub applied: usize,
    pub failures: Vec<FailedPatch>,
    pub diff: String,
    pub additions: usize,
    pub deletions: usize,
    #[serde(default)]
    pub files: Vec<FileDiff>,
    pub gate: Gate,
    pub verification: Verification,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileDiff {
    pub path: String,
    pub additions: usize,
    pub deletions: usize,
}

/// These diff and hash, so they belong on a core.
#[derive(Default)]
pub(super) struct FileEdit {
    pub(super) path: String,
    /// `None` if the result cannot be parsed, which the gate reports, or if the draft has the change already.
    pub(super) change: Option<Change>,
    pub(super) diff: Diff,
    gate: Option<Gate>,
    warnings: Vec<String>,
    unexpected_changes: usize,
}

impl FileEdit {
    pub(super) fn of_page(path: String, base: &Document, candidate: Candidate) -> Self {
        let Candidate { document, edit, gate, mut warnings, unexpected_changes, .. } = candidate;
        let page = document.ok().map(Arc::new);
        warnings.extend(page.iter().flat_map(|edited| base.agent_warnings(edited)));
        let diff = page.as_ref().map(|page| Diff::of_edit(base, page, &edit)).unwrap_or_default();
        let change = page.map(|page| Change::Written(Text::of(Parsed::Page(page), Some(edit))));
        Self { path, change, diff, gate: Some(gate), warnings, unexpected_changes }
    }

    pub(super) fn of_stylesheet(path: String, base: &Stylesheet, candidate: Candidate<Stylesheet>) -> Self {
        let Candidate { document, edit, gate, warnings, unexpected_changes, .. } = candidate;
        let sheet = document.ok().map(Arc::new);
        let diff = sheet.as_ref().map(|sheet| Diff::of_sheet_edit(base, sheet, &edit)).unwrap_or_default();
        let change = sheet.map(|sheet| Change::Written(Text::of(Parsed::Stylesheet(sheet), Some(edit))));
        Self { path, change, diff, gate: Some(gate), warnings, unexpected_changes }
    }

    /// One that no gate judges.
    pub(super) fn ungated(path: String, change: Option<Change>, diff: Diff) -> Self {
        Self { path, change, diff, ..Self::default() }
    }

    /// It is the `number`th of its edit's files.
    pub(super) fn lightened(mut self, number: usize) -> Self {
        if let Some(Change::Written(text)) = self.change.as_mut().filter(|_| number >= FILES_KEPT_PARSED) {
            text.parsed = None;
        }
        self
    }
}

pub(super) fn assemble(parent: Arc<Snapshot>, origin: Origin, files: Vec<FileEdit>) -> (Draft, Report) {
    let is_only_entry = matches!(&files[..], [only] if only.path == parent.entry);
    let (mut draft, is_one) = (Draft::new(parent, origin), files.len() == 1);
    let (mut gates, mut diffs, mut warnings, mut unexpected_changes) =
        (Vec::new(), Vec::new(), Vec::new(), 0);
    for mut file in files {
        gates.extend(file.gate.map(|gate| (file.path.clone(), gate)));
        warnings.extend(
            file.warnings.into_iter().map(|it| if is_one { it } else { format!("{}: {it}", file.path) }),
        );
        unexpected_changes += file.unexpected_changes;
        let old = draft.parent.files.get(&file.path);
        if file.change.as_ref().is_some_and(|change| change.digest() == old.map(|old| old.digest())) {
            continue;
        }
        // What passed the gate is as much to be trusted as what it was made from.
        if let Some(Change::Written(text)) = &mut file.change {
            text.file.mark =
                text.file.mark.or(old.and_then(|old| old.mark).filter(|mark| *mark != Mark::Added));
        }
        draft.changes.extend(file.change.map(|change| (file.path.clone(), change)));
        diffs.push((file.path, file.diff));
    }
    if warnings.len() > MOST_WARNINGS {
        let more = counted(warnings.split_off(MOST_WARNINGS).len(), "more warning");
        warnings.push(format!("There are {more}."));
    }

    let count = |(path, diff): &(String, Diff)| FileDiff {
        path: path.clone(),
        additions: diff.additions,
        deletions: diff.deletions,
    };
    let files: Vec<_> = diffs.iter().map(count).collect();
    let summary = match unexpected_changes {
        0 => "The tree changed only at the targets. Pixels were not compared.",
        _ => "The tree changed outside the targets.",
    };
    let report = Report {
        applied: 0,
        failures: Vec::new(),
        diff: if is_only_entry {
            diffs.pop().map(|(_, diff)| diff.raw).unwrap_or_default()
        } else {
            joined(diffs)
        },
        additions: files.iter().map(|file| file.additions).sum(),
        deletions: files.iter().map(|file| file.deletions).sum(),
        files,
        gate: Gate::of_files(gates),
        verification: Verification { unexpected_changes, ..Verification::new(Verdict::DomOnly, summary) },
        warnings,
    };
    (draft, report)
}

fn joined(diffs: Vec<(String, Diff)>) -> String {
    let (mut raw, mut diffs) = (String::new(), diffs.into_iter());
    while raw.len() < DIFF_BYTES
        && let Some((path, diff)) = diffs.next()
    {
        raw += &diff.named(&path).raw;
    }
    match diffs.len() {
        0 => raw,
        rest => {
            format!("{raw}… and {}. compare_versions shows one by its `path`.\n", counted(rest, "more file"))
        }
    }
}

pub(super) fn check_gate(report: Report) -> Result<Report> {
    if report.gate.ok() {
        Ok(report)
    } else {
        Err(Error::GateFailed { gate: report.gate, failures: report.failures })
    }
}

/// Shows the reviewer that the agent tried. The refusal stands whether or not that works.
pub(crate) async fn log_refusal(session: &Session, base: Id<VersionNo>, refusal: Error) -> Error {
    let (kind, summary) = match &refusal {
        Error::GateFailed { gate, .. } => {
            let checks = gate
                .checks
                .iter()
                .filter(|check| !check.ok)
                .map(|check| check.code.as_str().into())
                .collect();
            (EventKind::GateFailed { checks }, "The gate refused an edit")
        }
        Error::PatchesFailed(failures) => {
            (EventKind::AnchorFailed { failed: failures.len() }, "No patch could be applied")
        }
        _ => return refusal,
    };
    let logged = session.decide(move |turn| {
        let run = turn.state.run_of(turn.call).map(|run| run.number);
        let event = turn.log(kind, summary);
        (event.version, event.run) = (Some(base.part), run);
        runs::renew(turn);
        Ok(())
    });
    if let Err(error) = logged.await {
        tracing::warn!(%error, "could not log a refusal");
    }
    refusal
}
