//! Writes blocks of changed lines as hunks, within a budget.

use std::ops::Range;

use super::blocks::Block;
use super::{Diff, Hunk};
use crate::Splice;

pub(super) const HEADER: &str = "--- before\n+++ after\n";
const CONTEXT_LINES: usize = 3;
/// Bytes shown on each side of a change inside a long line.
const MARGIN: usize = 60;

/// Budgets, in bytes.
pub(super) struct Clip {
    /// An unchanged line.
    pub(super) context: usize,
    /// A changed line that is shown whole, and one change inside a longer line.
    pub(super) line: usize,
    /// The removed lines of one change, and likewise the added ones.
    pub(super) side: usize,
    pub(super) total: usize,
}

pub(super) fn render(old: &str, new: &str, blocks: &[Block], clip: &Clip) -> Diff {
    let mut diff = Diff::default();
    let (mut counted_to, mut line) = (0, 0);
    let mut omitted = 0;
    let near = |a: &Block, b: &Block| lines(&old[a.old.end..b.old.start]).nth(2 * CONTEXT_LINES).is_none();
    for group in blocks.chunk_by(near) {
        let (start, end) = (group[0].old.start, group[group.len() - 1].old.end);
        let start = start - lines(&old[..start]).rev().take(CONTEXT_LINES).map(str::len).sum::<usize>();
        let end = end + lines(&old[end..]).take(CONTEXT_LINES).map(str::len).sum::<usize>();
        line += count_lines(&old[counted_to..start]);
        counted_to = start;

        let deletions: usize = group.iter().map(|block| count_lines(&old[block.old.clone()])).sum();
        let additions: usize = group.iter().map(|block| count_lines(&new[block.new.clone()])).sum();
        let old_lines = count_lines(&old[start..end]);
        let new_lines = old_lines + additions - deletions;
        // An empty range is numbered by the line before it.
        let old_start = line + usize::from(old_lines > 0);
        let new_start = line + diff.additions - diff.deletions + usize::from(new_lines > 0);
        diff.additions += additions;
        diff.deletions += deletions;

        let room = clip.total.saturating_sub(diff.raw.len());
        if room < clip.line {
            omitted += 1;
            continue;
        }
        let mut writer = Writer { clip, room, out: String::new(), clipped: false };
        writer.hunk(old, new, start..end, group);
        if diff.raw.is_empty() {
            diff.raw.push_str(HEADER);
        }
        diff.raw
            .push_str(&format!("@@ -{old_start},{old_lines} +{new_start},{new_lines} @@\n{}", writer.out));
        diff.clipped |= writer.clipped;
        diff.hunks.push(Hunk { old_start, old_lines, new_start, new_lines, content: writer.out });
    }
    if omitted > 0 {
        diff.raw.push_str(&format!("\\ {omitted} more hunks not shown\n"));
        diff.clipped = true;
    }
    diff
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_inclusive('\n')
}

fn count_lines(text: &str) -> usize {
    let unfinished = !text.is_empty() && !text.ends_with('\n');
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + usize::from(unfinished)
}

struct Writer<'a> {
    clip: &'a Clip,
    room: usize,
    out: String,
    clipped: bool,
}

impl Writer<'_> {
    fn hunk(&mut self, old: &str, new: &str, range: Range<usize>, blocks: &[Block]) {
        let mut at = range.start;
        for (index, block) in blocks.iter().enumerate() {
            if self.out.len() >= self.room {
                return self.omit(blocks.len() - index, "changes");
            }
            self.context(&old[at..block.old.start]);
            let budget =
                (self.clip.side * block.changes.len()).min((self.room - self.room.min(self.out.len())) / 2);
            self.side('-', old, &block.old, &ranges(block, |change| &change.old), budget);
            self.side('+', new, &block.new, &ranges(block, |change| &change.new), budget);
            at = block.old.end;
        }
        self.context(&old[at..range.end]);
    }

    fn context(&mut self, text: &str) {
        for line in lines(text) {
            self.line(' ', line, std::iter::once(0..self.clip.context));
        }
    }

    fn side(
        &mut self,
        sign: char,
        text: &str,
        range: &Range<usize>,
        changes: &[Range<usize>],
        budget: usize,
    ) {
        let limit = self.out.len() + budget;
        let mut at = range.start;
        for line in lines(&text[range.clone()]) {
            if self.out.len() > limit {
                return self.omit(count_lines(&text[at..range.end]), "lines");
            }
            // What is added at the end of the file touches a last line that has no line end.
            let reach = at + line.len() + usize::from(!line.ends_with('\n'));
            let touching = &changes[..changes.partition_point(|change| change.start < reach)];
            let windows = self.windows(at..at + line.len(), touching, limit - self.out.len());
            self.line(sign, line, windows.into_iter());
            at += line.len();
        }
    }

    /// The parts of a changed line to show, as offsets into it. No change starts after it.
    fn windows(&self, line: Range<usize>, changes: &[Range<usize>], mut budget: usize) -> Vec<Range<usize>> {
        let mut windows = Vec::new();
        if line.len() > self.clip.line {
            let changes = &changes[changes.partition_point(|change| change.end < line.start)..];
            let mut shown_to = 0;
            for change in changes {
                let start = change.start.saturating_sub(line.start + MARGIN).max(shown_to);
                let end = (change.end + MARGIN).min(line.end) - line.start;
                let (length, half) = (end - start, self.clip.line / 2);
                if length > self.clip.line + 2 * MARGIN {
                    windows.extend([start..start + MARGIN + half, end - MARGIN - half..end]);
                } else {
                    windows.push(start..end);
                }
                shown_to = end;
                let Some(left) = budget.checked_sub(length.min(self.clip.line + 2 * MARGIN)) else { break };
                budget = left;
            }
        }
        if windows.is_empty() {
            windows.push(0..self.clip.line);
        }
        windows
    }

    fn line(&mut self, sign: char, line: &str, windows: impl Iterator<Item = Range<usize>>) {
        let body = line.strip_suffix('\n').unwrap_or(line);
        self.out.push(sign);
        let mut at = 0;
        for window in windows {
            let start = body.ceil_char_boundary(window.start).max(at);
            self.gap(at < start);
            at = body.ceil_char_boundary(window.end).max(start);
            self.out.push_str(&body[start..at]);
        }
        self.gap(at < body.len());
        self.out.push_str(if body.len() < line.len() { "\n" } else { "\n\\ No newline at end of file\n" });
    }

    fn gap(&mut self, left_out: bool) {
        if left_out {
            self.out.push('…');
            self.clipped = true;
        }
    }

    fn omit(&mut self, count: usize, what: &str) {
        self.out.push_str(&format!("\\ {count} more {what} not shown\n"));
        self.clipped = true;
    }
}

fn ranges(block: &Block, side: impl Fn(&Splice) -> &Range<usize>) -> Vec<Range<usize>> {
    block.changes.iter().map(|change| side(change).clone()).collect()
}
