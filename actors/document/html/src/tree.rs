//! The parsed page: a flat arena in document order, where every node knows its source.
//!
//! A subtree is a contiguous run of ids, so nothing here recurses. A `<template>` stores its content
//! as its own subtree; the DOM-like methods step over it and the `stored_*` ones do not.
//! All offsets are into [`Tree::source`], the decoded text.

use std::collections::HashMap;
use std::iter::successors;
use std::ops::Range;

use html5ever::tree_builder::QuirksMode;
use html5ever::{LocalName, local_name};

use crate::names;

/// A node of one [`Tree`]. Ids sort in document order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    pub const DOCUMENT: Self = Self(0);

    /// The node's place in document order, below [`Tree::node_count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum NodeKind {
    #[default]
    Document,
    Doctype,
    Element,
    Text,
    Comment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum Namespace {
    #[default]
    Html,
    Svg,
    MathMl,
}

/// An attribute as the DOM has it: a qualified name (`xlink:href`, `viewBox`) and a decoded value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Attribute<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

/// A compact range. The parser refuses pages whose offsets would not fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Node {
    pub kind: NodeKind,
    pub namespace: Namespace,
    pub in_template: bool,
    pub self_closing: bool,
    /// Whether a parse can resume after the element's start tag, and after its last tag.
    pub is_calm_inside: bool,
    pub is_calm_after: bool,
    pub name: LocalName,
    pub parent: NodeId,
    /// The document stands for "none": it is nobody's sibling.
    pub previous: NodeId,
    pub subtree_end: u32,
    pub depth: u32,
    /// An element's place in order of creation, which foster parenting does not affect.
    pub serial: u32,
    /// Into `Tree::attributes` for an element, else into `Tree::strings`.
    pub data: Span,
    pub span: Span,
    /// Zero for a tag that the source leaves out.
    pub start_tag_len: u32,
    pub end_tag_len: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct StoredAttribute {
    pub name: LocalName,
    pub value: Span,
}

#[derive(Debug, Clone)]
pub struct Tree {
    /// The source, then the values that are not slices of it.
    pub(crate) strings: String,
    pub(crate) source_len: usize,
    pub(crate) nodes: Vec<Node>,
    pub(crate) attributes: Vec<StoredAttribute>,
    pub(crate) quirks: QuirksMode,
    /// Whether the parse came upon an error. Only an inspection finds them all.
    pub(crate) has_errors: bool,
    /// Whether something stands in a table where only table parts may, so that the parser moves it out.
    pub(crate) has_fostered: bool,
    /// Whether the source has a `<frameset>` tag, heeded or not.
    pub(crate) has_frameset: bool,
    /// `<html>` and `<body>` tags that made no element and gave their attributes to the existing one.
    pub(crate) merged_tags: Vec<(LocalName, Span)>,
    /// Where `</body>` or `</html>` first stands. Whitespace after it still lands in the body.
    pub(crate) epilogue: usize,
    pub(crate) work: Work,
    /// After a resumed parse: the nodes that it made, and those of the earlier tree that they replace. All others
    /// are copies of that tree's.
    pub(crate) regrown: Option<Regrown>,
}

/// What parsing a tree's whole source takes. After a resumed parse these are upper bounds.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Work {
    pub steps: u64,
    /// Counted before neighbouring text is joined.
    pub nodes: usize,
    /// The source that resumed parses have read or dropped since the last full one.
    pub resumed_bytes: usize,
}

/// The line, from 1, that holds an offset of any text.
pub(crate) fn line_of(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}

#[derive(Debug, Clone)]
pub(crate) struct Regrown {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The same source, parsed alike. How the values are stored does not count.
impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        let shape = |tree: &Self, id| Node { data: Span::default(), ..tree.node(id).clone() };
        let same_node = |id| {
            shape(self, id) == shape(other, id)
                && self.value(id) == other.value(id)
                && self.attributes(id).eq(other.attributes(id))
        };
        let traits = |tree: &Self| (tree.quirks, tree.has_fostered, tree.has_frameset, tree.epilogue);
        self.source() == other.source()
            && traits(self) == traits(other)
            && self.merged_tags == other.merged_tags
            && self.node_count() == other.node_count()
            && self.stored_subtree(NodeId::DOCUMENT).all(same_node)
    }
}

