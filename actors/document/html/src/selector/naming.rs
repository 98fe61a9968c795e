//! Chooses the selector for an element.

use std::collections::HashSet;

use super::index::{Index, Key, classes};
use crate::{NodeId, Tree};

/// A node that no selector reaches, such as text or a template's content, is named by the element around it.
pub(super) fn selector(tree: &Tree, index: &Index, node: NodeId) -> String {
    let outwards = std::iter::once(node).chain(tree.ancestors(node));
    let mut steps = Vec::new();
    for element in outwards.filter(|&id| tree.is_element(id) && !tree.in_template(id)) {
        if let Some(own) = own_selector(tree, index, element) {
            steps.push(own);
            break;
        }
        steps.push(child_step(tree, index, element));
    }
    steps.reverse();
    steps.join(" > ")
}

/// A selector that needs no ancestor.
fn own_selector(tree: &Tree, index: &Index, element: NodeId) -> Option<String> {
    let tag = tree.name(element);
    if let Some(id) =
        tree.attribute(element, "id").filter(|id| !id.is_empty() && index.is_unique(Key::Id(id)))
    {
        return Some(format!("#{}", escape(id)));
    }
    if let Some(class) = classes(tree, element).find(|class| index.is_unique(Key::TagAndClass(tag, class))) {
        return Some(format!("{}.{}", escape(tag), escape(class)));
    }
    if index.is_unique_by_classes(element) {
        let mut seen = HashSet::new();
        let names = std::iter::once(tag).chain(classes(tree, element).filter(|class| seen.insert(*class)));
        return Some(names.map(escape).collect::<Vec<_>>().join("."));
    }
    if matches!(tree.html_name(element), "html" | "head" | "body") && index.is_unique(Key::Tag(tag)) {
        return Some(tag.to_owned());
    }
    // SVG and MathML can hold a second element named `html`.
    (tree.depth(element) == 1).then(|| ":root".to_owned())
}

fn child_step(tree: &Tree, index: &Index, element: NodeId) -> String {
    let (tag, position) = (tree.name(element), index.position(element));
    if position == 0 {
        // A shadow root is nobody's nth child. In a browser it is gone, and this rightly matches nothing.
        return "template:not(:nth-child(n))".to_owned();
    }
    if index.is_unique(Key::Child(tree.parent(element).unwrap_or_default(), tag, position)) {
        return format!("{}:nth-of-type({position})", escape(tag));
    }
    // A sibling from another namespace has the same name and the same position among its own kind.
    let siblings = std::iter::successors(Some(element), |&id| tree.previous_element(id));
    format!("{}:nth-child({})", escape(tag), siblings.filter(|&id| index.position(id) > 0).count())
}

fn escape(name: &str) -> String {
    let mut escaped = String::with_capacity(name.len());
    cssparser::serialize_identifier(name, &mut escaped).expect("writing to a string cannot fail");
    escaped
}
