//! Trees as html5ever builds them with its own tokenizer and DOM. None of the engine's code takes part.

use std::collections::BTreeMap;

use agentic_html_engine::{Namespace, NodeId, NodeKind, Tree};
use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, QualName, ns};
use markup5ever_rcdom::{Handle, NodeData, RcDom};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Data {
    Doctype(String),
    Element { name: QualName, attributes: BTreeMap<String, String> },
    Text(String),
    Comment(String),
}

/// A tree is its nodes in document order, each with its depth. A template's content counts as its children.
pub(crate) type Nodes = Vec<(usize, Data)>;

pub(crate) fn parse(html: &str) -> RcDom {
    let mut options = ParseOpts::default();
    options.tokenizer.discard_bom = false;
    html5ever::parse_document(RcDom::default(), options).one(html)
}

pub(crate) fn parse_fragment(html: &str, context: QualName) -> Nodes {
    let dom = html5ever::parse_fragment(RcDom::default(), ParseOpts::default(), context, Vec::new(), true)
        .one(html);
    nodes(&dom.document.children.borrow()[0])
}

/// What lies under `top`, whose children have depth 1.
pub(crate) fn nodes(top: &Handle) -> Nodes {
    let mut found = Vec::new();
    let mut pending = vec![(0, top.clone())];
    while let Some((depth, node)) = pending.pop() {
        let mut holder = node.clone();
        let data = match &node.data {
            NodeData::Doctype { name, public_id, system_id } => {
                Some(Data::Doctype(format!("{name} \"{public_id}\" \"{system_id}\"")))
            }
            NodeData::Element { name, attrs, template_contents, .. } => {
                holder = template_contents.borrow().clone().unwrap_or(holder);
                let named = |attribute: &html5ever::Attribute| match attribute.name.prefix.as_deref() {
                    None | Some("") => (attribute.name.local.to_string(), attribute.value.to_string()),
                    Some(prefix) => {
                        (format!("{prefix}:{}", &*attribute.name.local), attribute.value.to_string())
                    }
                };
                Some(Data::Element {
                    name: name.clone(),
                    attributes: attrs.borrow().iter().map(named).collect(),
                })
            }
            NodeData::Text { contents } => Some(Data::Text(contents.borrow().to_string())),
            NodeData::Comment { contents } => Some(Data::Comment(contents.to_string())),
            NodeData::Document | NodeData::ProcessingInstruction { .. } => None,
        };
        found.extend(data.filter(|_| depth > 0).map(|data| (depth, data)));
        pending.extend(holder.children.borrow().iter().rev().map(|child| (depth + 1, child.clone())));
    }
    found
}

/// The engine's tree in the same form. A node's place in the list is its index less one.
pub(crate) fn ours(tree: &Tree) -> Nodes {
    let data = |id| match tree.kind(id) {
        NodeKind::Element => {
            let namespace = match tree.namespace(id) {
                Namespace::Html => ns!(html),
                Namespace::Svg => ns!(svg),
                Namespace::MathMl => ns!(mathml),
            };
            let attributes =
                tree.attributes(id).map(|attribute| (attribute.name.into(), attribute.value.into()));
            Data::Element {
                name: QualName::new(None, namespace, tree.name(id).into()),
                attributes: attributes.collect(),
            }
        }
        NodeKind::Text => Data::Text(tree.value(id).into()),
        NodeKind::Comment => Data::Comment(tree.value(id).into()),
        NodeKind::Doctype | NodeKind::Document => Data::Doctype(tree.value(id).into()),
    };
    tree.stored_subtree(NodeId::DOCUMENT).skip(1).map(|id| (tree.depth(id), data(id))).collect()
}

/// The first difference, in words.
pub(crate) fn difference(found: &Nodes, wanted: &Nodes) -> Option<String> {
    let at = (0..found.len().max(wanted.len())).find(|&at| found.get(at) != wanted.get(at))?;
    Some(format!("node {at} is {:?}, not {:?}", found.get(at), wanted.get(at)))
}
