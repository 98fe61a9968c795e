//! The record of how one version's bytes became the next one's.

mod between;
mod splicer;
mod undo;

use std::ops::Range;

pub(crate) use between::narrow;
pub(crate) use splicer::Splicer;
pub use undo::{Undo, UndoConflict};

/// How one version's bytes became the next one's.
///
/// Offsets count the files' own bytes, whatever their encoding. Bytes between splices are identical.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub kind: EditKind,
    /// Sorted and disjoint.
    pub splices: Vec<Splice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EditKind {
    /// The splices are what was done, so they say where each element went.
    Patched,
    /// A whole-document change. The splices are only a diff, and say nothing of identity.
    Rewritten,
}

/// The bytes at `old` became the bytes at `new`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Splice {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// The patch's index in its batch. An implied tag written at a seam is a splice of its own, with the
    /// index of the patch that needed it.
    pub patch: Option<usize>,
    /// The new bytes are exactly the old bytes that began here: a move, or a piece of one.
    pub moved_from: Option<usize>,
    /// `old` is one element's span and `new` is its replacement.
    pub replaces_element: bool,
}

/// A change to something that the same edit moved.
pub(crate) struct Rider<'a> {
    /// Its index among the splices. That splice's `old` is only the place where the move arrives.
    pub index: usize,
    /// The old bytes that it rewrote.
    pub old: Range<usize>,
    pub carrier: &'a Splice,
}

impl Edit {
    /// The splices of these patches, in order. One that rode in another patch's move is where it began.
    pub fn splices_of(&self, patches: &[usize]) -> Vec<Splice> {
        let is_own = |splice: &Splice| splice.patch.is_some_and(|patch| patches.contains(&patch));
        let mut splices = self.splices.clone();
        for rider in self.riders().filter(|rider| !is_own(rider.carrier)) {
            splices[rider.index].old = rider.old;
        }
        splices.retain(is_own);
        splices.sort_by_key(|splice| (splice.old.start, splice.old.end));
        splices
    }

    /// What moves with changes in it arrives as pieces, and between each two is the splice of another patch,
    /// which stands for the bytes that the pieces skip.
    pub(crate) fn riders(&self) -> impl Iterator<Item = Rider<'_>> {
        self.splices.array_windows().enumerate().filter_map(|(index, [before, rider, after])| {
            let old = before.moved_from? + before.new.len()..after.moved_from?;
            let is_one_move = before.patch == after.patch && before.old == after.old;
            let is_between = is_one_move && rider.patch != before.patch && rider.moved_from.is_none();
            is_between.then_some(Rider { index: index + 1, old, carrier: before })
        })
    }
}

impl Splice {
    /// Where the old bytes at `range` are now, if this splice moved all of them.
    pub(crate) fn carries(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let offset = range.start.checked_sub(self.moved_from?)?;
        let start = self.new.start + offset;
        (start + range.len() <= self.new.end).then(|| start..start + range.len())
    }
}

/// Earlier bytes to put back in place of `range`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Restoration {
    pub range: Range<usize>,
    pub bytes: Vec<u8>,
    /// Where the bytes are now, if this takes back a move. Another restoration removes them there.
    pub moved_from: Option<usize>,
}
