//! A page as Agentic Microformats sees it.

use agentic_html_microformats::{Dom, compare};

use crate::{Document, NodeId, NodeKind};

/// More than this is a rewrite, of which a count says enough.
const MAX_WARNINGS: usize = 20;

impl Dom for Document {
    type Node = NodeId;

    fn root(&self) -> NodeId {
        self.tree().root()
    }

    fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.tree().children(node)
    }

    fn tag(&self, node: NodeId) -> Option<&str> {
        self.tree().is_element(node).then(|| self.tree().name(node))
    }

    fn attributes(&self, node: NodeId) -> impl Iterator<Item = (&str, &str)> {
        self.tree().attributes(node).map(|attribute| (attribute.name, attribute.value))
    }

    fn text(&self, node: NodeId) -> Option<&str> {
        (self.tree().kind(node) == NodeKind::Text).then(|| self.tree().value(node))
    }
}

fn has_annotations(page: &Document) -> bool {
    page.tree().attributes.iter().any(|attribute| attribute.name.starts_with("data-agent"))
}

/// See [`Document::agent_warnings`].
pub(crate) fn agent_warnings(page: &Document, edited: &Document) -> Vec<String> {
    if !has_annotations(page) && !has_annotations(edited) {
        return Vec::new();
    }
    let mut warnings: Vec<_> = match compare(page, edited) {
        Ok(changes) => changes.into_iter().map(|change| change.message).collect(),
        Err(error) => vec![format!("The effect on agents was not checked: {error}.")],
    };
    if let more @ 1.. = warnings.len().saturating_sub(MAX_WARNINGS) {
        warnings.truncate(MAX_WARNINGS);
        warnings.push(format!("There are {more} more changes to what the page offers agents."));
    }
    warnings
}
