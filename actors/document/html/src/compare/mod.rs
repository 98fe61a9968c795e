//! Compares the tree that a batch was meant to give with the one that its bytes parse to.
//!
//! The comparison is exact, but for two things that no source can control. The parser drops or moves
//! whitespace around the tags of `html`, `head` and `body`, and it supplies those elements when they are missing.

mod intended;

use std::cell::OnceCell;
use std::ops::Range;

use self::intended::attribute_map;
pub(crate) use self::intended::{Expected, Intended, Origin};
use crate::tree::Regrown;
use crate::tree_edit::{Effect, TreeEdit};
use crate::{NodeId, NodeKind, Tree, names};

/// The depth of the children of `head` and `body`.
const TOP_CONTENT_DEPTH: usize = 3;

/// The first place where the trees differ.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mismatch {
    /// An index into the intended nodes, or their count.
    pub expected: usize,
    /// None if the parsed tree ends here.
    pub actual: Option<NodeId>,
}

/// An element or conditional comment of the parsed tree that a change wrote or retagged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Fresh {
    pub change: usize,
    pub element: NodeId,
}

/// What a batch is meant to do. The whole of the intended tree is listed only if it is asked for.
pub(crate) struct Intent<'a> {
    old: &'a Tree,
    changes: &'a [TreeEdit],
    whole: OnceCell<Intended<'a>>,
}

impl<'a> Intent<'a> {
    pub(crate) fn new(old: &'a Tree, changes: &'a [TreeEdit]) -> Self {
        Self { old, changes, whole: OnceCell::new() }
    }

    pub(crate) fn whole(&self) -> &Intended<'a> {
        self.whole.get_or_init(|| Intended::new(self.old, self.changes, 1..self.old.node_count()))
    }

    /// If `tree`, the old one's next version, is the intended one, its fresh elements in document order.
    pub(crate) fn compare(&self, tree: &Tree) -> Result<Vec<Fresh>, Mismatch> {
        let in_full = || self.whole().compare(tree, 1..tree.node_count());
        let Some(fresh) = self.compare_regrown(tree) else { return in_full() };
        debug_assert!(
            in_full().is_ok_and(|all| all == fresh),
            "a partial comparison differs from the full one"
        );
        Ok(fresh)
    }

    /// Nodes that the parser copied and that no change touches cannot differ.
    fn compare_regrown(&self, tree: &Tree) -> Option<Vec<Fresh>> {
        let Regrown { old, new } = tree.regrown.as_ref()?;
        let is_inside = |change: &TreeEdit| match change.effect {
            Effect::Attribute { .. } => old.contains(&change.anchor.index()),
            _ => old.start <= change.nodes.start && change.nodes.end <= old.end,
        };
        self.changes.iter().all(is_inside).then_some(())?;
        Intended::new(self.old, self.changes, old.clone()).compare(tree, new.clone()).ok()
    }
}

