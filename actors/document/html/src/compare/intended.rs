//! The tree that a batch would give if its patches were DOM operations.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::patch::{Effect, TreeEdit};
use crate::{NodeId, NodeKind, Tree};

/// A tree is its nodes in document order, each with its depth. These are borrowed from the old page and
/// from the patches' fragments, and neighbouring text is not joined.
pub(crate) struct Intended<'a> {
    pub nodes: Vec<Expected<'a>>,
    /// For each change, the nodes that it puts in.
    pub filled: Vec<Range<usize>>,
    /// The attributes of each retagged element, by name in lower case.
    attributes: HashMap<NodeId, BTreeMap<String, &'a str>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Expected<'a> {
    pub tree: &'a Tree,
    pub id: NodeId,
    pub depth: usize,
    pub origin: Origin,
}

/// Where a node comes from. The numbers are indexes of changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Kept,
    /// Kept, with other attributes.
    Retagged(u32),
    Written(u32),
    Carried(u32),
}

impl Expected<'_> {
    pub(crate) fn is_text(&self) -> bool {
        self.tree.kind(self.id) == NodeKind::Text
    }
}

impl<'a> Intended<'a> {
    /// What becomes of the old nodes `within`, where all the changes lie, in document order and not overlapping.
    pub(super) fn new(old: &'a Tree, changes: &'a [TreeEdit], within: Range<usize>) -> Self {
        let kept = |id, origin| Expected { tree: old, id, depth: old.depth(id), origin };
        let untouched =
            |range: Range<usize>| range.map(move |index| kept(NodeId(index as u32), Origin::Kept));
        let mut nodes = Vec::with_capacity(within.len() + 64);
        let (mut filled, mut attributes) = (Vec::new(), HashMap::new());
        let mut next = within.start;
        for (number, change) in (0..).zip(changes) {
            nodes.extend(untouched(next..change.nodes.start));
            next = next.max(change.nodes.end);
            let start = nodes.len();
            let grafted = |tree: &'a Tree, top: NodeId, origin| {
                move |id| Expected {
                    tree,
                    id,
                    depth: old.depth(change.parent) + tree.depth(id) - tree.depth(top),
                    origin,
                }
            };
            match &change.effect {
                Effect::Delete | Effect::Lift | Effect::Reword => {}
                Effect::Carry(moved) => {
                    let graft = grafted(old, old.node(*moved).parent, Origin::Carried(number));
                    nodes.extend(old.stored_subtree(*moved).map(graft));
                }
                Effect::Write(fragment) => {
                    nodes.extend(fragment.nodes().map(grafted(
                        &fragment.tree,
                        fragment.top,
                        Origin::Written(number),
                    )));
                }
                Effect::Attribute { name, value } => {
                    let list = attributes.entry(change.anchor).or_insert_with(|| {
                        nodes.push(kept(change.anchor, Origin::Retagged(number)));
                        next += 1;
                        attribute_map(old, change.anchor)
                    });
                    match value {
                        Some(value) => list.insert(name.clone(), value),
                        None => list.remove(name),
                    };
                }
            }
            filled.push(start..nodes.len());
        }
        nodes.extend(untouched(next..within.end));
        Self { nodes, filled, attributes }
    }

    /// The text that begins at a node, joined with its neighbours, and the index after them.
    pub(crate) fn text_at(&self, index: usize) -> (Cow<'a, str>, usize) {
        let first = self.nodes[index];
        let (mut text, mut end) = (Cow::from(first.tree.value(first.id)), index + 1);
        while let Some(more) = self.nodes.get(end).filter(|more| more.depth == first.depth && more.is_text())
        {
            text.to_mut().push_str(more.tree.value(more.id));
            end += 1;
        }
        (text, end)
    }

    pub(super) fn has_attributes_of(&self, retagged: NodeId, tree: &Tree, element: NodeId) -> bool {
        self.attributes.get(&retagged) == Some(&attribute_map(tree, element))
    }
}

pub(super) fn attribute_map(tree: &Tree, element: NodeId) -> BTreeMap<String, &str> {
    tree.attributes(element).map(|attribute| (attribute.name.to_ascii_lowercase(), attribute.value)).collect()
}
