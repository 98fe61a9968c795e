//! What an undo has yet to put back.

use std::ops::Range;

use crate::edit::Restoration;

/// `parts` belong in place of `range`.
#[derive(Debug)]
pub(super) struct Pending {
    pub range: Range<usize>,
    pub parts: Parts,
}

#[derive(Debug)]
pub(super) enum Part {
    /// The page no longer has them.
    Bytes(Vec<u8>),
    /// An undone move took them here, which is inside the range of some [`Pending`].
    Moved(Range<usize>),
}

#[derive(Debug, Default)]
pub(super) struct Parts(Vec<Part>);

impl Parts {
    /// Joins neighbours. An empty `Moved` stays apart, to mark an edit at the very edge of what was moved.
    pub(super) fn push(&mut self, part: Part) {
        if let Part::Moved(more) = &part {
            self.0.pop_if(|last| matches!(last, Part::Moved(last) if *last == (more.start..more.start)));
        }
        match (self.0.last_mut(), part) {
            (_, Part::Bytes(more)) if more.is_empty() => {}
            (Some(Part::Bytes(bytes)), Part::Bytes(more)) => bytes.extend(more),
            (Some(Part::Moved(range)), Part::Moved(more)) if range.end == more.start && !more.is_empty() => {
                range.end = more.end;
            }
            (_, part) => self.0.push(part),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Part> {
        self.0.iter()
    }

    pub(super) fn moved(&self) -> impl Iterator<Item = &Range<usize>> {
        self.iter().filter_map(|part| if let Part::Moved(range) = part { Some(range) } else { None })
    }
}

impl Pending {
    /// One for each part, or `None` for a part that `head` is too short for.
    pub(super) fn restorations(self, head: &[u8]) -> impl Iterator<Item = Option<Restoration>> {
        let Self { mut range, parts: Parts(mut parts) } = self;
        if parts.is_empty() {
            parts.push(Part::Bytes(Vec::new()));
        }
        parts.into_iter().map(move |part| {
            let rest = range.end..range.end;
            let range = std::mem::replace(&mut range, rest);
            Some(match part {
                Part::Bytes(bytes) => Restoration { range, bytes, moved_from: None },
                Part::Moved(from) => {
                    Restoration { range, moved_from: Some(from.start), bytes: head.get(from)?.into() }
                }
            })
        })
    }
}
