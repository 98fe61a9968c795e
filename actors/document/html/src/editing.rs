//! How callers change a page, and what a change does to its notes and to agents. The work is done in the
//! module of each subject, which the crate calls directly.

use std::sync::Arc;

use crate::{Anchor, Candidate, Document, Edit, NodeId, Patch, Patched, Restoration, WordingError};
use crate::{anchor, annotations, gate, patch, wording};

impl Document {
    /// Applies every patch that can be applied, and has the gate judge the result.
    pub fn patch(&self, patches: &[Patch]) -> Patched {
        patch::patch(self, patches)
    }

    /// Proposes other bytes for the whole page. They must parse, differ, and bring no new code.
    pub fn rewrite(&self, bytes: Arc<[u8]>) -> Candidate {
        gate::rewrite(self, bytes)
    }

    /// Puts earlier bytes back, given sorted and disjoint as [`crate::Undo`] yields them. They are not new, so
    /// the gate asks only what they do to the page around them.
    pub fn restore(&self, restorations: &[Restoration]) -> Candidate {
        gate::restore(self, restorations)
    }

    /// The patch after which `element` reads `new`. With `old`, it must read that now.
    pub fn rewording(&self, element: NodeId, old: Option<&str>, new: &str) -> Result<Patch, WordingError> {
        wording::rewording(self, element, old, new)
    }

    /// Where an anchor of this version is in `new`, which `edit` made from it. `None` orphans the note.
    pub fn reanchor(&self, anchor: &Anchor, edit: &Edit, new: &Document) -> Option<Anchor> {
        anchor::reanchor(self, anchor, edit, new)
    }

    /// A short cut for [`Self::reanchor`]: where the anchor's element, which begins at `offset`, begins in `new`.
    /// `None` unless a patch left its start in place, and for a selection all of it.
    pub fn slide(&self, anchor: &Anchor, offset: usize, edit: &Edit, new: &Document) -> Option<usize> {
        anchor::offsets::slide(self, anchor, offset, edit, new)
    }

    /// What agents would lose, or be told wrongly, if `edited` replaced this page.
    pub fn agent_warnings(&self, edited: &Self) -> Vec<String> {
        annotations::agent_warnings(self, edited)
    }
}
