//! Undo and redo. Each author has their own steps, and taking one back keeps what came after it.

use agentic_html_sketch::{Applied, Images};
use agentic_html_store::{Origin, SessionId, SketchRecord, SketchStep, VersionNo};
use futures_util::FutureExt;

use super::{DrawnBy, Edited, Reason};
use crate::{Call, Result, Sessions, actor::Turn};

/// Of all authors together. It keeps the cost of a change apart from the length of the history.
const STEPS_KEPT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

/// By default, the caller's latest.
#[derive(Clone, Copy, Debug, Default)]
pub struct WhichStep {
    pub any_author: bool,
    /// How many later ones to leave as they are.
    pub skip: usize,
}

/// A new step ends what its author could redo.
pub(super) fn record_step(record: &mut SketchRecord, step: SketchStep) {
    record.undone.retain(|undone| undone.author.id != step.author.id);
    push(&mut record.done, step);
}

fn push(steps: &mut Vec<SketchStep>, step: SketchStep) {
    steps.push(step);
    steps.drain(..steps.len().saturating_sub(STEPS_KEPT));
}

impl Sessions {
    pub async fn step_back(
        &self,
        call: &Call,
        session: SessionId,
        drawn_by: DrawnBy,
        direction: Direction,
        which: WhichStep,
    ) -> Result<Edited> {
        self.change(call, session, move |turn| turn.step_back(drawn_by, direction, which).boxed()).await
    }
}

impl Turn<'_> {
    pub(super) fn next_step(&self) -> SketchStep {
        SketchStep {
            version: VersionNo(self.state.record.head.0 + 1),
            author: self.call.principal.author.clone(),
        }
    }

    /// A redo takes back an undoing, so the two are one thing.
    async fn step_back(
        mut self,
        drawn_by: DrawnBy,
        direction: Direction,
        which: WhichStep,
    ) -> Result<Edited> {
        let Some(head) = self.head_to_draw_on(drawn_by).await? else {
            return Ok(Edited::mid_gesture());
        };
        let next = self.next_step();
        let SketchRecord { done, undone, .. } = self.sketch_record()?;
        let (from, to, verb, origin) = match direction {
            Direction::Undo => (done, undone, "undo", Origin::Undo),
            Direction::Redo => (undone, done, "redo", Origin::Redo),
        };
        let is_eligible = |index: &usize| which.any_author || from[*index].author.id == next.author.id;
        let Some(index) = (0..from.len()).rev().filter(is_eligible).nth(which.skip) else {
            let whose = if which.any_author { "" } else { " of yours" };
            return Ok(Edited::refused(Reason::NoStep, format!("There is no step{whose} to {verb}.")));
        };
        let step = from.remove(index).version;
        push(to, next);

        let before = self.node().drawing(self.key(), VersionNo(step.0 - 1)).await?;
        let (after, now) = (self.node().drawing(self.key(), step).await?, head.clone());
        match self.node().compute(move || now.sketch.revert(&before.sketch, &after.sketch)).await? {
            Ok(sketch) => {
                let applied = Applied { sketch, ids: Vec::new() };
                self.commit_drawing(head, applied, Images::new(), origin, &format!("{verb}: ")).await
            }
            Err(conflict) => Ok(Edited::refused(
                Reason::Conflict,
                format!(
                    "To {verb} that step would lose later work: {conflict}. Raise `skip` to reach the one before."
                ),
            )),
        }
    }
}
