//! Receives the tree builder's work, matches tags to the elements they open and close, and keeps count.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::ops::Range;

use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElemName, ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};

use super::draft::{Draft, NONE};
use super::{Limits, Options, ParseError, Start, budget};
use crate::names;
use crate::tree::{Namespace, NodeId, NodeKind, Span, Tree, Work};

/// What comparing one attribute of two formatting tags costs, in steps.
const STEPS_PER_COMPARISON: u64 = 32;

#[derive(Debug, Clone, Default)]
pub(super) struct Handle {
    pub id: NodeId,
    name: LocalName,
    namespace: Namespace,
    holds_html: bool,
}

impl ElemName for &Handle {
    #[inline]
    fn ns(&self) -> &html5ever::Namespace {
        static URLS: [html5ever::Namespace; 3] = [ns!(html), ns!(svg), ns!(mathml)];
        &URLS[self.namespace as usize]
    }

    #[inline]
    fn local_name(&self) -> &LocalName {
        &self.name
    }
}

/// A tag after which a later parse could begin or end, if the builder is calm there.
#[derive(Clone, Copy)]
pub(super) enum Landmark {
    /// It opened the current node.
    Opened(NodeId),
    /// It ended the current node's last child.
    Closed(NodeId),
}

pub(super) struct Sink {
    draft: RefCell<Draft>,
    limits: Limits,
    as_written: bool,
    token: Cell<Span>,
    /// Text in a table is held back until the next token, so its span is kept apart.
    text: Cell<Span>,
    /// The last element that the current token made.
    created: Cell<NodeId>,
    last_named: Cell<NodeId>,
    /// The current node, before and after the current token.
    current: Cell<(NodeId, NodeId)>,
    /// Whether only comments and whitespace have come since `</body>` or `</html>`.
    is_after_body: Cell<bool>,
    steps: Cell<u64>,
    max_steps: u64,
    spare_attributes: Cell<Vec<Attribute>>,
}

impl Sink {
    pub(super) fn new(source: &StrTendril, options: Options) -> Self {
        Self {
            draft: RefCell::new(Draft::new(source)),
            limits: options.limits,
            as_written: options.as_written,
            token: Cell::default(),
            text: Cell::default(),
            created: Cell::default(),
            last_named: Cell::default(),
            current: Cell::default(),
            is_after_body: Cell::default(),
            steps: Cell::default(),
            max_steps: budget::max_steps(source.len(), matches!(options.start, Start::Fragment(..))),
            spare_attributes: Cell::default(),
        }
    }

    /// A stand-in for the element that a fragment is parsed in.
    pub(super) fn context(&self, tree: &Tree, element: NodeId) -> Handle {
        let encoding = tree.attribute(element, "encoding").unwrap_or_default().to_ascii_lowercase();
        let holds_html = matches!(&*encoding, "text/html" | "application/xhtml+xml");
        let node = tree.node(element);
        Handle { id: NONE, name: node.name.clone(), namespace: node.namespace, holds_html }
    }

    pub(super) fn into_draft(self) -> Draft {
        let mut draft = self.draft.into_inner();
        draft.tree.work = Work { steps: self.steps.get(), nodes: draft.tree.nodes.len(), resumed_bytes: 0 };
        draft
    }

