//! Puts the result of a batch of patches through the gate.

use super::{Attempt, Batch, Candidate, CheckCode, Gate, StyleProblems, has_change, parse_ok};
use super::{balance, bounds, comments, danger, unique};

pub(crate) fn judge(
    batch: &Batch,
    attempt: Attempt,
    styles: StyleProblems,
    warnings: Vec<String>,
) -> Candidate {
    let (page, mismatch) = (&attempt.document, attempt.mismatch());
    let (unbalanced, misplaced) = balance::markup_faults(batch);
    let checks = vec![
        parse_ok(page),
        has_change(batch.old.bytes(), &attempt.bytes),
        CheckCode::TagBalanced.finds(unbalanced.into_iter().chain(styles.unbalanced)),
        CheckCode::NoDangerousNode
            .finds_in(page, |new| danger::dangers(batch, new, &attempt).into_iter().chain(styles.dangerous)),
        CheckCode::NoOutOfBounds.finds_in(page, |new| {
            let markup = misplaced.into_iter().chain(comments::broken_comments(batch));
            markup
                .chain(styles.out_of_bounds)
                .chain(mismatch.map(|at| bounds::explain(batch, at, new, &attempt.edit)))
        }),
        CheckCode::SelectorUnique.finds_in(page, |new| unique::duplicated_keys(batch, new, &attempt)),
    ];
    let differences = page.as_ref().ok().zip(mismatch);
    let unexpected_changes =
        differences.map_or(0, |(new, at)| batch.intent.whole().count_differences(new.written(), at));
    let Attempt { bytes, edit, document, .. } = attempt;
    Candidate { bytes, document, edit, gate: Gate { checks }, warnings, unexpected_changes }
}