impl Tree {
    /// The decoded source, without a byte-order mark.
    pub fn source(&self) -> &str {
        &self.strings[..self.source_len]
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Whether the tree was made from an earlier one, by parsing only what changed.
    pub fn is_resumed(&self) -> bool {
        self.regrown.is_some()
    }

    /// The inverse of [`NodeId::index`].
    pub fn node_at(&self, index: usize) -> Option<NodeId> {
        (index < self.nodes.len()).then_some(NodeId(index as u32))
    }

    /// Full quirks mode, in which ids and classes match in any case.
    pub fn is_quirks(&self) -> bool {
        self.quirks == QuirksMode::Quirks
    }

    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn kind(&self, id: NodeId) -> NodeKind {
        self.node(id).kind
    }

    pub fn is_element(&self, id: NodeId) -> bool {
        self.kind(id) == NodeKind::Element
    }

    /// An element's local name (`div`, `foreignObject`); empty for other nodes.
    pub fn name(&self, id: NodeId) -> &str {
        &self.node(id).name
    }

    pub fn namespace(&self, id: NodeId) -> Namespace {
        self.node(id).namespace
    }

    /// The name of an HTML element; empty for foreign elements and other nodes.
    pub fn html_name(&self, id: NodeId) -> &str {
        if self.namespace(id) == Namespace::Html { self.name(id) } else { "" }
    }

    pub fn attributes(&self, id: NodeId) -> impl ExactSizeIterator<Item = Attribute<'_>> + Clone {
        self.stored_attributes(self.node(id))
            .iter()
            .map(|stored| Attribute { name: &stored.name, value: &self.strings[stored.value.range()] })
    }

    pub(crate) fn stored_attributes(&self, node: &Node) -> &[StoredAttribute] {
        if node.kind == NodeKind::Element { &self.attributes[node.data.range()] } else { &[] }
    }

    pub fn attribute(&self, id: NodeId, name: &str) -> Option<&str> {
        let stored = self.stored_attributes(self.node(id)).iter().find(|stored| &*stored.name == name)?;
        Some(&self.strings[stored.value.range()])
    }

    /// The decoded data of a text node or comment, or a doctype's name and ids; empty for other nodes.
    pub fn value(&self, id: NodeId) -> &str {
        let node = self.node(id);
        if node.kind == NodeKind::Element { "" } else { &self.strings[node.data.range()] }
    }

    /// The `html` element.
    pub fn root(&self) -> NodeId {
        self.child_elements(NodeId::DOCUMENT).next().unwrap_or(NodeId::DOCUMENT)
    }

