//! Puts the result of a batch of patches through the gate.

use std::ops::Range;
use std::sync::Arc;

use super::{Candidate, CheckCode, Gate, StyleProblems, has_change, parse_ok};
use crate::compare::{Fresh, Intent, Mismatch};
use crate::edit::Splicer;
use crate::tree_edit::TreeEdit;
use crate::{Document, Edit, ParseError, Patch};

/// Spliced bytes, parsed and compared with the intended tree.
pub(crate) struct Attempt {
    bytes: Arc<[u8]>,
    pub(super) edit: Edit,
    document: Result<Document, ParseError>,
    pub(super) comparison: Result<Vec<Fresh>, Mismatch>,
}

impl Attempt {
    pub(crate) fn new(old: &Document, splicer: Splicer, intent: &Intent) -> Self {
        let (bytes, edit) = splicer.finish();
        let document = old.reparse(bytes.clone());
        let comparison = document.as_ref().map_or(Ok(Vec::new()), |new| intent.compare(new.written()));
        Self { bytes, edit, document, comparison }
    }

    pub(crate) fn mismatch(&self) -> Option<Mismatch> {
        self.comparison.as_ref().err().copied()
    }
}

/// What was asked for. Each check adds its method in its own file.
pub(crate) struct Batch<'a> {
    pub old: &'a Document,
    pub patches: &'a [Patch],
    pub applied: &'a [usize],
    pub changes: &'a [TreeEdit],
    pub intent: &'a Intent<'a>,
}

impl Batch<'_> {
    pub(crate) fn judge(&self, attempt: Attempt, styles: StyleProblems, warnings: Vec<String>) -> Candidate {
        let (page, mismatch) = (&attempt.document, attempt.mismatch());
        let (unbalanced, misplaced) = self.markup_faults();
        let checks = vec![
            parse_ok(page),
            has_change(self.old.bytes(), &attempt.bytes),
            CheckCode::TagBalanced.finds(unbalanced.into_iter().chain(styles.unbalanced)),
            CheckCode::NoDangerousNode
                .finds_in(page, |new| self.dangers(new, &attempt).into_iter().chain(styles.dangerous)),
            CheckCode::NoOutOfBounds.finds_in(page, |new| {
                let markup = misplaced.into_iter().chain(self.broken_comments());
                markup
                    .chain(styles.out_of_bounds)
                    .chain(mismatch.map(|at| self.explain(at, new, &attempt.edit)))
            }),
            CheckCode::SelectorUnique.finds_in(page, |new| self.duplicated_keys(new, &attempt)),
        ];
        let differences = page.as_ref().ok().zip(mismatch);
        let unexpected_changes =
            differences.map_or(0, |(new, at)| self.intent.whole().count_differences(new.written(), at));
        let Attempt { bytes, edit, document, .. } = attempt;
        Candidate { bytes, document, edit, gate: Gate { checks }, warnings, unexpected_changes }
    }

    pub(super) fn label(&self, patch: usize) -> String {
        self.patches[patch].label(patch)
    }

    /// The patch that wrote closest to a range of the new page's text.
    pub(super) fn nearest_patch(&self, new: &Document, edit: &Edit, text: Range<usize>) -> usize {
        let bytes = new.byte_range(text);
        let nearest = edit.splices.iter().min_by_key(|splice| {
            let gap = splice.new.start.saturating_sub(bytes.end) + bytes.start.saturating_sub(splice.new.end);
            (gap, !splice.new.contains(&bytes.start))
        });
        nearest.and_then(|splice| splice.patch).unwrap_or(self.applied[0])
    }
}
