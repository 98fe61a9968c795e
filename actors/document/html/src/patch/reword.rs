//! `replace_text`: a change to part of an element's source, which need not follow the nodes.
//!
//! The intended tree comes from parsing again just the sibling nodes that the change touches. That is
//! usually one text node.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::iter::successors;
use std::ops::Range;

use super::budget::places;
use super::planner::Planner;
use super::references::Decoded;
use super::spelling::{escape_text, leading_line_end};
use crate::quote::occurrences;
use crate::request::{FailureCode, Patch, Refusal};
use crate::tree_edit::{Cut, Effect, Slot, TreeEdit, crosses};
use crate::{NodeId, Tree, names};

/// Each element's first child that does not end before the latest occurrence, so that no search starts over.
type Passed = HashMap<NodeId, Option<NodeId>>;

/// `targets` do not hold one another.
pub(super) fn reword(
    planner: &Planner,
    index: usize,
    patch: &Patch,
    targets: &[NodeId],
) -> Result<Vec<TreeEdit>, Refusal> {
    let (old, new) = (patch.old_text()?, patch.content()?);
    let (mut changes, mut passed) = (Vec::new(), Passed::new());
    for &target in targets {
        let ranges = match patch.all {
            true => every_occurrence(planner, target, old),
            false => vec![only_occurrence(planner, target, old)?],
        };
        if patch.all {
            planner.budget.spend(ranges.len(), new)?;
        }
        for range in ranges {
            changes.push(reword_at(planner, index, target, range, (old, new), &mut passed)?);
        }
    }
    match targets.first() {
        Some(&first) if changes.is_empty() => Err(absent_from(planner.tree, first)),
        _ => Ok(changes),
    }
}

