//! Finds the splices between two versions when nobody recorded them.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::{Edit, EditKind, Splice};

/// What pieces end with at each level. Lines are compared first, then the tags of lines that differ, then
/// the words of tags that differ, so a page on one line gets splices as tight as any other.
const LEVELS: [&[u8]; 3] = [b"\n", b">", b" ;,"];
/// Past this the search stops refining. The splices are still exact, only wider.
const SEARCH_TIME: Duration = Duration::from_secs(1);
/// An edit is stored, so beyond this many splices the closest ones are joined.
const MAX_SPLICES: usize = 4096;

impl Edit {
    /// The [`EditKind::Rewritten`] edit that turns `old` into `new`.
    pub fn between(old: &[u8], new: &[u8]) -> Edit {
        let is_utf16 = |bytes: &[u8]| matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        let whole_units = old.len().is_multiple_of(2) && new.len().is_multiple_of(2);
        let unit = if is_utf16(old) && is_utf16(new) && whole_units { 2 } else { 1 };
        let mut search = Search::new(old, new, unit);
        search.refine(0..old.len(), 0..new.len(), &LEVELS);
        Edit { kind: EditKind::Rewritten, splices: join_closest(search.splices) }
    }
}

/// The parts of `splices` in which `old` and `new` really differ.
pub(crate) fn narrow(old: &[u8], new: &[u8], splices: impl Iterator<Item = Splice>) -> Vec<Splice> {
    let mut search = Search::new(old, new, 1);
    for splice in splices {
        search.refine(splice.old, splice.new, &LEVELS);
    }
    search.splices
}

struct Search<'a> {
    old: &'a [u8],
    new: &'a [u8],
    /// Bytes in a code unit. No splice splits one.
    unit: usize,
    deadline: Instant,
    splices: Vec<Splice>,
}

impl<'a> Search<'a> {
    fn new(old: &'a [u8], new: &'a [u8], unit: usize) -> Self {
        Self { old, new, unit, deadline: Instant::now() + SEARCH_TIME, splices: Vec::new() }
    }

    fn refine(&mut self, old: Range<usize>, new: Range<usize>, levels: &[&[u8]]) {
        let (old_bytes, new_bytes) = (&self.old[old.clone()], &self.new[new.clone()]);
        let divisible = !old.is_empty() && !new.is_empty() && Instant::now() < self.deadline;
        let Some((ends, finer)) = levels.split_first().filter(|_| divisible) else {
            return self.push_trimmed(old, new);
        };
        let (old_cuts, new_cuts) = (self.cuts(old_bytes, ends), self.cuts(new_bytes, ends));
        let operations = similar::capture_diff_slices_deadline(
            Algorithm::Myers,
            &pieces(old_bytes, &old_cuts),
            &pieces(new_bytes, &new_cuts),
            Some(self.deadline),
        );
        // Counted here because an insertion's old index, and a deletion's new one, are only approximate.
        let (mut old_index, mut new_index) = (0, 0);
        for operation in operations {
            let old_next = old_index + operation.old_range().len();
            let new_next = new_index + operation.new_range().len();
            if operation.tag() == DiffTag::Equal {
                for (was, is) in (old_index..old_next).zip(new_index..new_next) {
                    self.push_trimmed(
                        old.start + old_cuts[was]..old.start + old_cuts[was + 1],
                        new.start + new_cuts[is]..new.start + new_cuts[is + 1],
                    );
                }
            } else {
                self.refine(
                    old.start + old_cuts[old_index]..old.start + old_cuts[old_next],
                    new.start + new_cuts[new_index]..new.start + new_cuts[new_next],
                    finer,
                );
            }
            (old_index, new_index) = (old_next, new_next);
        }
    }

    /// The offsets that divide `bytes` into pieces, from 0 to its length.
    fn cuts(&self, bytes: &[u8], ends: &[u8]) -> Vec<usize> {
        let mut cuts = vec![0];
        for (index, byte) in bytes.iter().enumerate() {
            if ends.contains(byte) {
                cuts.push((index + 1).next_multiple_of(self.unit));
            }
        }
        cuts.push(bytes.len());
        cuts.dedup();
        cuts
    }

    fn push_trimmed(&mut self, old: Range<usize>, new: Range<usize>) {
        let (old_bytes, new_bytes) = (&self.old[old.clone()], &self.new[new.clone()]);
        let whole = |count: usize| count - count % self.unit;
        let prefix = whole(old_bytes.iter().zip(new_bytes).take_while(|(a, b)| a == b).count());
        let from_end = old_bytes[prefix..].iter().rev().zip(new_bytes[prefix..].iter().rev());
        let suffix = whole(from_end.take_while(|(a, b)| a == b).count());
        let (old, new) = (old.start + prefix..old.end - suffix, new.start + prefix..new.end - suffix);
        if !old.is_empty() || !new.is_empty() {
            self.splices.push(Splice { old, new, ..Splice::default() });
        }
    }
}

/// Without their indentation. In a file that a formatter has indented anew, lines would otherwise pair by their depth.
fn pieces<'a>(bytes: &'a [u8], cuts: &[usize]) -> Vec<&'a [u8]> {
    cuts.windows(2).map(|cut| bytes[cut[0]..cut[1]].trim_ascii_start()).collect()
}

fn join_closest(mut splices: Vec<Splice>) -> Vec<Splice> {
    let mut gap = 0;
    loop {
        splices.dedup_by(|next, kept| {
            let close = next.old.start - kept.old.end <= gap;
            if close {
                (kept.old.end, kept.new.end) = (next.old.end, next.new.end);
            }
            close
        });
        if splices.len() <= MAX_SPLICES {
            return splices;
        }
        gap = gap * 2 + 8;
    }
}
