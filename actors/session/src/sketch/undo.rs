//! Undo and redo. Each author has their own steps, and taking one back keeps what came after it.

use agentic_html_model::{Author, Origin, SketchRecord, SketchStep, VersionNo};
use agentic_html_sketch::{Applied, Images, Sketch};

use super::{DrawnBy, Edited, Reason, Sketches, edit::Step};
use crate::{Result, Session};

/// Of all authors together. It keeps the cost of a change apart from the length of the history.
const STEPS_KEPT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

impl Direction {
    /// For taking back the change from `before` to `after`. It names the step as it was first announced.
    fn summary(self, before: &Sketch, after: &Sketch) -> String {
        match self {
            Self::Undo => format!("Undid: {}", after.summary_since(before)),
            Self::Redo => format!("Redid: {}", before.summary_since(after)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum WhichStep {
    /// The caller's latest, or anyone's, after `skip` later ones that stay as they are.
    Latest { any_author: bool, skip: usize },
    /// The one that made this version, whoever took it.
    Made(VersionNo),
}

impl WhichStep {
    /// Its place among `steps`, or else why there is none to `verb`.
    fn find(self, steps: &[SketchStep], caller: &Author, verb: &str) -> Result<usize, String> {
        match self {
            Self::Latest { any_author, skip } => {
                let is_eligible = |index: &usize| any_author || steps[*index].author.id == caller.id;
                let whose = if any_author { "" } else { " of yours" };
                let found = (0..steps.len()).rev().filter(is_eligible).nth(skip);
                found.ok_or_else(|| format!("There is no step{whose} to {verb}."))
            }
            Self::Made(version) => steps.iter().position(|step| step.version == version).ok_or_else(|| {
                format!("v{version} is no step to {verb}. It may have been taken back already.")
            }),
        }
    }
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
        let index = match which.find(from, &step.next.author, verb) {
            Ok(index) => index,
            Err(why) => return Ok(Edited::refused(Reason::NoStep, why)),
        };
        let taken_back = from.remove(index).version;
        push(to, step.next.clone());

        let before = sketches.drawing(session, VersionNo(taken_back.0 - 1)).await?;
        let (after, now) = (sketches.drawing(session, taken_back).await?, step.head.clone());
        let revert = move || {
            let (before, after) = (&before.sketch, &after.sketch);
            now.sketch.revert(before, after).map(|sketch| (sketch, direction.summary(before, after)))
        };
        match session.cores().run(revert).await? {
            Ok((sketch, summary)) => {
                step.commit(Applied { sketch, ids: Vec::new() }, Images::new(), origin, Some(summary)).await
            }
            Err(conflict) => {
                let remedy = match which {
                    WhichStep::Latest { .. } => " Raise `skip` to reach the one before.",
                    WhichStep::Made(_) => "",
                };
                let why = format!("To {verb} that step would lose later work: {conflict}.{remedy}");
                Ok(Edited::refused(Reason::Conflict, why))
            }
        }
    };
    session.once(step_back).await
}
