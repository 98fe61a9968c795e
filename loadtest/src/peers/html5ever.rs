//! A plain html5ever parse into an arena, which is the cheapest kind of tree and the engine's own.

use std::{
    borrow::Cow,
    cell::{Ref, RefCell},
    hint::black_box,
    time::Instant,
};

use html5ever::{
    Attribute, QualName, local_name, ns,
    tendril::{StrTendril, TendrilSink},
    tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink},
};

use crate::report::ms_since;

/// The tree is freed off the clock.
pub(crate) fn time_parse(html: &str) -> f64 {
    let start = Instant::now();
    let arena = Arena(RefCell::new(Vec::with_capacity(html.len() / 48)));
    arena.add(Node::leaf(StrTendril::new()));
    let _tree = black_box(html5ever::parse_document(arena, Default::default()).one(html));
    ms_since(start)
}

/// A node knows only its parent, so this does less than any usable tree would.
struct Node {
    parent: usize,
    name: QualName,
    attributes: Vec<Attribute>,
    _text: StrTendril,
}

impl Node {
    fn leaf(text: StrTendril) -> Self {
        Self {
            parent: 0,
            name: QualName::new(None, ns!(), local_name!("")),
            attributes: Vec::new(),
            _text: text,
        }
    }
}

struct Arena(RefCell<Vec<Node>>);

impl Arena {
    fn add(&self, node: Node) -> usize {
        let mut nodes = self.0.borrow_mut();
        nodes.push(node);
        nodes.len() - 1
    }
}

impl TreeSink for Arena {
    type Handle = usize;
    type Output = Self;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Self {
        self
    }

    fn get_document(&self) -> usize {
        0
    }

    fn elem_name<'a>(&'a self, &element: &'a usize) -> Ref<'a, QualName> {
        Ref::map(self.0.borrow(), |nodes| &nodes[element].name)
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> usize {
        self.add(Node { parent: 0, name, attributes, _text: StrTendril::new() })
    }

    fn create_comment(&self, text: StrTendril) -> usize {
        self.add(Node::leaf(text))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> usize {
        self.create_comment(data)
    }

    fn append(&self, &parent: &usize, child: NodeOrText<usize>) {
        match child {
            NodeOrText::AppendNode(child) => self.0.borrow_mut()[child].parent = parent,
            NodeOrText::AppendText(text) => _ = self.add(Node { parent, ..Node::leaf(text) }),
        }
    }

    fn append_before_sibling(&self, &sibling: &usize, child: NodeOrText<usize>) {
        let parent = self.0.borrow()[sibling].parent;
        self.append(&parent, child);
    }

    fn append_based_on_parent_node(&self, table: &usize, _: &usize, child: NodeOrText<usize>) {
        self.append_before_sibling(table, child);
    }

    fn add_attrs_if_missing(&self, &element: &usize, attributes: Vec<Attribute>) {
        self.0.borrow_mut()[element].attributes.extend(attributes);
    }

    fn get_template_contents(&self, &template: &usize) -> usize {
        template
    }

    fn same_node(&self, one: &usize, other: &usize) -> bool {
        one == other
    }

    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn remove_from_parent(&self, _: &usize) {}
    fn reparent_children(&self, _: &usize, _: &usize) {}
}
