//! The gate for changes that are not patches: a whole new page, or earlier bytes put back.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::danger::anywhere;
use super::{Candidate, CheckCode, Gate, has_change, parse_ok};
use crate::edit::Splicer;
use crate::{Document, Edit, NodeId, Restoration, Splice, names};

/// See [`Document::rewrite`].
pub(crate) fn rewrite(old: &Document, bytes: Arc<[u8]>) -> Candidate {
    const KIND: &str = "a whole new page";
    let document = old.reparse(bytes.clone());
    let checks = vec![
        parse_ok(&document),
        has_change(old.bytes(), &bytes),
        CheckCode::TagBalanced.does_not_apply(KIND),
        CheckCode::NoDangerousNode.finds_in(&document, |new| {
            let dangers = anywhere(old.tree(), new.tree(), |_| false);
            dangers.into_iter().map(|danger| danger.describe("the new page", new))
        }),
        CheckCode::NoOutOfBounds.does_not_apply(KIND),
        CheckCode::SelectorUnique.does_not_apply(KIND),
    ];
    let edit = Edit::between(old.bytes(), &bytes);
    Candidate { bytes, document, edit, gate: Gate { checks }, warnings: Vec::new(), unexpected_changes: 0 }
}

/// See [`Document::restore`].
pub(crate) fn restore(old: &Document, restorations: &[Restoration]) -> Candidate {
    const KIND: &str = "restored source";
    let tree = old.tree();
    let elements: HashSet<Range<usize>> = tree.elements().map(|id| old.byte_range(tree.span(id))).collect();
    let mut splicer = Splicer::new(old.bytes());
    for &Restoration { ref range, ref bytes, moved_from } in restorations {
        let is_replacement = !range.is_empty() && !bytes.is_empty() && moved_from.is_none();
        let replaces_element = is_replacement && elements.contains(range);
        splicer.push(Splice { old: range.clone(), moved_from, replaces_element, ..Splice::default() }, bytes);
    }
    let (bytes, edit) = splicer.finish();
    let document = old.reparse(bytes.clone());

    let (removed, restored): (Vec<_>, Vec<_>) =
        edit.splices.iter().map(|s| (s.old.clone(), s.new.clone())).unzip();
    let disturbed = document.as_ref().map_or(Vec::new(), |new| {
        let (before, after) = (bystanders(old, &removed), bystanders(new, &restored));
        let shape = |page: &Document, id| (page.written().node(id).name.clone(), page.written().depth(id));
        let differs =
            |&(nth, &id): &(usize, &NodeId)| after.get(nth).map(|&id| shape(new, id)) != Some(shape(old, id));
        before.iter().enumerate().filter(differs).map(|(_, &id)| id).collect()
    });
    let checks = vec![
        parse_ok(&document),
        has_change(old.bytes(), &bytes),
        CheckCode::TagBalanced.does_not_apply(KIND),
        CheckCode::NoDangerousNode.finds_in(&document, |new| {
            let dangers = anywhere(tree, new.tree(), |place| crosses_any(&restored, &new.byte_range(place.clone())));
            dangers.into_iter().map(|danger| danger.describe("undoing this", new))
        }),
        CheckCode::NoOutOfBounds.finds_in(&document, |_| {
            disturbed.first().map(|&id| {
                format!(
                    "undoing this would also move the <{}> at line {}. Undo the later changes there first, or \
                     patch the element.",
                    old.written().name(id),
                    tree.line_of(old.written().span(id).start)
                )
            })
        }),
        CheckCode::SelectorUnique.does_not_apply(KIND),
    ];
    let unexpected_changes = disturbed.len();
    Candidate { bytes, document, edit, gate: Gate { checks }, warnings: Vec::new(), unexpected_changes }
}

/// The elements whose start tags begin outside these ranges of bytes. Which tag makes `body` does not matter.
fn bystanders(page: &Document, ranges: &[Range<usize>]) -> Vec<NodeId> {
    let tree = page.written();
    let is_outside = |tag: Range<usize>| !crosses_any(ranges, &page.byte_range(tag.start..tag.start + 1));
    tree.stored_subtree(NodeId::DOCUMENT)
        .filter(|&id| !names::is_skeleton(tree.name(id)) && tree.start_tag(id).is_some_and(is_outside))
        .collect()
}

/// `ranges` are sorted and disjoint. An empty one counts when it lies strictly inside `place`.
fn crosses_any(ranges: &[Range<usize>], place: &Range<usize>) -> bool {
    let next = ranges.partition_point(|range| range.end <= place.start);
    ranges.get(next).is_some_and(|range| range.start < place.end)
}
