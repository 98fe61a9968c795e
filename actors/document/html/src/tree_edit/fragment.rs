//! A piece of markup, parsed as the content of the element that is to hold it.

use crate::parse::{Options, Start, Tokens, parse};
use crate::{Limits, NodeId, NodeKind, ParseError, Tree};

#[derive(Debug)]
pub(crate) struct Fragment {
    pub tree: Tree,
    pub tokens: Tokens,
    /// The node of `tree` that stands for the context.
    pub top: NodeId,
}

impl Fragment {
    pub(crate) fn parse(
        markup: &str,
        page: &Tree,
        context: NodeId,
        limits: Limits,
    ) -> Result<Self, ParseError> {
        /// The document, `html`, `head` and `body`, and a table's implied parts.
        const IMPLIED_NODES: usize = 8;
        // Only misnested tags make more nodes than they have bytes.
        let limits = Limits { max_nodes: limits.max_nodes.min(markup.len()) + IMPLIED_NODES, ..limits };
        let options =
            Options { limits, start: Start::Fragment(page, context), as_written: true, inspect: true };
        let (tree, tokens) = parse(markup, options)?;
        let top = if context == NodeId::DOCUMENT { NodeId::DOCUMENT } else { tree.root() };
        Ok(Self { tree, tokens, top })
    }

    /// The text that would stand directly in the context.
    pub(crate) fn text(&self) -> String {
        self.tree
            .stored_children(self.top)
            .filter(|&id| self.tree.kind(id) == NodeKind::Text)
            .map(|id| self.tree.value(id))
            .collect()
    }

    /// In document order, without the `head` or `body` that the parser supplies beside the other.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let roots = self.tree.stored_children(self.top).filter(|&root| !self.tree.is_hollow(root));
        roots.flat_map(|root| self.tree.stored_subtree(root))
    }
}
