//! Bounds what `all` makes of one patch.

use std::cell::Cell;
use std::ops::Range;

use memchr::memmem;

use crate::Limits;
use crate::request::Refusal;

/// Each place is stored as a splice, and checked against every other for overlap.
const MAX_PLACES: usize = 10_000;

/// What a batch may still write to one file through `all`.
pub(super) struct Budget {
    places: Cell<usize>,
    bytes: Cell<usize>,
}

impl Budget {
    pub(super) fn new(limits: Limits) -> Self {
        Self { places: Cell::new(MAX_PLACES), bytes: Cell::new(limits.max_bytes) }
    }

    pub(super) fn spend(&self, places: usize, content: &str) -> Result<(), Refusal> {
        let Some(places_left) = self.places.get().checked_sub(places) else {
            return Err(Refusal::cannot_apply(format!(
                "with `all`, one call changes at most {MAX_PLACES} places in a file; narrow the target"
            )));
        };
        let Some(bytes_left) = self.bytes.get().checked_sub(places.saturating_mul(content.len())) else {
            let reason = format!(
                "`content`, written in {places} places, would take the file past its limit; send less"
            );
            return Err(Refusal::cannot_apply(reason));
        };
        self.places.set(places_left);
        self.bytes.set(bytes_left);
        Ok(())
    }
}

/// Where words stand in a text, without overlaps. The search stops once there are more than any budget allows.
pub(super) fn places<'a>(text: &'a str, words: &'a str) -> impl Iterator<Item = Range<usize>> {
    memmem::find_iter(text.as_bytes(), words).map(|start| start..start + words.len()).take(MAX_PLACES + 1)
}
