//! `replace_text`: a change to part of an element's source, which need not follow the nodes.
//!
//! The intended tree comes from parsing again just the sibling nodes that the change touches. That is
//! usually one text node.

use std::cmp::Reverse;
use std::iter::successors;
use std::ops::Range;

use super::change::{Cut, Slot, crosses};
use super::plan::Planner;
use super::request::Refusal;
use super::spelling::{escape_text, leading_line_end};
use super::{Change, Effect, FailureCode};
use crate::quote::occurrences;
use crate::{NodeId, names};

impl Planner<'_> {
    pub(super) fn reword(
        &self,
        patch: usize,
        target: NodeId,
        old: &str,
        new: &str,
    ) -> Result<Change, Refusal> {
        let tree = self.tree;
        let range = self.only_occurrence(target, old)?;
        let holds_it = |&id: &NodeId| {
            let inside = tree.inner_span(id);
            tree.is_element(id) && inside.start <= range.start && range.end <= inside.end
        };
        let parent =
            successors(Some(target), |&id| tree.stored_children(id).find(holds_it)).last().unwrap_or(target);

        let mut rest =
            tree.stored_children(parent).skip_while(|&id| tree.span(id).end <= range.start).peekable();
        let first = rest.peek().map_or(tree.subtree_end(parent), |id| id.index());
        let (mut nodes, mut source) = (first..first, range.clone());
        for child in rest.take_while(|&id| tree.span(id).start < range.end) {
            nodes.end = tree.subtree_end(child);
            source = hull(&source, &tree.span(child));
        }
        // The last text of a page runs on past `</body>`.
        source.end = source.end.min(tree.inner_span(parent).end);

        let cuts = vec![Cut::new(patch, range, self.spell(new, parent)?)];
        Ok(Change {
            patch,
            anchor: parent,
            parent,
            nodes,
            source,
            effect: Effect::Reword,
            slot: Slot::Within,
            cuts,
        })
    }

    /// Where `old` stands in the element's inner source: as given, or as the file would spell it.
    fn only_occurrence(&self, element: NodeId, old: &str) -> Result<Range<usize>, Refusal> {
        let (tree, inside) = (self.tree, self.tree.inner_span(element));
        let in_file = |at: Range<usize>| inside.start + at.start..inside.start + at.end;
        let with_line_ends = self.with_line_ends(old);
        let escaped = escape_text(&with_line_ends).replace('\u{a0}', "&nbsp;");
        let mut spellings = vec![&*with_line_ends, old, &escaped];
        spellings.dedup();
        for spelling in spellings {
            let mut found = occurrences(&tree.source()[inside.clone()], spelling).map(in_file);
            let Some(first) = found.next() else { continue };
            let Some(second) = found.next() else { return Ok(first) };
            let (first, second) = (tree.line_of(first.start), tree.line_of(second.start));
            let reason = format!(
                "`old_content` occurs more than once in the element, at lines {first} and {second}; add enough of \
                 the source around it to tell which, in `content` too"
            );
            return Err(Refusal::new(FailureCode::ContentMismatch, reason));
        }
        let reason = format!(
            "`old_content` does not occur inside the element at line {}; copy it from get_region's `outer_html`",
            tree.line_of(inside.start)
        );
        Err(Refusal::new(FailureCode::ContentMismatch, reason))
    }

    /// Joins the changes that touch the same nodes, such as two rules of one `<style>`.
    pub(super) fn join_rewordings(&self, mut changes: Vec<Change>) -> Vec<Change> {
        changes.sort_by_key(|change| (change.source.start, Reverse(change.source.end), change.parent));
        changes.dedup_by(|next, kept| {
            let joins = crosses(&kept.source, &next.source);
            if joins {
                (kept.nodes, kept.source) =
                    (hull(&kept.nodes, &next.nodes), hull(&kept.source, &next.source));
                kept.cuts.append(&mut next.cuts);
            }
            joins
        });
        changes
    }

    /// Parses the touched nodes as they will read.
    pub(super) fn settle_rewording(&self, change: &mut Change) -> Result<(), Refusal> {
        let source = self.tree.source();
        change.cuts.sort_by_key(|cut| cut.range.start);
        let (mut markup, mut at) = (String::new(), change.source.start);
        for cut in &change.cuts {
            markup.extend([&source[at..cut.range.start], cut.text(source)]);
            at = cut.range.end;
        }
        markup.push_str(&source[at..change.source.end]);

        let follows_start_tag = change.source.start == self.tree.inner_span(change.parent).start;
        let drops = follows_start_tag && names::drops_first_newline(self.tree.html_name(change.parent));
        let dropped = if drops { leading_line_end(&markup) } else { 0 };
        change.effect = Effect::Write(self.fragment(&markup[dropped..], change.parent)?);
        Ok(())
    }
}

fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}
