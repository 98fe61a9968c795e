//! Knows an element by the byte at which its start tag begins. Unlike a selector, that can be taken through a
//! patch without a look at the rest of the page.

use super::element_anchor;
use crate::{Anchor, Document, Edit, EditKind, NodeId};

/// See [`Document::offset_of`].
pub(crate) fn offset_of(page: &Document, element: NodeId) -> Option<usize> {
    Some(page.byte_offset(page.tree().start_tag(element)?.start))
}

/// See [`Document::element_at`].
pub(crate) fn element_at(page: &Document, offset: usize) -> Option<NodeId> {
    let (tree, start) = (page.tree(), page.text_offset(offset));
    let (mut low, mut high) = (0, tree.node_count());
    while low < high {
        let middle = low.midpoint(high);
        if tree.span(tree.node_at(middle)?).start <= start { low = middle + 1 } else { high = middle }
    }
    let begins_here = |&id: &NodeId| tree.start_tag(id).is_some_and(|tag| tag.start == start);
    // Nodes are in the order of their source, but for those that the parser moved or implied.
    let likely = tree.node_at(low.saturating_sub(1)).filter(begins_here);
    likely.or_else(|| tree.elements().find(begins_here)).filter(|&id| !tree.in_template(id))
}

/// See [`Document::anchor_at`].
pub(crate) fn anchor_at(page: &Document, offset: usize, earlier: &Anchor) -> Option<Anchor> {
    let anchor = element_anchor(page, namesake_at(page, offset, earlier)?);
    Some(match earlier.text_selection {
        true => Anchor { quote: earlier.quote.clone(), text_selection: true, ..anchor },
        false => anchor,
    })
}

/// See [`Document::slide`].
pub(crate) fn slide(
    old: &Document,
    anchor: &Anchor,
    offset: usize,
    edit: &Edit,
    new: &Document,
) -> Option<usize> {
    let (before, rest) = edit.splices.split_at(edit.splices.partition_point(|it| it.old.end <= offset));
    let next_change = rest.first().map_or(usize::MAX, |splice| splice.old.start);
    if edit.kind != EditKind::Patched || next_change <= offset {
        return None;
    }
    let moved = before.last().map_or(offset, |last| last.new.end + (offset - last.old.end));
    let found = namesake_at(new, moved, anchor)?;
    if !anchor.text_selection {
        return Some(moved);
    }
    // The same source has the same words, as long as it stands in the same kinds of element.
    let (element, was, now) = (element_at(old, offset)?, old.tree(), new.tree());
    let is_untouched = old.byte_offset(was.span(element).end) < next_change
        && was.span(element).len() == now.span(found).len()
        && was.ancestors(element).map(|id| was.name(id)).eq(now.ancestors(found).map(|id| now.name(id)));
    is_untouched.then_some(moved)
}

fn namesake_at(page: &Document, offset: usize, anchor: &Anchor) -> Option<NodeId> {
    element_at(page, offset).filter(|&id| page.tree().name(id) == anchor.tag)
}
