//! Narrows the search for a selector of the dialect, on a page that has no index yet.

use super::dialect::{Step, split_path};
use super::index::classes;
use crate::{NodeId, Tree};

/// Elements in document order, among which are all that match `steps`. Case and positions are not looked at.
pub(super) fn narrow(tree: &Tree, steps: &[Step]) -> Vec<NodeId> {
    let Some((origin, path)) = split_path(steps) else { return Vec::new() };
    let is_a = |tag: &str, element| tree.name(element).eq_ignore_ascii_case(tag);
    let may_be_origin = |&element: &NodeId| {
        let has_id =
            |id: &&str| tree.attribute(element, "id").is_some_and(|own| own.eq_ignore_ascii_case(id));
        let has_class = |class: &&str| classes(tree, element).any(|own| own.eq_ignore_ascii_case(class));
        origin.tag.is_none_or(|tag| is_a(tag, element))
            && origin.ids.iter().take(1).all(has_id)
            && origin.classes.iter().take(1).all(has_class)
    };
    let mut found: Vec<_> = tree.elements().filter(may_be_origin).collect();
    for (tag, _) in path {
        let children = found.iter().flat_map(|&parent| tree.child_elements(parent));
        found = children.filter(|&child| is_a(tag, child)).collect();
    }
    found.sort_unstable();
    found
}
