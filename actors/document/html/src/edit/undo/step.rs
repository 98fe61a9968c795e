//! Takes what is pending through one edit.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use super::obstacle::Obstacle;
use super::pending::{Part, Parts, Pending};
use super::ranges::{Shift, clusters, contains, overlap};
use crate::edit::{Edit, EditKind, Rider, Splice};

#[derive(Clone, PartialEq)]
enum Role {
    Undone,
    Kept,
    /// It is kept, and goes back with these old bytes, which an undone move brought.
    Inside(Range<usize>),
}

/// Where some of the bytes that an undone move lifted have arrived.
struct Arrival {
    old: Range<usize>,
    new: Range<usize>,
    /// A patch that stays has changed them on the way.
    is_edited: bool,
}

pub(super) struct Step<'a> {
    edit: &'a Edit,
    before: &'a [u8],
    /// The edit's, but that each undone move arrives in one.
    splices: Vec<Splice>,
    roles: Vec<Role>,
    /// The pieces of the moves that stay.
    pieces: Vec<&'a Splice>,
    /// Sorted. Each is taken out once it has found its way back.
    arrivals: VecDeque<Arrival>,
    /// The undone patches inside moves that stay.
    riders: Vec<Rider<'a>>,
}

impl<'a> Step<'a> {
    pub(super) fn new(edit: &'a Edit, undone: &[usize], before: &'a [u8]) -> Self {
        let undone: HashSet<usize> = undone.iter().copied().collect();
        let is_undone = |splice: &Splice| splice.patch.is_some_and(|patch| undone.contains(&patch));
        let role_of = |splice: &Splice| if is_undone(splice) { Role::Undone } else { Role::Kept };
        let mut roles: Vec<Role> = edit.splices.iter().map(role_of).collect();

        let (mut pieces, mut arrivals, mut riders) = (Vec::new(), Vec::new(), Vec::new());
        for splice in &edit.splices {
            let Some(from) = splice.moved_from else { continue };
            let (old, new) = (from..from + splice.new.len(), splice.new.clone());
            if is_undone(splice) {
                arrivals.push(Arrival { old, new, is_edited: false });
            } else {
                pieces.push(splice);
            }
        }
        // A tag that several riders needed is no patch's, and stays as long as one of them does.
        let stays = |rider: &Rider| edit.splices[rider.index].patch.is_some_and(|it| !undone.contains(&it));
        let edited_moves: HashSet<_> = edit.riders().filter(stays).map(|rider| rider.carrier.patch).collect();
        for rider in edit.riders() {
            let splice = &edit.splices[rider.index];
            roles[rider.index] = role_of(rider.carrier);
            match (is_undone(rider.carrier), is_undone(splice)) {
                (true, false) if edited_moves.contains(&rider.carrier.patch) => {
                    arrivals.push(Arrival { old: rider.old, new: splice.new.clone(), is_edited: true });
                }
                (false, true) => riders.push(rider),
                _ => {}
            }
        }
        arrivals.sort_by_key(|Arrival { old, new, .. }| (old.start, old.end, new.start, new.end));
        let (splices, roles) = join_arrivals(&edit.splices, roles);
        Self { edit, before, splices, roles, pieces, arrivals: arrivals.into(), riders }
    }

    pub(super) fn splices(&self) -> &[Splice] {
        &self.splices
    }

    /// Decides about the kept splices that reach into what is pending. Those that can neither take it along nor
    /// go back with it are in the way: they count as undone from now on, and their indexes are returned.
    pub(super) fn meet(&mut self, pending: &[Pending], obstacles: &[&Obstacle]) -> HashSet<usize> {
        let mut moved: Vec<&Range<usize>> = pending.iter().flat_map(|it| it.parts.moved()).collect();
        moved.sort_by_key(|range| (range.start, range.end));
        let around = |range: &Range<usize>| {
            let (first, start) = (moved.partition_point(|moved| moved.end < range.start), range.start);
            moved[first..].iter().copied().take_while(move |moved| moved.start <= start)
        };
        let mut in_the_way = HashSet::new();
        for cluster in clusters(pending.iter().map(|it| &it.range), &self.splices) {
            let met = &pending[cluster.ranges];
            for index in cluster.splices {
                let splice = &self.splices[index];
                if self.roles[index] != Role::Kept {
                    continue;
                }
                let is_removal = splice.new.is_empty() && !splice.old.is_empty();
                let takes_it_again = is_removal
                    && met.iter().any(|it| it.range == splice.old)
                    && around(&splice.old).any(|moved| overlap(moved, &splice.old));
                let is_at_an_edge = |moved: &Range<usize>| moved.is_empty() && splice.patch.is_none();
                // A diff does not say which element it changes.
                let host = around(&splice.old)
                    .filter(|_| self.edit.kind == EditKind::Patched && !takes_it_again)
                    .find(|moved| contains(moved, &splice.old) && (!met.is_empty() || is_at_an_edge(moved)));
                if let Some(host) = host {
                    self.roles[index] = Role::Inside(host.clone());
                } else if takes_it_again
                    || met.iter().any(|it| self.carry(&it.range).is_none())
                    || obstacles.iter().any(|obstacle| obstacle.may_be_undone_by(splice))
                {
                    self.roles[index] = Role::Undone;
                    in_the_way.insert(index);
                }
            }
        }
        in_the_way
    }

