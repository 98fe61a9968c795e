//! The stretches of a sheet that a batch rewrites.

use std::cmp::Reverse;
use std::ops::Range;

use super::Replacement;
use crate::change::Scope;
use crate::parse::{Parsed, parse};
use crate::{Batch, Sheet};

/// The scope of a change, or of several that share text.
pub(super) struct Region {
    pub patch: usize,
    pub depth: u32,
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// The two texts, each parsed alone. Their offsets count from the region's start.
    pub before: Parsed,
    pub after: Parsed,
}

/// The batch's cuts in both texts, and its regions.
pub(super) fn regions(batch: &Batch, old: &Sheet, new: &Sheet) -> (Vec<Replacement>, Vec<Region>) {
    let mut replacements: Vec<Replacement> = Vec::new();
    // Each cut's scope, with the indexes of the replacements that lie in it.
    let mut scopes: Vec<(Scope, Range<usize>)> = Vec::new();
    for (index, (change, cut)) in batch.ordered(old).into_iter().enumerate() {
        let (patch, change) = &batch.changes[change];
        let start =
            replacements.last().map_or(cut.range.start, |last| last.new.end + cut.range.start - last.old.end);
        replacements.push(Replacement {
            old: cut.range.clone(),
            new: start..start + cut.text.len(),
            patch: *patch,
        });
        scopes.push((change.scope.clone(), index..index + 1));
    }
    scopes.sort_by_key(|(scope, _)| {
        (scope.range.start, !scope.range.is_empty(), Reverse(scope.range.end), scope.depth)
    });
    scopes.dedup_by(|(next, its), (kept, held)| {
        let joins = next.range.start < kept.range.end;
        if joins {
            kept.range.end = kept.range.end.max(next.range.end);
            *held = held.start.min(its.start)..held.end.max(its.end);
        }
        joins
    });

    let regions = scopes.into_iter().map(|(Scope { range, depth, body }, held)| {
        let (first, last) = (&replacements[held.start], &replacements[held.end - 1]);
        let rewritten =
            first.new.start - (first.old.start - range.start)..last.new.end + (range.end - last.old.end);
        // Only text that the sheet reads some other way can break a limit alone, and the other checks see that.
        let alone = |text: &str| parse(text, body, old.limits).unwrap_or_default();
        let (before, after) = (alone(&old.text()[range.clone()]), alone(&new.text()[rewritten.clone()]));
        Region { patch: first.patch, depth, old: range, new: rewritten, before, after }
    });
    let regions = regions.collect();
    (replacements, regions)
}
