//! Changes that an undo would lose.

use std::collections::HashSet;
use std::ops::Range;

use super::ranges::clusters;
use crate::edit::Splice;

/// A change that is meant to stay put `range` where `was` had been.
#[derive(Debug)]
pub(super) struct Obstacle {
    range: Range<usize>,
    was: Vec<u8>,
}

impl Obstacle {
    pub(super) fn stands_in(&self, bytes: &[u8]) -> bool {
        bytes.get(self.range.clone()) != Some(&self.was)
    }

    /// A deletion is undone by an insertion, which only touches it.
    pub(super) fn may_be_undone_by(&self, splice: &Splice) -> bool {
        let touches = [self.range.start, self.range.end].contains(&splice.old.start);
        touches && splice.patch.is_none() && splice.old.is_empty() && self.range.len() < self.was.len()
    }
}

/// The obstacles after `splices`, of which those with the indexes `in_the_way` make new ones.
pub(super) fn advance(
    obstacles: &[&Obstacle],
    splices: &[Splice],
    in_the_way: &HashSet<usize>,
    before: &[u8],
) -> Option<Vec<Obstacle>> {
    let carry = |Obstacle { range, was }: &Obstacle| {
        Some(Obstacle { range: splices.iter().find_map(|splice| splice.carries(range))?, was: was.clone() })
    };
    let unchanged = |range: Range<usize>| if range.is_empty() { Some(&[][..]) } else { before.get(range) };
    let mut next = Vec::new();
    for cluster in clusters(obstacles.iter().map(|obstacle| &obstacle.range), splices) {
        let inside = &obstacles[cluster.ranges];
        let is_new = cluster.splices.clone().any(|index| in_the_way.contains(&index));
        let carried = || inside.iter().copied().map(carry).collect::<Option<Vec<_>>>();
        if let Some(carried) = (!is_new && !cluster.splices.is_empty()).then(carried).flatten() {
            next.extend(carried);
            continue;
        }
        let (mut was, mut at) = (Vec::new(), cluster.old.start);
        for obstacle in inside {
            was.extend(unchanged(at..obstacle.range.start)?.iter().chain(&obstacle.was));
            at = obstacle.range.end;
        }
        was.extend(unchanged(at..cluster.old.end)?);
        next.push(Obstacle { range: cluster.new, was });
    }
    next.sort_by_key(|obstacle| (obstacle.range.start, obstacle.range.end));
    next.dedup_by(|later, earlier| {
        let touch = earlier.range.end == later.range.start;
        if touch {
            earlier.range.end = later.range.end;
            earlier.was.append(&mut later.was);
        }
        touch
    });
    Some(next)
}
