//! The tree that a batch would give if its patches were DOM operations.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::tree_edit::{Cargo, Effect, TreeEdit};
use crate::{NodeId, NodeKind, Tree};

/// A tree is its nodes in document order, each with its depth. These are borrowed from the old page and
/// from the patches' fragments, and neighbouring text is not joined.
pub(crate) struct Intended<'a> {
    pub nodes: Vec<Expected<'a>>,
    /// For each change, the nodes that it puts in.
    pub filled: Vec<Range<usize>>,
    /// For each change, the depth that its parent comes to have.
    pub depths: Vec<usize>,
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

/// A run of old nodes that stay together, and the changes among them.
struct Stretch {
    nodes: Range<usize>,
    changes: Range<usize>,
    /// How much deeper the nodes come to lie.
    sinks: isize,
    origin: Origin,
}

impl Expected<'_> {
    pub(crate) fn is_text(&self) -> bool {
        self.tree.kind(self.id) == NodeKind::Text
    }
}

impl<'a> Intended<'a> {
    /// What becomes of the old nodes `within`, where all the changes lie, in document order and not overlapping.
    pub(super) fn new(old: &'a Tree, changes: &'a [TreeEdit], within: Range<usize>) -> Self {
        let mut intended = Self {
            nodes: Vec::with_capacity(within.len() + 64),
            filled: vec![0..0; changes.len()],
            depths: vec![0; changes.len()],
            attributes: HashMap::new(),
        };
        intended.fill(
            old,
            changes,
            Stretch { nodes: within, changes: 0..changes.len(), sinks: 0, origin: Origin::Kept },
        );
        intended
    }

    /// This recurses only for a moved element, in which nothing else moves.
    fn fill(&mut self, old: &'a Tree, changes: &'a [TreeEdit], stretch: Stretch) {
        let depth = |id| old.depth(id).wrapping_add_signed(stretch.sinks);
        let kept = |id, origin| Expected { tree: old, id, depth: depth(id), origin };
        let untouched = |range: Range<usize>| range.map(|index| kept(NodeId(index as u32), stretch.origin));
        let (mut next, mut index) = (stretch.nodes.start, stretch.changes.start);
        while index < stretch.changes.end {
            let (change, number) = (&changes[index], index as u32);
            self.nodes.extend(untouched(next..change.nodes.start));
            next = next.max(change.nodes.end);
            let (start, parent_depth) = (self.nodes.len(), depth(change.parent));
            match &change.effect {
                Effect::Delete | Effect::Lift | Effect::Reword => {}
                &Effect::Carry(Cargo { element, riders }) => {
                    let nodes = element.index()..old.subtree_end(element);
                    let sinks = (parent_depth + 1) as isize - old.depth(element) as isize;
                    let riders = index + 1..index + 1 + riders;
                    self.fill(
                        old,
                        changes,
                        Stretch { nodes, changes: riders, sinks, origin: Origin::Carried(number) },
                    );
                }
                Effect::Write(fragment) => {
                    let (tree, origin) = (&fragment.tree, Origin::Written(number));
                    let depth = |id| parent_depth + tree.depth(id) - tree.depth(fragment.top);
                    self.nodes.extend(fragment.nodes().map(|id| Expected {
                        tree,
                        id,
                        depth: depth(id),
                        origin,
                    }));
                }
                Effect::Attribute { name, value } => {
                    let list = self.attributes.entry(change.anchor).or_insert_with(|| {
                        self.nodes.push(kept(change.anchor, Origin::Retagged(number)));
                        next += 1;
                        attribute_map(old, change.anchor)
                    });
                    match value {
                        Some(value) => list.insert(name.clone(), value),
                        None => list.remove(name),
                    };
                }
            }
            (self.filled[index], self.depths[index]) = (start..self.nodes.len(), parent_depth);
            index += 1 + change.riders();
        }
        self.nodes.extend(untouched(next..stretch.nodes.end));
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
