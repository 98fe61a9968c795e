//! Widens changed bytes to the lines that hold them.

use std::ops::Range;

use crate::Splice;

/// Whole lines that differ. Between blocks the texts are the same.
pub(super) struct Block<'a> {
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
    /// The bytes that differ, which is where a long line is worth showing.
    pub(super) changes: &'a [Splice],
}

pub(super) fn blocks<'a>(old: &str, new: &str, changes: &'a [Splice]) -> Vec<Block<'a>> {
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let starts_line = |text: &[u8], at: usize| at == 0 || text[at - 1] == b'\n';
    let mut blocks = Vec::new();
    let mut rest = changes;
    while let Some(first) = rest.first() {
        let lead = first.old.start - memchr::memrchr(b'\n', &old[..first.old.start]).map_or(0, |at| at + 1);
        let (mut count, mut old_end, mut new_end) = (0, first.old.start, first.new.start);
        while let Some(change) = rest.get(count).filter(|change| change.old.start <= old_end) {
            let at = change.old.end;
            if starts_line(old, at) && starts_line(new, change.new.end) {
                old_end = at;
            } else if old_end <= at {
                old_end = memchr::memchr(b'\n', &old[at..]).map_or(old.len(), |length| at + length + 1);
            }
            new_end = change.new.end + (old_end - at);
            count += 1;
        }
        let (changes, later) = rest.split_at(count);
        let block =
            Block { old: first.old.start - lead..old_end, new: first.new.start - lead..new_end, changes };
        blocks.extend(block.without_equal_lines(old, new));
        rest = later;
    }
    blocks
}

impl Block<'_> {
    /// A line added after `</p>` starts on the line of that tag, yet leaves it as it was.
    fn without_equal_lines(mut self, old: &[u8], new: &[u8]) -> Option<Self> {
        fn lines<'t>(text: &'t [u8], range: &Range<usize>) -> impl DoubleEndedIterator<Item = &'t [u8]> {
            text[range.clone()].split_inclusive(|byte| *byte == b'\n')
        }
        let equal = |(a, b): (&[u8], &[u8])| (a == b).then_some(a.len());
        let first: usize = lines(old, &self.old).zip(lines(new, &self.new)).map_while(equal).sum();
        self.old.start += first;
        self.new.start += first;
        let last: usize = lines(old, &self.old).rev().zip(lines(new, &self.new).rev()).map_while(equal).sum();
        self.old.end -= last;
        self.new.end -= last;
        (!self.old.is_empty() || !self.new.is_empty()).then_some(self)
    }
}
