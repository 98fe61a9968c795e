//! What a page answers from its caches: selectors, and text.

use std::borrow::Cow;

use crate::selector::Lookup;
use crate::text::{Text, holds_code};
use crate::{Document, NodeId, ResolveError};

impl Document {
    /// The one element that a selector in the dialect matches.
    pub fn resolve(&self, selector: &str) -> Result<NodeId, ResolveError> {
        self.lookup().resolve(selector)
    }

    /// A selector that matches this element alone, here and in a browser.
    pub fn selector(&self, element: NodeId) -> String {
        self.lookup().selector(element)
    }

    /// Every element that any CSS selector matches, in document order.
    pub fn select(&self, css: &str) -> Result<Vec<NodeId>, ResolveError> {
        self.lookup().select(css)
    }

    fn lookup(&self) -> Lookup<'_> {
        Lookup { tree: self.tree(), cache: &self.selectors }
    }

    /// The whole page's text, from which any element's is a slice.
    pub(crate) fn page_text(&self) -> &Text {
        self.page_text.get_or_init(|| Text::of(self.tree(), NodeId::DOCUMENT))
    }

    pub(crate) fn text_in(&self, element: NodeId) -> Cow<'_, str> {
        let (tree, text) = (self.tree(), self.page_text());
        match &text.shown[text.range(tree, element)] {
            "" if holds_code(tree, element) => Text::of(tree, element).shown.into(),
            shown => shown.into(),
        }
    }
}
