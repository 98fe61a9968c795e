//! Takes ranges of one version through the splices to the next.

use std::ops::Range;

use crate::edit::Splice;

/// Ranges that only touch do not overlap. An empty one overlaps what it lies strictly inside.
pub(super) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

pub(super) fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// Maps offsets that lie after one splice and before the next.
#[derive(Default)]
pub(super) struct Shift {
    old: usize,
    new: usize,
}

impl Shift {
    pub(super) fn after(splice: &Splice) -> Self {
        Self { old: splice.old.end, new: splice.new.end }
    }

    pub(super) fn apply(&self, offset: usize) -> usize {
        self.new + offset.saturating_sub(self.old)
    }
}

/// Ranges and splices that overlap, and what they cover in each version.
pub(super) struct Cluster {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// These two are indexes.
    pub ranges: Range<usize>,
    pub splices: Range<usize>,
}

/// Each of the sorted `ranges` and `splices` is in one cluster.
pub(super) fn clusters<'a>(
    ranges: impl Iterator<Item = &'a Range<usize>>,
    splices: &[Splice],
) -> Vec<Cluster> {
    let mut claims: Vec<(&Range<usize>, Option<&Splice>)> = Vec::new();
    claims.extend(ranges.map(|range| (range, None)));
    claims.extend(splices.iter().map(|splice| (&splice.old, Some(splice))));
    claims.sort_by_key(|(range, _)| (range.start, range.end));

    let (mut clusters, mut shift) = (Vec::<Cluster>::new(), Shift::default());
    for (range, splice) in claims {
        let mut cluster = clusters.pop_if(|last| range.start < last.old.end).unwrap_or_else(|| {
            let (ranges, splices) =
                clusters.last().map_or((0, 0), |last| (last.ranges.end, last.splices.end));
            let start = shift.apply(range.start);
            Cluster {
                old: range.clone(),
                new: start..start,
                ranges: ranges..ranges,
                splices: splices..splices,
            }
        });
        match splice {
            Some(splice) => (shift, cluster.splices.end) = (Shift::after(splice), cluster.splices.end + 1),
            None => cluster.ranges.end += 1,
        }
        cluster.old.end = cluster.old.end.max(range.end);
        cluster.new.end = shift.apply(cluster.old.end);
        clusters.push(cluster);
    }
    clusters
}
