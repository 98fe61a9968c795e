//! Follows selected words.

use std::ops::Range;

use super::align::align;
use super::letters::Letters;
use super::trace::Fate;
use super::{Revision, only};
use crate::quote::occurrences;
use crate::text::{first_chars, last_chars};
use crate::{Document, NodeId, lookup};

/// How much of the text beside a selection must come with it, when its element cannot be found.
const CONTEXT_CHARS: usize = 16;

impl Revision<'_> {
    /// Where a patch left a selection in `found`, which is what became of `element`, or the words that it
    /// wrote in its place.
    pub(super) fn trace_words(
        &self,
        element: NodeId,
        words: &Range<usize>,
        found: NodeId,
    ) -> Option<Range<usize>> {
        let (old, new) = (Letters::of(self.old, element), Letters::of(self.new, found));
        let (first, last) = old.ends_in_file(words)?;
        let after = |page: &Document, byte| {
            page.byte_offset(page.text().ceil_char_boundary(page.text_offset(byte) + 1))
        };
        // The selection, widened over any splice that one of its ends falls in. An end that was moved away
        // from the other has been lost to it.
        let is_carried =
            self.edit.splices.iter().any(|splice| splice.old.contains(&first) && splice.old.contains(&last));
        let fate = |byte| match self.fate(byte) {
            Fate::Moved(_) if !is_carried => self
                .edit
                .splices
                .iter()
                .find(|splice| splice.old.contains(&byte))
                .cloned()
                .map(Fate::Rewritten),
            fate => Some(fate),
        };
        let (old_start, new_start) = match fate(first)? {
            Fate::Stayed(at) | Fate::Moved(at) => (first, at),
            Fate::Rewritten(splice) => (splice.old.start, splice.new.start),
        };
        let (old_end, new_end) = match fate(last)? {
            Fate::Stayed(at) | Fate::Moved(at) => (after(self.old, last), after(self.new, at)),
            Fate::Rewritten(splice) => (splice.old.end, splice.new.end),
        };
        let (before, now) = (old.written_in(old_start..old_end)?, new.written_in(new_start..new_end)?);
        let within =
            words.start.checked_sub(before.start)?..words.end.min(before.end).checked_sub(before.start)?;
        let aligned = align(&old.shown()[before], &within, &new.shown()[now.clone()])?;
        Some(now.start + aligned.start..now.start + aligned.end)
    }

    /// The same words after a whole-document change, and the element that holds them.
    pub(super) fn match_words(
        &self,
        element: NodeId,
        words: &Range<usize>,
    ) -> Option<(NodeId, Range<usize>)> {
        let Some(found) = self.counterpart(element) else { return self.match_passage(element, words) };
        let (before, now) = (lookup::text_in(self.old, element), lookup::text_in(self.new, found));
        let aligned = align(&before, words, &now)?;
        (before[words.clone()] == now[aligned.clone()]).then_some((found, aligned))
    }

    /// Looks for the words together with what precedes or follows them, once only in each page.
    fn match_passage(&self, element: NodeId, words: &Range<usize>) -> Option<(NodeId, Range<usize>)> {
        let (before, tree, text) =
            (lookup::text_in(self.old, element), self.new.tree(), lookup::page_text(self.new));
        let lead = last_chars(&before[..words.start], CONTEXT_CHARS).len();
        let trail = first_chars(&before[words.end..], CONTEXT_CHARS).len();
        let mut starts = [(lead, 0), (0, trail)].into_iter().filter_map(|(lead, trail)| {
            let passage = &before[words.start - lead..words.end + trail];
            passage.chars().nth(CONTEXT_CHARS)?;
            only(occurrences(&lookup::page_text(self.old).shown, passage))?;
            Some(only(occurrences(&text.shown, passage))?.start + lead)
        });
        let start = starts.next().filter(|&start| starts.all(|other| other == start))?;
        let namesakes = tree.elements().filter(|&id| tree.name(id) == self.old.tree().name(element));
        let placed = namesakes.map(|id| (id, text.range(tree, id)));
        let (found, range) =
            placed.filter(|(_, range)| range.start <= start && start + words.len() <= range.end).last()?;
        Some((found, start - range.start..start - range.start + words.len()))
    }
}
