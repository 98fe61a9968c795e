//! What callers can do with a sketch. Each is carried out by the module of its subject.

use serde_json::Value as Json;

use crate::{
    Applied, Capture, Conflict, Fault, FileError, ItemChange, ItemId, Napkin, Refusal, Sketch, backdrop,
    changes, operations, revert, trace,
};

impl Sketch {
    /// Applies all of `operations`, of which there may be `most`, or none.
    pub fn apply(&self, operations: &Json, most: usize) -> Result<Applied, Refusal> {
        operations::apply(self, operations, most)
    }

    /// Puts the page behind `frame`, or behind a new frame of its size. The one id is the frame's.
    pub fn capture(&self, frame: Option<ItemId>, capture: Capture) -> Result<Applied, Fault> {
        backdrop::capture(self, frame, capture)
    }

    /// Adds a block for each part of the frame's backdrop that has none yet, and hides the picture.
    pub fn trace(&self, frame_id: ItemId) -> Result<Applied, Fault> {
        trace::trace(self, frame_id)
    }

    /// The items that were added, changed or deleted.
    pub fn changes_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = ItemChange<'a>> {
        changes::since(self, earlier)
    }

    /// As in "added 1 frame and 2 blocks, deleted 1 note". It quotes nobody's text.
    pub fn summary_since(&self, earlier: &Self) -> String {
        changes::summary_since(self, earlier)
    }

    /// Takes back the step from `before` to `after`, and keeps whatever has been done since.
    pub fn revert(&self, before: &Self, after: &Self) -> Result<Self, Conflict> {
        revert::revert(self, before, after)
    }

    /// How a sketch is stored where its name, its images and its last id are kept apart.
    pub fn to_bytes(&self) -> Vec<u8> {
        Napkin { sketch: self.clone(), ..Napkin::default() }.write().into_bytes()
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        Ok(Napkin::read_without_needing_images(bytes)?.sketch)
    }
}
