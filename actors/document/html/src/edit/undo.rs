//! Takes some patches out of a history and keeps every other change.

use std::collections::HashSet;
use std::ops::Range;

use super::{Edit, Restoration, Rider, Splice};

/// Undoes some patches of a history.
///
/// Call [`step`](Self::step) for each version from the first that holds one of the patches up to the head,
/// oldest first, then [`finish`](Self::finish).
#[derive(Debug, Default)]
pub struct Undo {
    /// Sorted and disjoint, against the last version stepped to.
    pending: Vec<Restoration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a later change rewrote part of what this one wrote; undo that change first, or patch the element")]
pub struct UndoConflict;

/// Something that lays claim to a range of the older version.
enum Claim<'a> {
    Pending(&'a Restoration),
    Undone(&'a Splice),
    Kept(&'a Splice),
}

impl Claim<'_> {
    fn range(&self) -> &Range<usize> {
        match self {
            Claim::Pending(restoration) => &restoration.range,
            Claim::Undone(splice) | Claim::Kept(splice) => &splice.old,
        }
    }
}

impl Undo {
    /// Moves on by one version. `undone` lists the patches of `edit` to undo, and `before`, the bytes that
    /// `edit` applies to, is read only when there are some.
    ///
    /// Fails, changing nothing, when a patch that stays has rewritten bytes that an undone patch wrote or moved.
    pub fn step(&mut self, edit: &Edit, undone: &[usize], before: Option<&[u8]>) -> Result<(), UndoConflict> {
        let undone: HashSet<usize> = undone.iter().copied().collect();
        let is_undone = |splice: &Splice| splice.patch.is_some_and(|patch| undone.contains(&patch));
        let mut splices: Vec<Claim> = edit
            .splices
            .iter()
            .map(|s| if is_undone(s) { Claim::Undone(s) } else { Claim::Kept(s) })
            .collect();
        let mut next = Vec::new();
        for Rider { index, old, carrier } in edit.riders() {
            let rider = &edit.splices[index];
            match (is_undone(carrier), is_undone(rider)) {
                (true, false) if rider.patch.is_some() => return Err(UndoConflict),
                (true, _) => splices[index] = Claim::Undone(rider),
                (false, true) => {
                    let bytes = original(&old, &[], before.unwrap_or_default()).ok_or(UndoConflict)?;
                    next.push(Restoration { range: rider.new.clone(), bytes });
                    splices[index] = Claim::Kept(rider);
                }
                (false, false) => {}
            }
        }
        let mut claims: Vec<Claim> = self.pending.iter().map(Claim::Pending).chain(splices).collect();
        claims.sort_by_key(|claim| (claim.range().start, claim.range().end));

        let mut shift = Shift::default();
        for (range, group) in overlapping(&claims) {
            let start = shift.apply(range.start);
            let mut pending = Vec::new();
            let mut stays = false;
            for claim in group {
                match claim {
                    Claim::Pending(restoration) => pending.push(*restoration),
                    Claim::Undone(splice) | Claim::Kept(splice) => shift = Shift::after(splice),
                }
                stays |= matches!(claim, Claim::Kept(_));
            }
            if stays {
                // Only a move keeps the bytes that it takes away.
                for Restoration { range, bytes } in pending {
                    let mut kept = edit.splices.iter().filter(|splice| !is_undone(splice));
                    let range = kept.find_map(|splice| splice.carries(range)).ok_or(UndoConflict)?;
                    next.push(Restoration { range, bytes: bytes.clone() });
                }
            } else {
                let bytes = original(&range, &pending, before.unwrap_or_default()).ok_or(UndoConflict)?;
                next.push(Restoration { range: start..shift.apply(range.end), bytes });
            }
        }
        next.sort_by_key(|restoration| (restoration.range.start, restoration.range.end));
        self.pending = next;
        Ok(())
    }

    /// What to put back in the last version stepped to, sorted and disjoint.
    pub fn finish(self) -> Vec<Restoration> {
        self.pending
    }
}

/// Maps offsets that lie after one splice and before the next.
#[derive(Default)]
struct Shift {
    old: usize,
    new: usize,
}

impl Shift {
    fn after(splice: &Splice) -> Self {
        Self { old: splice.old.end, new: splice.new.end }
    }

    fn apply(&self, offset: usize) -> usize {
        self.new + offset.saturating_sub(self.old)
    }
}

/// Runs of sorted claims that overlap, each with the range it covers. Claims that only touch stay apart.
fn overlapping<'a, 'b>(mut claims: &'a [Claim<'b>]) -> impl Iterator<Item = (Range<usize>, &'a [Claim<'b>])> {
    std::iter::from_fn(move || {
        let mut range = claims.first()?.range().clone();
        let mut count = 1;
        while let Some(claim) = claims.get(count).filter(|claim| claim.range().start < range.end) {
            range.end = range.end.max(claim.range().end);
            count += 1;
        }
        Some((range, claims.split_off(..count)?))
    })
}

/// What `range` of `before` held before any undone patch.
fn original(range: &Range<usize>, pending: &[&Restoration], before: &[u8]) -> Option<Vec<u8>> {
    let unchanged = |range: Range<usize>| if range.is_empty() { Some(&[][..]) } else { before.get(range) };
    let mut bytes = Vec::new();
    let mut at = range.start;
    for restoration in pending {
        bytes.extend(unchanged(at..restoration.range.start)?);
        bytes.extend(&restoration.bytes);
        at = restoration.range.end;
    }
    bytes.extend(unchanged(at..range.end)?);
    Some(bytes)
}
