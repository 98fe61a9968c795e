//! Takes the notes of one page through one change to it, and says what must be stored for that.

use std::sync::Arc;

use agentic_html_engine::{Anchor, Document, Edit};
use agentic_html_model::{NoteNo, Placement, Shift};

use crate::state::{Offsets, Position};

pub(super) type Placements = Vec<(NoteNo, Arc<Placement>)>;

/// A page in two versions, and how the one became the other. `None` if either lacks it.
pub(super) type Step = Option<(Arc<Document>, Edit, Arc<Document>)>;

pub(super) fn follow(placement: &Placement, step: &Step) -> Placement {
    placement
        .with_anchors(|anchor| step.as_ref().and_then(|(old, edit, new)| old.reanchor(anchor, edit, new)))
}

/// A note as it is in the parent.
pub(super) struct Carried {
    pub(super) note: NoteNo,
    pub(super) position: Position,
    /// Where it is known to end up, since the page is an earlier one come again.
    pub(super) known: Option<Arc<Placement>>,
    /// It may go by offsets. A draft may not, since it can be given another past.
    pub(super) may_join: bool,
}

pub(super) struct Following {
    pub(super) old: Option<Arc<Document>>,
    pub(super) new: Option<Arc<Document>>,
    pub(super) step: Step,
    /// A fork has a placement of its own for each note.
    pub(super) is_fork: bool,
}

enum Outcome {
    Unchanged,
    /// The stored placement still holds, at these offsets.
    At(Offsets),
    Placed(Arc<Placement>),
}

impl Following {
    /// `notes` all have this `path`, and are in order.
    pub(super) fn carry(&self, path: Option<String>, notes: Vec<Carried>) -> (Placements, Shift) {
        let (mut placements, mut moved) = (Placements::new(), Vec::with_capacity(notes.len()));
        for note in notes {
            match self.outcome(&note) {
                Outcome::Unchanged => {}
                Outcome::At(offsets) => moved.push((note.note, note.position.offsets, offsets)),
                Outcome::Placed(placement) => placements.push((note.note, placement)),
            }
        }
        (placements, Shift::of(path, moved))
    }

    fn outcome(&self, Carried { position, known, may_join, .. }: &Carried) -> Outcome {
        let (old, new) = (self.old.as_deref(), self.new.as_deref());
        let at = |offsets: &[u32]| Position { offsets: Some(offsets.into()), ..position.clone() }.on(new);
        let may_join = *may_join && !self.is_fork && position.stored.anchors().next().is_some();

        let after = match (known, self.slide(position)) {
            (Some(known), _) => known.clone(),
            (None, None) => Arc::new(follow(&position.on(old), &self.step)),
            (None, Some(offsets)) => {
                // With this, every test that has a note also checks the short cut.
                debug_assert_eq!(*at(&offsets), follow(&position.on(old), &self.step));
                if may_join {
                    return Outcome::At(offsets);
                }
                at(&offsets)
            }
        };
        let offsets = new.filter(|_| may_join).and_then(|new| offsets_in(new, &after));
        match offsets.filter(|it| it.len() == position.stored.anchors().count() && at(it) == after) {
            Some(offsets) => Outcome::At(offsets),
            None if !self.is_fork && position.offsets.is_none() && after == position.stored => {
                Outcome::Unchanged
            }
            None => Outcome::Placed(after),
        }
    }

    /// The new offsets of a note whose elements a patch left where they were.
    fn slide(&self, Position { stored, offsets }: &Position) -> Option<Offsets> {
        let (old, edit, new) = self.step.as_ref()?;
        let mut offsets = offsets.clone().or_else(|| offsets_in(old, stored))?;
        for (anchor, offset) in stored.anchors().zip(&mut offsets) {
            *offset = old.slide(anchor, *offset as usize, edit, new)?.try_into().ok()?;
        }
        Some(offsets)
    }
}

/// `None` if one of the elements has no start tag.
fn offsets_in(page: &Document, placement: &Placement) -> Option<Offsets> {
    let offset = |anchor: &Anchor| page.offset_of(page.resolve(&anchor.selector).ok()?)?.try_into().ok();
    placement.anchors().map(offset).collect()
}
