//! The words of an element whose declarative shadow roots add to them, hide them or reorder them.

use std::collections::HashMap;

use crate::selector::is_shadow_root;
use crate::text::{collapse, holds_code, sets_text_apart};
use crate::{NodeId, NodeKind, Tree};

/// One shadow tree.
struct Scope<'a> {
    /// The host's children that no slot has taken yet, by the name of the slot that they ask for.
    unslotted: HashMap<&'a str, Vec<NodeId>>,
    /// The scope that the host is in.
    outer: Option<usize>,
}

enum Step {
    Node(NodeId, Option<usize>),
    Space,
}

/// The text as a browser lays it out. `None` if no shadow root has a part in it.
pub(crate) fn composed_text(tree: &Tree, element: NodeId) -> Option<String> {
    tree.subtree(element).find(|&id| is_shadow_root(tree, id))?;
    let (mut text, mut scopes, mut steps) = (String::new(), Vec::new(), vec![Step::Node(element, None)]);
    while let Some(step) = steps.pop() {
        match step {
            Step::Space => text.push(' '),
            Step::Node(id, _) if tree.kind(id) == NodeKind::Text => text.push_str(tree.value(id)),
            Step::Node(id, _) if !tree.is_element(id) || holds_code(tree, id) => {}
            Step::Node(id, scope) => {
                if sets_text_apart(tree.name(id)) {
                    text.push(' ');
                    steps.push(Step::Space);
                }
                let (children, scope) = laid_out_in(tree, id, scope, &mut scopes);
                steps.extend(children.into_iter().rev().map(|child| Step::Node(child, scope)));
            }
        }
    }
    Some(collapse(&text))
}

/// What takes the place of an element's children, and the scope that those nodes are in.
fn laid_out_in<'a>(
    tree: &'a Tree,
    element: NodeId,
    scope: Option<usize>,
    scopes: &mut Vec<Scope<'a>>,
) -> (Vec<NodeId>, Option<usize>) {
    if let Some(root) = tree.children(element).find(|&child| is_shadow_root(tree, child)) {
        let mut unslotted = HashMap::<_, Vec<_>>::new();
        for child in tree.children(element).filter(|&child| child != root) {
            if tree.is_element(child) || tree.kind(child) == NodeKind::Text {
                unslotted.entry(tree.attribute(child, "slot").unwrap_or_default()).or_default().push(child);
            }
        }
        scopes.push(Scope { unslotted, outer: scope });
        return (tree.stored_children(root).collect(), Some(scopes.len() - 1));
    }
    if let Some(own) = scope.filter(|_| tree.html_name(element) == "slot").map(|index| &mut scopes[index])
        && let Some(slotted) = own.unslotted.remove(tree.attribute(element, "name").unwrap_or_default())
    {
        return (slotted, own.outer);
    }
    (tree.children(element).collect(), scope)
}
