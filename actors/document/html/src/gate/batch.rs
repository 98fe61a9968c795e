//! What the checks are told of a batch of patches: what was asked for, and what came of it.

use std::ops::Range;
use std::sync::Arc;

use crate::compare::{Fresh, Intent, Mismatch};
use crate::edit::Splicer;
use crate::tree_edit::TreeEdit;
use crate::{Document, Edit, ParseError, Patch};

/// Spliced bytes, parsed and compared with the intended tree.
pub(crate) struct Attempt {
    pub(super) bytes: Arc<[u8]>,
    pub(super) edit: Edit,
    pub(super) document: Result<Document, ParseError>,
    pub(super) comparison: Result<Vec<Fresh>, Mismatch>,
}

impl Attempt {
    pub(crate) fn new(old: &Document, splicer: Splicer, intent: &Intent) -> Self {
        let (bytes, edit) = splicer.finish();
        let document = old.reparse(bytes.clone());
        let comparison = document.as_ref().map_or(Ok(Vec::new()), |new| intent.compare(new.written()));
        Self { bytes, edit, document, comparison }
    }

    pub(crate) fn mismatch(&self) -> Option<Mismatch> {
        self.comparison.as_ref().err().copied()
    }
}

/// What was asked for.
pub(crate) struct Batch<'a> {
    pub old: &'a Document,
    pub patches: &'a [Patch],
    pub applied: &'a [usize],
    pub changes: &'a [TreeEdit],
    pub intent: &'a Intent<'a>,
}

impl Batch<'_> {
    pub(super) fn label(&self, patch: usize) -> String {
        self.patches[patch].label(patch)
    }

    /// The patch that wrote closest to a range of the new page's text.
    pub(super) fn nearest_patch(&self, new: &Document, edit: &Edit, text: Range<usize>) -> usize {
        let bytes = new.byte_range(text);
        let nearest = edit.splices.iter().min_by_key(|splice| {
            let gap = splice.new.start.saturating_sub(bytes.end) + bytes.start.saturating_sub(splice.new.end);
            (gap, !splice.new.contains(&bytes.start))
        });
        nearest.and_then(|splice| splice.patch).unwrap_or(self.applied[0])
    }
}
