//! What a page answers from its caches: selectors, and text.

use std::borrow::Cow;

use crate::selector::Lookup;
use crate::text::{Text, holds_code};
use crate::{Document, NodeId, ResolveError};

/// See [`Document::resolve`].
pub(crate) fn resolve(page: &Document, selector: &str) -> Result<NodeId, ResolveError> {
    lookup(page).resolve(selector)
}

/// See [`Document::selector`].
pub(crate) fn selector(page: &Document, element: NodeId) -> String {
    lookup(page).selector(element)
}

/// See [`Document::select`].
pub(crate) fn select(page: &Document, css: &str) -> Result<Vec<NodeId>, ResolveError> {
    lookup(page).select(css)
}

/// See [`Document::indexed_element`].
pub(crate) fn indexed_element(page: &Document, selector: &str) -> Option<NodeId> {
    lookup(page).indexed_element(selector).filter(|_| has_indexes(page))
}

pub(crate) fn has_indexes(page: &Document) -> bool {
    page.page_text.get().is_some() && lookup(page).has_index()
}

fn lookup(page: &Document) -> Lookup<'_> {
    Lookup { tree: page.tree(), cache: &page.selectors }
}

/// The whole page's text, from which any element's is a slice.
pub(crate) fn page_text(page: &Document) -> &Text {
    page.page_text.get_or_init(|| Text::of(page.tree(), NodeId::DOCUMENT))
}

pub(crate) fn text_in(page: &Document, element: NodeId) -> Cow<'_, str> {
    let (tree, text) = (page.tree(), page_text(page));
    match &text.shown[text.range(tree, element)] {
        "" if holds_code(tree, element) => Text::of(tree, element).shown.into(),
        shown => shown.into(),
    }
}