    pub(super) fn tree(&self) -> Ref<'_, Tree> {
        Ref::map(self.draft.borrow(), |draft| &draft.tree)
    }

    pub(super) fn current(&self) -> NodeId {
        self.current.get().1
    }

    pub(super) fn mark_calm(&self, landmark: Landmark) {
        let mut draft = self.draft.borrow_mut();
        match landmark {
            Landmark::Opened(element) => draft.node(element).is_calm_inside = true,
            Landmark::Closed(element) => draft.node(element).is_calm_after = true,
        }
    }

    pub(super) fn note_error(&self) {
        self.draft.borrow_mut().tree.has_errors = true;
    }

    /// An emptied list that the emitter can fill again.
    pub(super) fn spare_attributes(&self) -> Vec<Attribute> {
        self.spare_attributes.take()
    }

    pub(super) fn begin_token(&self, span: Range<usize>, is_text: bool) {
        self.token.set(Span::new(span));
        self.created.set(NONE);
        if is_text {
            self.text.set(self.token.get());
        }
    }

    /// Takes the element whose name `probe` asks for as the current node.
    pub(super) fn observe_current(&self, probe: impl FnOnce() -> bool) {
        self.last_named.set(NONE);
        probe();
        self.current.set((self.current.get().1, self.last_named.get()));
    }

    /// Whether leading whitespace would go somewhere else than the text after it.
    pub(super) fn parts_whitespace_from_text(&self) -> bool {
        let (draft, current) = (self.draft.borrow(), self.current());
        let name = &draft.tree.node(current).name;
        current == NONE
            || matches!(*name, local_name!("html") | local_name!("head") | local_name!("colgroup"))
    }

    pub(super) fn too_many_attributes(&self, on_one_tag: usize) -> Option<ParseError> {
        let limit = self.limits.max_nodes;
        (on_one_tag > limit).then_some(ParseError::TooManyNodes { limit })
    }

    pub(super) fn broken_limit(&self) -> Option<ParseError> {
        let Limits { max_depth, max_nodes, .. } = self.limits;
        let tree = &self.draft.borrow().tree;
        if tree.nodes.len() > max_nodes || budget::copied_too_much(tree, self.limits) {
            return Some(ParseError::TooManyNodes { limit: max_nodes });
        }
        // `layout` applies the exact limit. The estimate need only stop a runaway.
        let is_runaway = tree.depth(self.current()) / 2 > max_depth || self.steps.get() > self.max_steps;
        is_runaway.then_some(ParseError::TooDeep { limit: max_depth })
    }

    pub(super) fn start_tag_done(&self, name: &LocalName, self_closing: bool) -> Option<Landmark> {
        let (mut draft, element, span) = (self.draft.borrow_mut(), self.created.get(), self.token.get());
        self.is_after_body.set(false);
        draft.tree.has_frameset |= *name == local_name!("frameset");
        if !draft.answers_to(element, name) {
            return None;
        }
        let node = draft.node(element);
        (node.span, node.start_tag_len, node.self_closing) = (span, span.end - span.start, self_closing);
        if names::is_formatting(name) {
            // The builder has just compared it, attribute by attribute, with each open namesake.
            let size = |id| draft.tree.node(id).data.range().len() as u64 + 1;
            let namesakes = draft.stack_from(element).filter(|&id| draft.tree.node(id).name == *name);
            let compared: u64 = namesakes.skip(1).map(|id| size(id) + size(element)).sum();
            self.spend(compared * STEPS_PER_COMPARISON + draft.tree.depth(element) as u64);
        }
        if element == self.current() {
            return (!names::drops_first_newline(name)).then_some(Landmark::Opened(element));
        }
        self.closing(&draft, element)
    }

    pub(super) fn end_tag_done(&self, name: &LocalName) -> Option<Landmark> {
        let (mut draft, span) = (self.draft.borrow_mut(), self.token.get());
        let ((before, after), created) = (self.current.get(), self.created.get());
        self.is_after_body.set(false);
        let closed = if matches!(*name, local_name!("body") | local_name!("html")) {
            // These two stay on the stack, and a table or template hides them from their end tags.
            let is_barrier = |id| matches!(draft.tree.html_name(id), "table" | "template" | "object");
            self.spend(draft.tree.depth(after) as u64);
            let found = draft.stack_from(after).find(|&id| is_barrier(id) || draft.answers_to(id, name));
            let found = found.filter(|&id| !is_barrier(id));
            if found.is_some() {
                self.is_after_body.set(true);
                draft.tree.epilogue = draft.tree.epilogue.min(span.start as usize);
            }
            found
        } else if draft.answers_to(created, name) && !names::is_formatting(name) {
            Some(created) // A stray `</p>` makes an element of its own.
        } else {
            draft.stack_from(before).take_while(|&id| id != after).find(|&id| draft.answers_to(id, name))
        };
        let node = draft.node(closed?);
        (node.span.end, node.end_tag_len) = (span.end, span.end - span.start);
        self.closing(&draft, closed?)
    }

    fn closing(&self, draft: &Draft, element: NodeId) -> Option<Landmark> {
        (draft.links[self.current().index()].last == element).then_some(Landmark::Closed(element))
    }

    #[inline]
    fn spend(&self, steps: u64) {
        self.steps.set(self.steps.get() + steps);
    }

    fn node_for(&self, draft: &mut Draft, child: NodeOrText<Handle>) -> NodeId {
        match child {
            NodeOrText::AppendNode(handle) => handle.id,
            NodeOrText::AppendText(text) => {
                let leaf = draft.leaf(NodeKind::Text, &text, self.text.get());
                self.is_after_body.update(|is_after| is_after && text.trim_ascii().is_empty());
                draft.links[leaf.index()].is_after_body = self.is_after_body.get();
                leaf
            }
        }
    }
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = ();
    type ElemName<'a> = &'a Handle;

    fn finish(self) {}

    fn parse_error(&self, _: Cow<'static, str>) {
        self.note_error();
    }

    fn set_quirks_mode(&self, mode: QuirksMode) {
        self.draft.borrow_mut().tree.quirks = mode;
    }

    fn get_document(&self) -> Handle {
        Handle::default()
    }

    fn get_template_contents(&self, template: &Handle) -> Handle {
        template.clone()
    }

    fn allow_declarative_shadow_roots(&self, _: &Handle) -> bool {
        false
    }

    #[inline]
    fn elem_name<'a>(&'a self, element: &'a Handle) -> &'a Handle {
        self.spend(1);
        self.last_named.set(element.id);
        element
    }

    #[inline]
    fn same_node(&self, one: &Handle, other: &Handle) -> bool {
        self.spend(1);
        one.id == other.id
    }

    fn is_mathml_annotation_xml_integration_point(&self, element: &Handle) -> bool {
        element.holds_html
    }

    fn create_element(&self, name: QualName, mut attributes: Vec<Attribute>, flags: ElementFlags) -> Handle {
        let namespace = match name.ns {
            ns!(svg) => Namespace::Svg,
            ns!(mathml) => Namespace::MathMl,
            _ => Namespace::Html,
        };
        let at = self.token.get().start;
        let id = self.draft.borrow_mut().element(name.local.clone(), namespace, attributes.drain(..), at);
        self.created.set(id);
        if attributes.capacity() > 0 {
            self.spare_attributes.set(attributes);
        }
        Handle { id, name: name.local, namespace, holds_html: flags.mathml_annotation_xml_integration_point }
    }

    fn create_comment(&self, text: StrTendril) -> Handle {
        let id = self.draft.borrow_mut().leaf(NodeKind::Comment, &text, self.token.get());
        Handle { id, ..Handle::default() }
    }

    fn create_pi(&self, _target: StrTendril, data: StrTendril) -> Handle {
        self.create_comment(data)
    }

    fn append_doctype_to_document(&self, name: StrTendril, public_id: StrTendril, system_id: StrTendril) {
        let mut draft = self.draft.borrow_mut();
        let value = format!("{name} \"{public_id}\" \"{system_id}\"");
        let doctype = draft.leaf(NodeKind::Doctype, &value, self.token.get());
        draft.insert(NodeId::DOCUMENT, doctype, NONE);
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        let mut draft = self.draft.borrow_mut();
        let child = self.node_for(&mut draft, child);
        draft.insert(parent.id, child, NONE);
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        let mut draft = self.draft.borrow_mut();
        let (child, parent) = (self.node_for(&mut draft, child), draft.node(sibling.id).parent);
        draft.detach(child);
        draft.insert(parent, child, sibling.id);
    }

    fn append_based_on_parent_node(&self, table: &Handle, _: &Handle, child: NodeOrText<Handle>) {
        let mut draft = self.draft.borrow_mut();
        draft.tree.has_fostered = true;
        let (child, part) = (self.node_for(&mut draft, child), draft.open_table_part(table.id));
        if self.as_written {
            draft.insert(part, child, NONE);
        } else {
            let parent = draft.node(table.id).parent;
            draft.insert(parent, child, table.id);
            draft.links[child.index()].written_in = part;
        }
    }

    fn add_attrs_if_missing(&self, element: &Handle, attributes: Vec<Attribute>) {
        let mut draft = self.draft.borrow_mut();
        draft.tree.merged_tags.push((element.name.clone(), self.token.get()));
        draft.merge_attributes(element.id, attributes);
    }

    fn remove_from_parent(&self, node: &Handle) {
        self.draft.borrow_mut().detach(node.id);
    }

    fn reparent_children(&self, from: &Handle, to: &Handle) {
        let mut draft = self.draft.borrow_mut();
        while let child @ NodeId(1..) = draft.links[from.id.index()].first {
            self.spend(4);
            draft.detach(child);
            draft.insert(to.id, child, NONE);
        }
    }
}
