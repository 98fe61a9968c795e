//! Which elements have each id, class, tag and position.
//!
//! Keys are stored as hashes, and tags without their case. So a look-up can give too many elements but
//! never too few, and a key with a single element really is unique, in any browser.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::dialect::{Step, split_path};
use super::element::is_shadow_root;
use super::work::{self, Budget};
use crate::{NodeId, Tree};

#[derive(Clone, Copy)]
pub(super) enum Key<'a> {
    Id(&'a str),
    Class(&'a str),
    Tag(&'a str),
    TagAndClass(&'a str, &'a str),
    /// `tag:nth-of-type(k)` under this parent.
    Child(NodeId, &'a str, u32),
}

type Posting = (u64, NodeId);

pub(super) struct Index {
    is_quirks: bool,
    /// Sorted, so each key's elements are one run, in document order.
    postings: Vec<Posting>,
    /// By node: the `k` of `:nth-of-type(k)`. Zero for a shadow root, which has no position.
    positions: Vec<u32>,
    /// By node: no single class identifies the element, but its tag and all of them together do.
    unique_by_classes: Vec<bool>,
}

pub(super) fn classes(tree: &Tree, element: NodeId) -> impl Iterator<Item = &str> + Clone {
    tree.attribute(element, "class").unwrap_or_default().split_ascii_whitespace()
}

impl Index {
    pub(super) fn new(tree: &Tree) -> Self {
        let mut index = Self {
            is_quirks: tree.is_quirks(),
            postings: Vec::new(),
            positions: positions(tree),
            unique_by_classes: Vec::new(),
        };
        for element in tree.elements() {
            let (tag, parent) = (tree.name(element), tree.parent(element).unwrap_or_default());
            let keys = [Key::Tag(tag), Key::Child(parent, tag, index.position(element))]
                .into_iter()
                .chain(tree.attribute(element, "id").map(Key::Id))
                .chain(
                    classes(tree, element)
                        .flat_map(|class| [Key::Class(class), Key::TagAndClass(tag, class)]),
                );
            for key in keys {
                index.postings.push((index.hash(key), element));
            }
        }
        index.postings.sort_unstable();
        index.postings.dedup();
        index.postings.shrink_to_fit();
        index.unique_by_classes = index.find_unique_class_sets(tree);
        index
    }

    pub(super) fn position(&self, element: NodeId) -> u32 {
        self.positions[element.index()]
    }

    pub(super) fn is_unique(&self, key: Key) -> bool {
        self.get(key).len() == 1
    }

    pub(super) fn is_unique_by_classes(&self, element: NodeId) -> bool {
        self.unique_by_classes[element.index()]
    }

    /// Elements in document order, among which are all that match `steps`.
    pub(super) fn narrow(&self, steps: &[Step]) -> Vec<NodeId> {
        let Some((origin, path)) = split_path(steps) else { return Vec::new() };
        let mut found = self.having(origin);
        for (tag, position) in path {
            let children = found.iter().flat_map(|&parent| self.get(Key::Child(parent, tag, position)));
            found = children.map(|&(_, child)| child).collect();
        }
        found.sort_unstable();
        found
    }

    /// Whether the path that `steps` end in starts from a single element, as in each selector of ours.
    pub(super) fn has_one_origin(&self, steps: &[Step]) -> bool {
        split_path(steps).is_some_and(|(origin, _)| self.having(origin).len() == 1)
    }

    fn having(&self, step: &Step) -> Vec<NodeId> {
        let class_key = |&class| step.tag.map_or(Key::Class(class), |tag| Key::TagAndClass(tag, class));
        let keys = (step.ids.iter().map(|&id| Key::Id(id)))
            .chain(step.classes.iter().map(class_key))
            .chain(step.tag.map(Key::Tag));
        let runs = self.runs(keys);
        let is_placed = |element: &NodeId| step.position.is_none_or(|k| k == self.position(*element));
        match runs.split_first() {
            Some((rarest, others)) => {
                work::record(rarest.len());
                let elements = rarest.iter().map(|&(_, element)| element);
                elements.filter(is_placed).filter(|&element| is_in_all(others, element)).collect()
            }
            None => {
                let numbered = (0..).map(NodeId).zip(&self.positions).filter(|(_, position)| **position > 0);
                numbered.map(|(element, _)| element).filter(is_placed).collect()
            }
        }
    }

    /// Finding sets that no other set contains has no linear method. If a page is built to make it slow,
    /// its later elements get paths instead, and always the same ones.
    fn find_unique_class_sets(&self, tree: &Tree) -> Vec<bool> {
        let budget = Budget::for_page(tree.node_count());
        let mut unique = vec![false; tree.node_count()];
        let mut by_attribute: HashMap<(&str, &str), Option<NodeId>> = HashMap::new();
        let mut firsts = Vec::new();
        for element in tree.elements().filter(|&element| classes(tree, element).nth(1).is_some()) {
            let key = (tree.name(element), tree.attribute(element, "class").unwrap_or_default());
            by_attribute.entry(key).and_modify(|only| *only = None).or_insert_with(|| {
                firsts.push(key);
                Some(element)
            });
        }
        for element in firsts.iter().filter_map(|key| by_attribute[key]) {
            let tag = tree.name(element);
            let runs = self.runs(classes(tree, element).map(|class| Key::TagAndClass(tag, class)));
            let Some((rarest, others)) = runs.split_first() else { continue };
            unique[element.index()] = rarest
                .iter()
                .all(|&(_, other)| other == element || budget.spend(runs.len()) && !is_in_all(others, other));
        }
        unique
    }

    /// Each key's elements, the rarest key first.
    fn runs<'k>(&self, keys: impl Iterator<Item = Key<'k>>) -> Vec<&[Posting]> {
        let mut runs: Vec<_> = keys.map(|key| self.get(key)).collect();
        runs.sort_by_key(|run| run.len());
        runs
    }

    fn get(&self, key: Key) -> &[Posting] {
        let hash = self.hash(key);
        let run = &self.postings[self.postings.partition_point(|posting| posting.0 < hash)..];
        &run[..run.partition_point(|posting| posting.0 == hash)]
    }

    fn hash(&self, key: Key) -> u64 {
        work::record(1);
        let (tag, name, place) = match key {
            Key::Id(name) | Key::Class(name) => ("", name, None),
            Key::Tag(tag) => (tag, "", None),
            Key::TagAndClass(tag, class) => (tag, class, None),
            Key::Child(parent, tag, position) => (tag, "", Some((parent, position))),
        };
        let mut hasher = DefaultHasher::new();
        (matches!(key, Key::Id(_)), place).hash(&mut hasher);
        for (text, ignore_case) in [(tag, true), (name, self.is_quirks)] {
            if ignore_case && text.bytes().any(|byte| byte.is_ascii_uppercase()) {
                text.to_ascii_lowercase().hash(&mut hasher);
            } else {
                text.hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

fn is_in_all(runs: &[&[Posting]], element: NodeId) -> bool {
    runs.iter().all(|run| run.binary_search_by_key(&element, |posting| posting.1).is_ok())
}

fn positions(tree: &Tree) -> Vec<u32> {
    let mut positions = vec![0; tree.node_count()];
    let mut siblings = Vec::new();
    for parent in tree.subtree(NodeId::DOCUMENT) {
        siblings.clear();
        siblings.extend(tree.child_elements(parent).filter(|&child| !is_shadow_root(tree, child)));
        work::record(siblings.len());
        let type_of = |&element: &NodeId| (tree.name(element), tree.namespace(element) as u8);
        siblings.sort_by_key(type_of);
        for same_type in siblings.chunk_by(|a, b| type_of(a) == type_of(b)) {
            for (position, element) in (1..).zip(same_type) {
                positions[element.index()] = position;
            }
        }
    }
    positions
}
