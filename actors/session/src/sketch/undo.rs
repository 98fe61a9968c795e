//! Undo and redo. Each author has their own steps, and taking one back keeps what came after it.

use agentic_html_model::{Origin, SketchRecord, SketchStep, VersionNo};
use agentic_html_sketch::{Applied, Images};

use super::{DrawnBy, Edited, Reason, Sketches, edit::Step};
use crate::{Result, Session};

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

/// A redo takes back an undoing, so the two are one thing.
pub async fn step_back(
    session: &Session,
    sketches: &Sketches,
    drawn_by: DrawnBy,
    direction: Direction,
    which: WhichStep,
) -> Result<Edited> {
    let step_back = async {
        let Some(mut step) = Step::begin(session, sketches, drawn_by).await? else {
            return Ok(Edited::mid_gesture());
        };
        let SketchRecord { done, undone, .. } = &mut step.record;
        let (from, to, verb, origin) = match direction {
            Direction::Undo => (done, undone, "undo", Origin::Undo),
            Direction::Redo => (undone, done, "redo", Origin::Redo),
        };
        let is_eligible = |index: &usize| which.any_author || from[*index].author.id == step.next.author.id;
        let Some(index) = (0..from.len()).rev().filter(is_eligible).nth(which.skip) else {
            let whose = if which.any_author { "" } else { " of yours" };
            return Ok(Edited::refused(Reason::NoStep, format!("There is no step{whose} to {verb}.")));
        };
        let taken_back = from.remove(index).version;
        push(to, step.next.clone());

        let before = sketches.drawing(session, VersionNo(taken_back.0 - 1)).await?;
        let (after, now) = (sketches.drawing(session, taken_back).await?, step.head.clone());
        match session.cores().run(move || now.sketch.revert(&before.sketch, &after.sketch)).await? {
            Ok(sketch) => {
                step.commit(Applied { sketch, ids: Vec::new() }, Images::new(), origin, &format!("{verb}: "))
                    .await
            }
            Err(conflict) => {
                let why = format!(
                    "To {verb} that step would lose later work: {conflict}. Raise `skip` to reach the one before."
                );
                Ok(Edited::refused(Reason::Conflict, why))
            }
        }
    };
    session.once(step_back).await
}
