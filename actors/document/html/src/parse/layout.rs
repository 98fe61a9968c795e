//! Lays a draft out in document order, joins neighbouring text, and settles where each element ends.

use std::mem::take;

use super::draft::{Draft, NONE};
use super::{Limits, ParseError};
use crate::tree::{Node, NodeId, NodeKind, Span, Tree};

pub(super) fn finish(draft: Draft, limits: Limits) -> Result<Tree, ParseError> {
    let Draft { mut tree, links, merged, .. } = draft;
    for (element, added, _) in merged {
        let start = tree.attributes.len();
        tree.attributes.extend_from_within(tree.node(element).data.range());
        tree.attributes.extend(added);
        tree.nodes[element.index()].data = Span::new(start..tree.attributes.len());
    }

    let mut drafted = take(&mut tree.nodes);
    tree.nodes.reserve_exact(drafted.len());
    tree.nodes.push(Node { span: Span::new(0..tree.source_len), ..Node::default() });
    // For each element around the next node: the drafted node that follows it, and its content's end so far.
    let mut open: Vec<(NodeId, u32)> = Vec::new();
    let (mut parent, mut previous, mut content_end) = (NodeId::DOCUMENT, NONE, 0);
    let mut next = links[0].first;
    loop {
        while next == NONE {
            tree.nodes[parent.index()].subtree_end = tree.nodes.len() as u32;
            let Some((following, outer_end)) = open.pop() else { return Ok(tree) };
            content_end = outer_end.max(settle_span(&mut tree, parent, content_end));
            (next, previous, parent) = (following, parent, tree.node(parent).parent);
        }
        let (mut node, link) = (take(&mut drafted[next.index()]), links[next.index()]);
        let id = NodeId(tree.nodes.len() as u32);
        if node.kind != NodeKind::Element {
            if !link.is_after_body {
                content_end = content_end.max(node.span.end);
            }
            if node.kind == NodeKind::Text && tree.kind(previous) == NodeKind::Text {
                join_text(&mut tree, previous, &node);
                next = link.next;
                continue;
            }
        }
        node.in_template = tree.in_template(parent) || tree.is_template(parent);
        (node.parent, node.previous) = (parent, previous);
        (node.depth, node.subtree_end) = (open.len() as u32 + 1, id.0 + 1);
        if node.kind == NodeKind::Element {
            if open.len() >= limits.max_depth {
                return Err(ParseError::TooDeep { limit: limits.max_depth });
            }
            open.push((link.next, content_end));
            (next, parent, previous, content_end) = (link.first, id, NONE, 0);
        } else {
            (next, previous) = (link.next, id);
        }
        tree.nodes.push(node);
    }
}

/// Widens an element's span over its content, and gives its end.
fn settle_span(tree: &mut Tree, element: NodeId, content_end: u32) -> u32 {
    let content_start = tree.first_stored_child(element).map(|child| tree.node(child).span.start);
    let node = &mut tree.nodes[element.index()];
    if node.start_tag_len == 0 {
        node.span.start = node.span.start.min(content_start.unwrap_or(u32::MAX));
    }
    // Content can follow the end tag, as a script does after `</body>`. That tag then ends nothing.
    if content_end > node.span.end {
        (node.span.end, node.end_tag_len) = (content_end, 0);
    }
    node.span.end
}

fn join_text(tree: &mut Tree, text: NodeId, more: &Node) {
    let Node { mut data, span, .. } = *tree.node(text);
    if data.end == more.data.start {
        data.end = more.data.end;
    } else {
        if data.end as usize != tree.strings.len() {
            let start = tree.strings.len() as u32;
            tree.strings.extend_from_within(data.range());
            data.start = start;
        }
        tree.strings.extend_from_within(more.data.range());
        data.end = tree.strings.len() as u32;
    }
    let node = &mut tree.nodes[text.index()];
    node.data = data;
    node.span = Span { start: span.start.min(more.span.start), end: span.end.max(more.span.end) };
}
