//! Takes some patches out of a history and keeps every other change.

mod obstacle;
mod pending;
mod ranges;
mod step;

use self::obstacle::Obstacle;
use self::pending::Pending;
use self::step::Step;
use super::{Edit, Restoration};

/// Undoes some patches of a history.
///
/// Call [`step`](Self::step) for each version from the first that holds one of the patches up to the head,
/// oldest first, then [`finish`](Self::finish). What was moved goes back with the patches made inside it.
#[derive(Debug, Default)]
pub struct Undo {
    /// Both are sorted and disjoint, against the last version stepped to.
    pending: Vec<Pending>,
    obstacles: Vec<Obstacle>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a later change rewrote part of what this one wrote; undo that change first, or patch the element")]
pub struct UndoConflict;

impl Undo {
    /// Moves on by one version, or fails and changes nothing. `undone` lists the patches of `edit` to undo.
    ///
    /// `before` is the bytes that `edit` applies to. It is needed if there are such patches, and if a change
    /// that stays rewrites what an undone one wrote. That change is then in the way until it is itself undone.
    pub fn step(&mut self, edit: &Edit, undone: &[usize], before: Option<&[u8]>) -> Result<(), UndoConflict> {
        let stands = |obstacle: &&Obstacle| before.is_none_or(|before| obstacle.stands_in(before));
        let obstacles: Vec<&Obstacle> = self.obstacles.iter().filter(stands).collect();
        let mut step = Step::new(edit, undone, before.unwrap_or_default());
        let in_the_way = step.meet(&self.pending, &obstacles);
        if before.is_none() && !in_the_way.is_empty() {
            return Err(UndoConflict);
        }
        let obstacles =
            obstacle::advance(&obstacles, step.splices(), &in_the_way, before.unwrap_or_default());
        (self.pending, self.obstacles) = step.advance(&self.pending).zip(obstacles).ok_or(UndoConflict)?;
        Ok(())
    }

    /// Whether no change is in the way in `bytes`, the last version stepped to.
    pub fn is_possible(&self, bytes: &[u8]) -> bool {
        !self.obstacles.iter().any(|obstacle| obstacle.stands_in(bytes))
    }

    /// What to put back in `head`, the last version stepped to. They are sorted and disjoint.
    pub fn finish(self, head: &[u8]) -> Result<Vec<Restoration>, UndoConflict> {
        if !self.is_possible(head) {
            return Err(UndoConflict);
        }
        let restorations = self.pending.into_iter().flat_map(|pending| pending.restorations(head));
        restorations.collect::<Option<_>>().ok_or(UndoConflict)
    }
}
