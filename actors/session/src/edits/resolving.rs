//! Which notes an edit with `resolve` has dealt with.

use std::collections::BTreeSet;

use agentic_html_engine::FailureCode;
use agentic_html_model::{Note, NoteNo, Verdict};

use super::{batch::Batch, report::Report};
use crate::{
    FailedPatch,
    chain::Draft,
    state::{State, Turn, notes},
};

/// The report is made to name each note that stays open.
pub(super) fn resolved(state: &State, batch: &Batch, draft: &Draft, report: &mut Report) -> Vec<NoteNo> {
    if !batch.resolve || batch.fork {
        return Vec::new();
    }
    let failures = report.failures.iter().filter(|failure| !had_nothing_to_do(state, draft, failure));
    let unfinished: BTreeSet<_> = failures.filter_map(|it| batch.patches[it.index].note_in(state)).collect();
    report.warnings.extend(unfinished.iter().map(|&note| {
        format!(
            "{} stays open, as a patch for it failed. If it is done all the same, call resolve_annotation.",
            state.id(note)
        )
    }));
    unless_failed(report, draft.notes.values().copied().filter(|note| !unfinished.contains(note)).collect())
}

/// A failed verdict resolves none of `notes`, and the report is made to say so.
pub(super) fn unless_failed(report: &mut Report, mut notes: Vec<NoteNo>) -> Vec<NoteNo> {
    if report.verification.verdict == Verdict::Failed && !notes.is_empty() {
        let warning = "Each note stays open, as the verdict failed. Mend the edit or call revert_annotation. \
                       If it is right all the same, call resolve_annotation.";
        report.warnings.push(warning.into());
        notes.clear();
    }
    notes
}

/// Whether a glob that applied elsewhere met a page without its element. The note's own page must have it.
fn had_nothing_to_do(state: &State, draft: &Draft, failure: &FailedPatch) -> bool {
    let applied_for = draft.notes.get(&failure.index).and_then(|note| state.notes.get(note));
    failure.code == FailureCode::AnchorNotFound
        && failure.candidates.is_empty()
        && applied_for.is_some_and(|tracked| draft.parent.page_of(&tracked.note) != failure.path)
}

pub(super) fn resolve(turn: &mut Turn, numbers: &[NoteNo]) {
    for number in numbers {
        if let Some(note) = turn.state.notes.get(number).map(|tracked| Note::clone(&tracked.note)) {
            notes::resolve(turn, note);
        }
    }
}
