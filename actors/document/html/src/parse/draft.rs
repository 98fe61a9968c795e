//! The tree while it is being built: linked, in order of creation, and open to rearrangement.

use std::collections::HashSet;
use std::iter::successors;

use html5ever::tendril::StrTendril;
use html5ever::tree_builder::QuirksMode;
use html5ever::{Attribute, LocalName, local_name};

use super::strings::slice_range;
use crate::names;
use crate::tree::{Namespace, Node, NodeId, NodeKind, Span, StoredAttribute, Tree, Work};

/// In a link, the document stands for "none".
pub(super) const NONE: NodeId = NodeId::DOCUMENT;

#[derive(Clone, Copy, Default)]
pub(super) struct Links {
    pub first: NodeId,
    pub last: NodeId,
    pub next: NodeId,
    /// For a node moved out of a table: the table part that stays open beneath it.
    pub written_in: NodeId,
    /// Whitespace after `</body>` or `</html>` joins whatever is still open, but is no part of its source.
    pub is_after_body: bool,
}

pub(super) struct Draft {
    source: StrTendril,
    pub tree: Tree,
    pub links: Vec<Links>,
    elements: u32,
    /// What later `<html>` and `<body>` tags add to those elements, and every name each has by now.
    pub merged: Vec<(NodeId, Vec<StoredAttribute>, HashSet<String>)>,
}

impl Draft {
    pub(super) fn new(source: &StrTendril) -> Self {
        let mut strings = String::with_capacity(source.len() + source.len() / 4);
        strings.push_str(source);
        let expected_nodes = source.len() / 48;
        let tree = Tree {
            strings,
            source_len: source.len(),
            nodes: Vec::with_capacity(expected_nodes),
            attributes: Vec::with_capacity(expected_nodes / 2),
            quirks: QuirksMode::NoQuirks,
            has_errors: false,
            has_fostered: false,
            has_frameset: false,
            merged_tags: Vec::new(),
            epilogue: source.len(),
            work: Work::default(),
            regrown: None,
        };
        let links = Vec::with_capacity(expected_nodes);
        let mut draft = Self { source: source.clone(), tree, links, elements: 0, merged: Vec::new() };
        draft.push(Node::default());
        draft
    }

    pub(super) fn node(&mut self, id: NodeId) -> &mut Node {
        &mut self.tree.nodes[id.index()]
    }

    fn push(&mut self, node: Node) -> NodeId {
        self.tree.nodes.push(node);
        self.links.push(Links::default());
        NodeId(self.links.len() as u32 - 1)
    }

    fn store(&mut self, value: &str) -> Span {
        Span::new(slice_range(self.source.as_bytes(), value.as_bytes()).unwrap_or_else(|| {
            let strings = &mut self.tree.strings;
            strings.push_str(value);
            strings.len() - value.len()..strings.len()
        }))
    }

    fn store_attribute(&mut self, Attribute { name, value }: Attribute) -> StoredAttribute {
        let name = match name.prefix {
            Some(prefix) if !prefix.is_empty() => format!("{}:{}", &*prefix, &*name.local).into(),
            _ => name.local,
        };
        StoredAttribute { name, value: self.store(&value) }
    }

    pub(super) fn leaf(&mut self, kind: NodeKind, value: &str, span: Span) -> NodeId {
        let data = self.store(value);
        self.push(Node { kind, data, span, ..Node::default() })
    }

    /// Until a start tag claims it, an element is empty and stands where the token that implied it begins.
    pub(super) fn element(
        &mut self,
        name: LocalName,
        namespace: Namespace,
        attributes: impl Iterator<Item = Attribute>,
        at: u32,
    ) -> NodeId {
        let first = self.tree.attributes.len();
        for attribute in attributes {
            let stored = self.store_attribute(attribute);
            self.tree.attributes.push(stored);
        }
        let (data, span) = (Span::new(first..self.tree.attributes.len()), Span { start: at, end: at });
        self.elements += 1;
        let serial = self.elements;
        self.push(Node { kind: NodeKind::Element, name, namespace, data, span, serial, ..Node::default() })
    }

    pub(super) fn merge_attributes(&mut self, element: NodeId, attributes: Vec<Attribute>) {
        let index = self.merged.iter().position(|(id, ..)| *id == element).unwrap_or_else(|| {
            let names = self.tree.attributes(element).map(|attribute| attribute.name.to_owned()).collect();
            self.merged.push((element, Vec::new(), names));
            self.merged.len() - 1
        });
        for attribute in attributes {
            if self.merged[index].2.insert(attribute.name.local.to_string()) {
                let stored = self.store_attribute(attribute);
                self.merged[index].1.push(stored);
            }
        }
    }

    /// Links a detached node in before `next`, or last if that is `NONE`.
    pub(super) fn insert(&mut self, parent: NodeId, child: NodeId, next: NodeId) {
        let slot = match next {
            NONE => &mut self.links[parent.index()].last,
            _ => &mut self.node(next).previous,
        };
        let previous = std::mem::replace(slot, child);
        match previous {
            NONE => self.links[parent.index()].first = child,
            _ => self.links[previous.index()].next = child,
        }
        self.links[child.index()].next = next;
        // Depths are an estimate here, as moving a node does not renew those below it.
        let depth = self.node(parent).depth + 1;
        let node = self.node(child);
        (node.parent, node.previous, node.depth) = (parent, previous, depth);
    }

    pub(super) fn detach(&mut self, child: NodeId) {
        let Node { parent, previous, .. } = *self.node(child);
        let next = self.links[child.index()].next;
        if previous == NONE && self.links[parent.index()].first != child {
            return;
        }
        match previous {
            NONE => self.links[parent.index()].first = next,
            _ => self.links[previous.index()].next = next,
        }
        match next {
            NONE => self.links[parent.index()].last = previous,
            _ => self.node(next).previous = previous,
        }
        self.links[child.index()].written_in = NONE;
        let node = self.node(child);
        (node.parent, node.previous) = (NONE, NONE);
    }

    /// The row, row group or table that is still open at the end of `table`.
    pub(super) fn open_table_part(&self, table: NodeId) -> NodeId {
        let open_child = |&id: &NodeId| {
            let last = self.links[id.index()].last;
            let is_part = matches!(self.tree.html_name(last), "tbody" | "thead" | "tfoot" | "tr");
            (is_part && self.tree.node(last).end_tag_len == 0).then_some(last)
        };
        successors(Some(table), open_child).last().unwrap_or(table)
    }

    /// The stack of open elements from `top` down, as far as the tree shows it.
    pub(super) fn stack_from(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        let beneath = |&id: &NodeId| match self.links[id.index()].written_in {
            NONE => Some(self.tree.node(id).parent),
            part => Some(part),
        };
        successors(Some(top), beneath).take_while(|&id| id != NONE).take(self.links.len())
    }

    /// Whether a tag of this name can open or close the node.
    pub(super) fn answers_to(&self, id: NodeId, tag: &LocalName) -> bool {
        let node = self.tree.node(id);
        node.name == *tag
            || match node.namespace {
                Namespace::Html => {
                    (node.name == local_name!("img") && *tag == local_name!("image"))
                        || (names::is_heading(&node.name) && names::is_heading(tag))
                }
                _ => str::eq_ignore_ascii_case(&node.name, tag),
            }
    }
}