    /// What is pending in the next version, unless a kept change leaves no way to say.
    pub(super) fn advance(mut self, pending: &[Pending]) -> Option<Vec<Pending>> {
        let mut next = Vec::new();
        for Rider { index, old, .. } in &self.riders {
            let mut parts = Parts::default();
            parts.push(Part::Bytes(self.before.get(old.clone())?.into()));
            next.push(Pending { range: self.edit.splices[*index].new.clone(), parts });
        }
        for cluster in clusters(pending.iter().map(|it| &it.range), &self.splices) {
            let (met, mut parts) = (&pending[cluster.ranges], Parts::default());
            let is_at_an_edge =
                |piece: &&Splice| piece.new.is_empty() && piece.carries(&cluster.old).is_some();
            if self.roles[cluster.splices.clone()].contains(&Role::Kept)
                || cluster.splices.is_empty() && self.pieces.iter().any(is_at_an_edge)
            {
                for earlier in met {
                    let mut parts = Parts::default();
                    self.follow_all(&earlier.parts, &mut parts)?;
                    next.push(Pending { range: self.carry(&earlier.range)?, parts });
                }
                continue;
            }
            let mut at = cluster.old.start;
            for earlier in met {
                self.take_back(at..earlier.range.start, &mut parts)?;
                self.follow_all(&earlier.parts, &mut parts)?;
                at = earlier.range.end;
            }
            self.take_back(at..cluster.old.end, &mut parts)?;
            next.push(Pending { range: cluster.new, parts });
        }
        next.sort_by_key(|pending| (pending.range.start, pending.range.end));
        let loses_an_edit = self.arrivals.iter().any(|arrival| arrival.is_edited);
        (!loses_an_edit && next.is_sorted_by(|a, b| a.range.end <= b.range.start)).then_some(next)
    }

    fn carry(&self, range: &Range<usize>) -> Option<Range<usize>> {
        self.pieces.iter().find_map(|piece| piece.carries(range))
    }

    fn follow_all(&mut self, earlier: &Parts, parts: &mut Parts) -> Option<()> {
        for part in earlier.iter() {
            match part {
                Part::Bytes(bytes) => parts.push(Part::Bytes(bytes.clone())),
                Part::Moved(range) => self.follow(range, parts)?,
            }
        }
        Some(())
    }

    /// Adds what has become of bytes that an earlier undone move brought.
    fn follow(&mut self, moved: &Range<usize>, parts: &mut Parts) -> Option<()> {
        let near = self.splices.partition_point(|splice| splice.old.end < moved.start)
            ..self.splices.partition_point(|splice| splice.old.start <= moved.end);
        let mut shift = self.splices[..near.start].last().map(Shift::after).unwrap_or_default();
        let mut at = moved.start;
        for index in near.clone() {
            let (splice, role) = (self.splices[index].clone(), &self.roles[index]);
            if *role != Role::Inside(moved.clone()) && !overlap(&splice.old, moved) {
                if splice.old.end <= at {
                    shift = Shift::after(&splice);
                }
                continue;
            }
            if at < splice.old.start {
                parts.push(Part::Moved(shift.apply(at)..shift.apply(splice.old.start)));
            }
            match role {
                Role::Kept => return self.carry(moved).map(|range| parts.push(Part::Moved(range))),
                Role::Inside(_) => {
                    parts.push(Part::Moved(splice.new.clone()));
                    // Two empty ranges can be equal, and only one may have it.
                    self.roles[index] = Role::Undone;
                }
                Role::Undone => {
                    self.take_back(splice.old.start.max(at)..splice.old.end.min(moved.end), parts)?;
                }
            }
            (at, shift) = (splice.old.end, Shift::after(&splice));
        }
        if at < moved.end || near.is_empty() {
            parts.push(Part::Moved(shift.apply(at)..shift.apply(moved.end)));
        }
        Some(())
    }

    /// Adds old bytes that undone splices took away: from where they have arrived, or else as they were.
    fn take_back(&mut self, range: Range<usize>, parts: &mut Parts) -> Option<()> {
        if range.is_empty() {
            return Some(());
        }
        let (mut at, mut index) = (range.start, self.arrivals.partition_point(|it| it.old.end < range.start));
        while let Some(arrival) = self.arrivals.get(index).filter(|arrival| arrival.old.start <= range.end) {
            let Arrival { old, new, is_edited } = arrival;
            let (start, end) = (old.start.max(at), old.end.min(range.end));
            let is_whole = contains(&(at..range.end), old);
            if is_whole || start < end && !is_edited {
                parts.push(Part::Bytes(self.before.get(at..start)?.into()));
                parts.push(Part::Moved(new.start + (start - old.start)..new.end - (old.end - end)));
                at = end;
            }
            if is_whole {
                self.arrivals.remove(index);
            } else {
                index += 1;
            }
        }
        parts.push(Part::Bytes(self.before.get(at..range.end)?.into()));
        Some(())
    }
}

/// Makes one splice of an undone move's pieces, its riders and the tags at its seams, so that a later insertion
/// between two of them lies inside it.
fn join_arrivals(splices: &[Splice], roles: Vec<Role>) -> (Vec<Splice>, Vec<Role>) {
    let all: Vec<(Splice, Role)> = splices.iter().cloned().zip(roles).collect();
    let mut joined = Vec::new();
    for run in all.chunk_by(|(a, role), (b, next)| a.old == b.old && role == next && *role == Role::Undone) {
        match run {
            [(first, _), .., (last, _)] if run.iter().any(|(splice, _)| splice.moved_from.is_some()) => {
                let (old, new) = (first.old.clone(), first.new.start..last.new.end);
                joined.push((Splice { old, new, ..Splice::default() }, Role::Undone));
            }
            _ => joined.extend_from_slice(run),
        }
    }
    joined.into_iter().unzip()
}