fn reword_at(
    planner: &Planner,
    patch: usize,
    target: NodeId,
    range: Range<usize>,
    (old, new): (&str, &str),
    passed: &mut Passed,
) -> Result<TreeEdit, Refusal> {
    let tree = planner.tree;
    let mut children_left = |parent: NodeId| {
        let from = passed.entry(parent).or_insert_with(|| tree.first_stored_child(parent));
        *from = successors(*from, |&id| tree.next_sibling(id)).find(|&id| tree.span(id).end > range.start);
        successors(*from, |&id| tree.next_sibling(id))
    };
    let holds_it = |&id: &NodeId| {
        let inside = tree.inner_span(id);
        tree.is_element(id) && inside.start <= range.start && range.end <= inside.end
    };
    let mut parent = target;
    while let Some(inner) =
        children_left(parent).take_while(|&id| tree.span(id).start < range.end).find(holds_it)
    {
        parent = inner;
    }

    let mut rest = children_left(parent).peekable();
    let first = rest.peek().map_or(tree.subtree_end(parent), |id| id.index());
    let (mut nodes, mut source) = (first..first, range.clone());
    for child in rest.take_while(|&id| tree.span(id).start < range.end) {
        nodes.end = tree.subtree_end(child);
        source = hull(&source, &tree.span(child));
    }
    // The last text of a page runs on past `</body>`.
    source.end = source.end.min(tree.inner_span(parent).end);

    // A caller who wrote `<` for the source's `&lt;` is editing a code sample, and means the same in `new`.
    let is_sample = old.matches('<').count() > tree.source()[range.clone()].matches('<').count();
    let new = if is_sample { &escape_text(new) } else { new };
    let cuts = vec![Cut::new(patch, range, planner.spell(new, parent)?)];
    Ok(TreeEdit {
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

/// Where `old` stands in the element's inner source: as given, or as the file spells it.
fn only_occurrence(planner: &Planner, element: NodeId, old: &str) -> Result<Range<usize>, Refusal> {
    let (tree, inside) = (planner.tree, planner.tree.inner_span(element));
    let (source, with_line_ends) = (&tree.source()[inside.clone()], planner.line_ends.apply(old));
    let mut found: Vec<_> = occurrences(source, &with_line_ends).take(2).collect();
    if found.is_empty() && with_line_ends != old {
        found.extend(occurrences(source, old).take(2));
    }
    if found.is_empty() && !names::is_raw_text(tree.html_name(element)) {
        let decoded = Decoded::new(source);
        let in_source = |at: Range<usize>| decoded.source_offset(at.start)..decoded.source_offset(at.end);
        found.extend(occurrences(&decoded.text, &with_line_ends).take(2).map(in_source));
    }
    let line = |offset| tree.line_of(inside.start + offset);
    let reason = match &found[..] {
        [only] => return Ok(inside.start + only.start..inside.start + only.end),
        [first, second, ..] => format!(
            "`old_content` occurs more than once in the element, at lines {} and {}; add enough of the \
             source around it to tell which, in `content` too, or send `all`",
            line(first.start),
            line(second.start),
        ),
        [] => return Err(absent_from(tree, element)),
    };
    Err(Refusal::new(FailureCode::ContentMismatch, reason))
}

/// Every place where `old` stands in the element's inner source, in any spelling.
fn every_occurrence(planner: &Planner, element: NodeId, old: &str) -> Vec<Range<usize>> {
    let inside = planner.tree.inner_span(element);
    let (source, with_line_ends) = (&planner.tree.source()[inside.clone()], planner.line_ends.apply(old));
    let mut found: Vec<_> = places(source, &with_line_ends).chain(places(source, old)).collect();
    if source.contains('&') && !names::is_raw_text(planner.tree.html_name(element)) {
        let decoded = Decoded::new(source);
        // Part of a reference is no occurrence: `amp` is not in `&amp;`.
        found.retain(|at| !decoded.splits_reference(at.start) && !decoded.splits_reference(at.end));
        let in_source = |at: Range<usize>| decoded.source_offset(at.start)..decoded.source_offset(at.end);
        found.extend(places(&decoded.text, &with_line_ends).map(in_source));
    }
    found.sort_by_key(|at| (at.start, Reverse(at.end)));
    found.dedup_by(|next, kept| next.start < kept.end);
    found.into_iter().map(|at| inside.start + at.start..inside.start + at.end).collect()
}

fn absent_from(tree: &Tree, element: NodeId) -> Refusal {
    let reason = format!(
        "`old_content` does not occur inside the element at line {}; copy it from get_region's \
         `outer_html`, with any line breaks and tags that it has there",
        tree.line_of(tree.inner_span(element).start)
    );
    Refusal::new(FailureCode::ContentMismatch, reason)
}

/// Joins the changes that touch the same nodes, such as two rules of one `<style>`.
pub(super) fn join_rewordings(mut changes: Vec<TreeEdit>) -> Vec<TreeEdit> {
    changes.sort_by_key(|change| (change.source.start, Reverse(change.source.end), change.parent));
    changes.dedup_by(|next, kept| {
        let joins = crosses(&kept.source, &next.source);
        if joins {
            (kept.nodes, kept.source) = (hull(&kept.nodes, &next.nodes), hull(&kept.source, &next.source));
            kept.cuts.append(&mut next.cuts);
        }
        joins
    });
    changes
}

/// Parses the touched nodes as they will read.
pub(super) fn settle_rewording(planner: &Planner, change: &mut TreeEdit) -> Result<(), Refusal> {
    let source = planner.tree.source();
    change.cuts.sort_by_key(|cut| (cut.range.start, cut.range.end));
    let (mut markup, mut at) = (String::new(), change.source.start);
    for cut in &change.cuts {
        markup.extend([&source[at..cut.range.start], cut.text(source)]);
        at = cut.range.end;
    }
    markup.push_str(&source[at..change.source.end]);

    let follows_start_tag = change.source.start == planner.tree.inner_span(change.parent).start;
    let drops = follows_start_tag && names::drops_first_newline(planner.tree.html_name(change.parent));
    let dropped = if drops { leading_line_end(&markup) } else { 0 };
    change.effect = Effect::Write(planner.fragment(&markup[dropped..], change.parent)?);
    Ok(())
}

fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}
