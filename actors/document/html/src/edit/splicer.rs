//! Builds a version's bytes and the record of how, together.

use std::sync::Arc;

use super::{Edit, EditKind, Splice};

pub(crate) struct Splicer<'a> {
    old: &'a [u8],
    new: Vec<u8>,
    splices: Vec<Splice>,
}

impl<'a> Splicer<'a> {
    pub(crate) fn new(old: &'a [u8]) -> Self {
        Self { old, new: Vec::with_capacity(old.len() + 1024), splices: Vec::new() }
    }

    fn consumed(&self) -> usize {
        self.splices.last().map_or(0, |splice| splice.old.end)
    }

    /// Puts `bytes` in place of `splice.old`, and fills in `splice.new`. Splices must come in order; a range
    /// is cut down to what is left of the old bytes, so the record is true whatever is asked.
    pub(crate) fn push(&mut self, splice: Splice, bytes: &[u8]) {
        let start = splice.old.start.clamp(self.consumed(), self.old.len());
        let old = start..splice.old.end.clamp(start, self.old.len());
        self.new.extend_from_slice(&self.old[self.consumed()..start]);
        let new = self.new.len()..self.new.len() + bytes.len();
        self.new.extend_from_slice(bytes);
        self.splices.push(Splice { old, new, ..splice });
    }

    pub(crate) fn finish(mut self) -> (Arc<[u8]>, Edit) {
        self.new.extend_from_slice(&self.old[self.consumed()..]);
        (self.new.into(), Edit { kind: EditKind::Patched, splices: self.splices })
    }
}
