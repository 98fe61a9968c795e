//! Builds the new tree from the old one's nodes around a window, and the newly parsed ones in it.

use std::ops::Range;

use super::window::Window;
use crate::tree::{Node, NodeId, NodeKind, Regrown, Span, StoredAttribute, Tree, Work};

/// Renumbers what lies at `from` or beyond, so that `from` itself becomes `to`.
#[derive(Clone, Copy)]
struct Shift {
    from: u32,
    to: u32,
}

impl Shift {
    fn new(from: usize, to: usize) -> Self {
        Self { from: from as u32, to: to as u32 }
    }

    #[inline]
    fn at(self, number: u32) -> u32 {
        if number >= self.from { number - self.from + self.to } else { number }
    }

    /// A range that lies wholly on one side of `from`.
    #[inline]
    fn whole(self, span: Span) -> Span {
        let start = self.at(span.start);
        Span { start, end: start + (span.end - span.start) }
    }
}

/// Where one tree's numbers stand in the new one.
struct Renumbering<Strings> {
    nodes: Shift,
    serials: Shift,
    first_attribute: u32,
    source: Shift,
    strings: Strings,
}

impl<Strings: Fn(Span) -> Span> Renumbering<Strings> {
    #[inline]
    fn node(&self, node: &Node) -> Node {
        let is_element = node.kind == NodeKind::Element;
        Node {
            parent: NodeId(self.nodes.at(node.parent.0)),
            previous: NodeId(self.nodes.at(node.previous.0)),
            subtree_end: self.nodes.at(node.subtree_end),
            serial: self.serials.at(node.serial),
            data: if is_element {
                Shift { from: 0, to: self.first_attribute }.whole(node.data)
            } else {
                (self.strings)(node.data)
            },
            span: Span { start: self.source.at(node.span.start), end: self.source.at(node.span.end) },
            ..node.clone()
        }
    }

    #[inline]
    fn attribute(&self, attribute: &StoredAttribute) -> StoredAttribute {
        StoredAttribute { name: attribute.name.clone(), value: (self.strings)(attribute.value) }
    }
}

/// The serials of the elements among whole subtrees, which have no gaps.
fn serials(nodes: &[Node]) -> Range<usize> {
    let serials = nodes.iter().filter(|node| node.kind == NodeKind::Element).map(|node| node.serial as usize);
    let first = serials.clone().min().unwrap_or_default();
    first..first + serials.count()
}

/// `old` with the children of `holder` in place of the window's nodes. The attributes and values of those stay
/// behind, unused.
pub(super) fn graft(old: &Tree, window: &Window, source: &str, part: &Tree, holder: NodeId) -> Tree {
    let fresh_ids = holder.index() + 1..part.subtree_end(holder);
    let fresh_nodes = &part.nodes[fresh_ids.clone()];
    let (gone_serials, fresh_serials) = (serials(&old.nodes[window.nodes.clone()]), serials(fresh_nodes));

    let strings = [source, &old.strings[old.source_len..], &part.strings[part.source_len..]].concat();
    let beyond = |gone: &Range<usize>, fresh_len: usize| Shift::new(gone.end, gone.start + fresh_len);
    let kept_source = beyond(&window.source, part.source_len);
    let kept = Renumbering {
        nodes: beyond(&window.nodes, fresh_ids.len()),
        serials: beyond(&gone_serials, fresh_serials.len()),
        first_attribute: 0,
        source: kept_source,
        strings: |span| kept_source.whole(span),
    };
    let fresh_source = Shift::new(0, window.source.start);
    let fresh_values = Shift::new(part.source_len, strings.len() - (part.strings.len() - part.source_len));
    let arrived = Renumbering {
        nodes: Shift::new(fresh_ids.start, window.nodes.start),
        serials: Shift::new(fresh_serials.start, gone_serials.start),
        first_attribute: old.attributes.len() as u32,
        source: fresh_source,
        strings: |span: Span| match span.start < fresh_values.from {
            true => fresh_source.whole(span),
            false => fresh_values.whole(span),
        },
    };

    let mut nodes = Vec::with_capacity(old.nodes.len() - window.nodes.len() + fresh_nodes.len());
    nodes.extend(old.nodes[..window.nodes.start].iter().map(|node| kept.node(node)));
    nodes.extend(fresh_nodes.iter().map(|node| arrived.node(node)));
    nodes.extend(old.nodes[window.nodes.end..].iter().map(|node| kept.node(node)));
    let mut previous = old.nodes[window.nodes.start].previous;
    for child in part.stored_children(holder).map(|id| NodeId(arrived.nodes.at(id.0))) {
        (nodes[child.index()].parent, nodes[child.index()].previous) = (window.parent, previous);
        previous = child;
    }
    if window.nodes.end < old.subtree_end(window.parent) {
        nodes[kept.nodes.to as usize].previous = previous;
    }
    let kept_attributes = old.attributes.iter().map(|attribute| kept.attribute(attribute));
    let attributes =
        kept_attributes.chain(part.attributes.iter().map(|attribute| arrived.attribute(attribute))).collect();

    Tree {
        strings,
        source_len: source.len(),
        nodes,
        attributes,
        quirks: old.quirks,
        has_errors: false,
        has_fostered: false,
        has_frameset: false,
        merged_tags: old
            .merged_tags
            .iter()
            .map(|(name, tag)| (name.clone(), kept_source.whole(*tag)))
            .collect(),
        epilogue: kept_source.at(old.epilogue as u32) as usize,
        regrown: Some(Regrown { old: window.nodes.clone(), new: window.nodes.start..kept.nodes.to as usize }),
        work: Work {
            steps: old.work.steps + part.work.steps,
            nodes: old.work.nodes + part.work.nodes,
            resumed_bytes: old.work.resumed_bytes + part.source_len.max(window.source.len()),
        },
    }
}