impl Intended<'_> {
    fn compare(&self, tree: &Tree, within: Range<usize>) -> Result<Vec<Fresh>, Mismatch> {
        let mut fresh = Vec::new();
        let (mut index, mut actual_index) = (0, within.start);
        loop {
            let expected = self.nodes.get(index);
            let actual = tree.node_at(actual_index).filter(|_| actual_index < within.end);
            if let (Some(expected), Some(actual)) = (expected, actual)
                && let Some(next) = self.matches(index, tree, actual)
            {
                if let Origin::Written(change) | Origin::Retagged(change) = expected.origin
                    && (tree.is_element(actual) || tree.is_conditional_comment(actual))
                {
                    fresh.push(Fresh { change: change as usize, element: actual });
                }
                (index, actual_index) = (next, actual_index + 1);
            } else if expected.is_some_and(|node| is_adrift(node.tree, node.id, node.depth)) {
                index += 1;
            } else if actual.is_some_and(|id| is_adrift(tree, id, tree.depth(id)) || tree.is_hollow(id)) {
                actual_index += 1;
            } else if expected.is_none() && actual.is_none() {
                return Ok(fresh);
            } else {
                return Err(Mismatch { expected: index, actual });
            }
        }
    }

    /// How many nodes differ: those from the mismatch up to where the trees agree again until their ends.
    pub(crate) fn count_differences(&self, tree: &Tree, mismatch: Mismatch) -> usize {
        let expected = mismatch.expected..self.nodes.len();
        let actual = mismatch.actual.map_or(0..0, |id| id.index()..tree.node_count());
        let pairs = expected.clone().rev().zip(actual.clone().rev());
        let agreeing =
            pairs.take_while(|&(index, id)| self.matches(index, tree, NodeId(id as u32)).is_some());
        (expected.len().max(actual.len()) - agreeing.count()).max(1)
    }

    /// If the intended node at `index` is `actual`, the index after it.
    fn matches(&self, index: usize, tree: &Tree, actual: NodeId) -> Option<usize> {
        let expected = &self.nodes[index];
        if expected.depth != tree.depth(actual) || !same_kind(expected.tree, expected.id, tree, actual) {
            return None;
        }
        if expected.is_text() {
            let ((text, end), value) = (self.text_at(index), tree.value(actual));
            let is_loose = || {
                has_loose_whitespace(tree, actual, expected.depth)
                    || self.nodes[index..end]
                        .iter()
                        .any(|node| has_loose_whitespace(node.tree, node.id, node.depth))
            };
            return (text == value || (is_loose() && visible(&text).eq(visible(value)))).then_some(end);
        }
        let is_same = match expected.origin {
            Origin::Retagged(_) => self.has_attributes_of(expected.id, tree, actual),
            _ => same_data(expected.tree, expected.id, tree, actual),
        };
        is_same.then_some(index + 1)
    }
}

/// Whether two runs of whole subtrees hold the same nodes in the same shape.
pub(crate) fn same_nodes(
    a: &Tree,
    a_nodes: impl Iterator<Item = NodeId>,
    b: &Tree,
    mut b_nodes: impl Iterator<Item = NodeId>,
) -> bool {
    let size = |tree: &Tree, id: NodeId| tree.subtree_end(id) - id.index();
    let is_same = |x, y| size(a, x) == size(b, y) && same_kind(a, x, b, y) && same_data(a, x, b, y);
    { a_nodes }.all(|x| b_nodes.next().is_some_and(|y| is_same(x, y))) && b_nodes.next().is_none()
}

fn same_kind(a: &Tree, x: NodeId, b: &Tree, y: NodeId) -> bool {
    let (x, y) = (a.node(x), b.node(y));
    x.kind == y.kind && x.name == y.name && x.namespace == y.namespace
}

/// The order of attributes means nothing, but it is nearly always the same.
fn same_data(a: &Tree, x: NodeId, b: &Tree, y: NodeId) -> bool {
    if !a.is_element(x) {
        return a.value(x) == b.value(y);
    }
    let (ours, theirs) = (a.stored_attributes(a.node(x)), b.stored_attributes(b.node(y)));
    let in_order = ours.iter().zip(theirs).all(|(ours, theirs)| {
        ours.name == theirs.name
            && a.strings.as_bytes()[ours.value.range()] == b.strings.as_bytes()[theirs.value.range()]
    });
    ours.len() == theirs.len() && (in_order || attribute_map(a, x) == attribute_map(b, y))
}

fn visible(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace())
}

/// Whether text stands directly in `html`, `head` or `body`, or takes in the whitespace after `</body>`.
fn has_loose_whitespace(tree: &Tree, text: NodeId, depth: usize) -> bool {
    let ends_the_body = || {
        let parent = tree.html_name(tree.node(text).parent);
        // In these a `</body>` would be text, so none of their whitespace can come from beyond one.
        let is_literal = names::holds_only_text(parent);
        let body = tree.ancestors(text).find(|&id| tree.depth(id) < TOP_CONTENT_DEPTH);
        !is_literal && body.is_some_and(|body| tree.subtree_end(body) == tree.subtree_end(text))
    };
    depth <= TOP_CONTENT_DEPTH || (tree.span(text).end > tree.epilogue && ends_the_body())
}

/// Whether the node is nothing but loose whitespace.
fn is_adrift(tree: &Tree, id: NodeId, depth: usize) -> bool {
    tree.kind(id) == NodeKind::Text
        && tree.value(id).trim_ascii().is_empty()
        && has_loose_whitespace(tree, id, depth)
}
