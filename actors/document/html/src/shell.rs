//! Tells a built single-page app from a page.

use crate::text::holds_code;
use crate::{Document, NodeId, NodeKind, Tree, names};

/// Enough for "Loading…" and the app's name.
const MAX_PLACEHOLDER_CHARS: usize = 60;

/// See [`Document::is_app_shell`].
pub(crate) fn is_app_shell(page: &Document) -> bool {
    let tree = page.tree();
    let loads_script = |id| {
        tree.html_name(id) == "script"
            && (tree.attribute(id, "src").is_some()
                || tree.attribute(id, "type") == Some("module")
                || tree.children(id).any(|text| tree.value(text).contains("import(")))
    };
    let body = tree.child_elements(tree.root()).find(|&id| tree.html_name(id) == "body");
    body.is_some_and(|body| is_bare(tree, body)) && tree.elements().any(loads_script)
}

fn is_bare(tree: &Tree, body: NodeId) -> bool {
    let is_mount = |id| id != body && (tree.attribute(id, "id").is_some() || tree.name(id).contains('-'));
    let is_placeholder = |id| tree.ancestors(id).any(|id| is_mount(id) && !is_content(tree.html_name(id)));
    let mut chars = 0;
    tree.subtree(body).all(|id| match (tree.kind(id), tree.html_name(id)) {
        (NodeKind::Text, _)
            if !holds_code(tree, tree.node(id).parent) && !tree.value(id).trim().is_empty() =>
        {
            chars += tree.value(id).trim().chars().count();
            chars <= MAX_PLACEHOLDER_CHARS && is_placeholder(id)
        }
        (_, name) => !is_content(name) || (matches!(name, "p" | "img") && is_placeholder(id)),
    })
}

fn is_content(name: &str) -> bool {
    names::is_heading(name)
        || matches!(
            name,
            "a" | "button" | "canvas" | "form" | "iframe" | "img" | "input" | "li" | "p" | "select"
        )
        || matches!(name, "table" | "textarea" | "video" | "audio" | "object" | "embed")
}