    /// The parent node. At the top of a template's content that is the template.
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        (id != NodeId::DOCUMENT).then(|| self.node(id).parent)
    }

    pub fn parent_element(&self, id: NodeId) -> Option<NodeId> {
        self.parent(id).filter(|&parent| self.is_element(parent))
    }

    /// The elements around a node, innermost first.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        successors(self.parent_element(id), |&id| self.parent_element(id))
    }

    /// The document is at 0 and `html` at 1.
    pub fn depth(&self, id: NodeId) -> usize {
        self.node(id).depth as usize
    }

    pub fn previous_sibling(&self, id: NodeId) -> Option<NodeId> {
        Some(self.node(id).previous).filter(|&previous| previous != NodeId::DOCUMENT)
    }

    pub fn next_sibling(&self, id: NodeId) -> Option<NodeId> {
        let node = self.node(id);
        (node.subtree_end < self.node(node.parent).subtree_end).then_some(NodeId(node.subtree_end))
    }

    pub fn previous_element(&self, id: NodeId) -> Option<NodeId> {
        successors(self.previous_sibling(id), |&id| self.previous_sibling(id)).find(|&id| self.is_element(id))
    }

    pub fn next_element(&self, id: NodeId) -> Option<NodeId> {
        successors(self.next_sibling(id), |&id| self.next_sibling(id)).find(|&id| self.is_element(id))
    }

    pub fn is_template(&self, id: NodeId) -> bool {
        let node = self.node(id);
        node.name == local_name!("template") && node.namespace == Namespace::Html
    }

    /// Whether the node is a comment such as `<!--[if mso]>…<![endif]-->`, which Outlook reads as markup.
    pub(crate) fn is_conditional_comment(&self, id: NodeId) -> bool {
        let opens = |start: &[u8]| start.eq_ignore_ascii_case(b"[if");
        self.kind(id) == NodeKind::Comment
            && self.value(id).trim_ascii_start().as_bytes().get(..3).is_some_and(opens)
    }

    /// Whether the node is in a template's content, where no selector reaches.
    pub fn in_template(&self, id: NodeId) -> bool {
        self.node(id).in_template
    }

    /// Child nodes as the DOM has them: a template has none.
    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let first = self.first_stored_child(id).filter(|_| !self.is_template(id));
        successors(first, |&id| self.next_sibling(id))
    }

    pub fn child_elements(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        self.children(id).filter(|&id| self.is_element(id))
    }

    /// The node and everything in it, in document order, without template content.
    pub fn subtree(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let end = self.node(id).subtree_end;
        successors(Some(id), move |&id| {
            let next = if self.is_template(id) { self.node(id).subtree_end } else { id.0 + 1 };
            (next < end).then_some(NodeId(next))
        })
    }

    /// Every element that a selector can reach, in document order.
    pub fn elements(&self) -> impl Iterator<Item = NodeId> + Clone {
        self.subtree(NodeId::DOCUMENT).filter(|&id| self.is_element(id))
    }

    /// Child nodes, or a template's content.
    pub fn stored_children(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        successors(self.first_stored_child(id), |&id| self.next_sibling(id))
    }

    /// The node and everything in it, template content included.
    pub fn stored_subtree(&self, id: NodeId) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
        (id.0..self.node(id).subtree_end).map(NodeId)
    }

    pub(crate) fn first_stored_child(&self, id: NodeId) -> Option<NodeId> {
        (id.0 + 1 < self.node(id).subtree_end).then_some(NodeId(id.0 + 1))
    }

    /// The index of the first node after this one's subtree.
    pub fn subtree_end(&self, id: NodeId) -> usize {
        self.node(id).subtree_end as usize
    }

    /// Whether `inner` is `outer` or lies in it.
    pub fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        (outer.index()..self.subtree_end(outer)).contains(&inner.index())
    }

    /// The node's source. An element without an end tag ends with its last content, short of `</body>`.
    /// A text node's span also covers whatever the parser skipped between its parts.
    pub fn span(&self, id: NodeId) -> Range<usize> {
        self.node(id).span.range()
    }

    /// None for an element that the parser implied or cloned.
    pub fn start_tag(&self, id: NodeId) -> Option<Range<usize>> {
        let Node { span, start_tag_len, .. } = *self.node(id);
        (start_tag_len > 0).then(|| Span { end: span.start + start_tag_len, ..span }.range())
    }

    pub fn end_tag(&self, id: NodeId) -> Option<Range<usize>> {
        let Node { span, end_tag_len, .. } = *self.node(id);
        (end_tag_len > 0).then(|| Span { start: span.end - end_tag_len, ..span }.range())
    }

    /// The source between an element's tags.
    pub fn inner_span(&self, id: NodeId) -> Range<usize> {
        let Node { span, start_tag_len, end_tag_len, .. } = *self.node(id);
        Span { start: span.start + start_tag_len, end: span.end - end_tag_len }.range()
    }

    pub fn outer_source(&self, id: NodeId) -> &str {
        &self.source()[self.span(id)]
    }

    /// The line, from 1, that holds an offset. Takes time in proportion to the offset.
    pub fn line_of(&self, offset: usize) -> usize {
        line_of(self.source(), offset)
    }

    /// This tree's element for one that another parse of the same source made.
    pub(crate) fn counterpart(&self, other: &Tree, element: NodeId) -> NodeId {
        let is_it = |&id: &NodeId| self.node(id).serial == other.node(element).serial;
        let search = || self.stored_subtree(NodeId::DOCUMENT).find(is_it);
        self.node_at(element.index()).filter(is_it).or_else(search).unwrap_or(self.root())
    }

    /// Gives each element the source that it has in another parse: an unclosed table also spans what was
    /// moved out of it.
    pub(crate) fn take_spans_from(&mut self, other: &Tree) {
        let by_serial: HashMap<u32, &Node> = other.nodes.iter().map(|node| (node.serial, node)).collect();
        for node in self.nodes.iter_mut().filter(|node| node.kind == NodeKind::Element) {
            if let Some(theirs) = by_serial.get(&node.serial) {
                (node.span, node.end_tag_len) = (theirs.span, theirs.end_tag_len);
            }
        }
    }

    /// Whether an element can have no content: `<br>`, or `<path/>` in SVG.
    pub(crate) fn is_closed_by_start_tag(&self, id: NodeId) -> bool {
        match self.namespace(id) {
            Namespace::Html => names::is_void(self.name(id)),
            _ => self.node(id).self_closing,
        }
    }

    /// Whether the node is an `html`, `head` or `body` that the parser supplied, with no source in it.
    pub(crate) fn is_hollow(&self, id: NodeId) -> bool {
        self.stored_subtree(id).all(|id| {
            let node = self.node(id);
            names::is_skeleton(self.html_name(id)) && node.start_tag_len == 0 && node.data.range().is_empty()
        })
    }

    pub(crate) fn heap_size(&self) -> usize {
        self.strings.capacity()
            + self.nodes.capacity() * size_of::<Node>()
            + self.attributes.capacity() * size_of::<StoredAttribute>()
    }
}
