//! One element in full, with its neighbours.

use super::{Summary, summary};
use crate::text::first_chars;
use crate::{Document, NodeId, lookup};

/// However little source is asked for, an ordinary `href` or `class` stays whole.
const MIN_ATTRIBUTE_CHARS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region {
    pub selector: String,
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    /// The element's source as written, without any tag that the parser implied.
    pub outer_html: String,
    pub text: String,
    pub parent: Option<Summary>,
    pub previous_sibling: Option<Summary>,
    pub next_sibling: Option<Summary>,
    /// The source, the text or an attribute was cut short.
    pub truncated: bool,
}

/// See [`Document::region`].
pub(crate) fn region(page: &Document, element: NodeId, max_chars: usize) -> Region {
    let tree = page.tree();
    let mut truncated = false;
    let mut clip = |text: &str, count: usize| {
        let kept = first_chars(text, count);
        truncated |= kept.len() < text.len();
        kept.to_owned()
    };
    let attributes = tree.attributes(element).map(|attribute| {
        (attribute.name.to_owned(), clip(attribute.value, max_chars.max(MIN_ATTRIBUTE_CHARS)))
    });
    Region {
        selector: lookup::selector(page, element),
        tag: tree.name(element).to_owned(),
        attributes: attributes.collect(),
        outer_html: clip(tree.outer_source(element), max_chars),
        text: clip(&lookup::text_in(page, element), max_chars),
        parent: tree.parent_element(element).map(|parent| summary(page, parent)),
        previous_sibling: tree.previous_element(element).map(|sibling| summary(page, sibling)),
        next_sibling: tree.next_element(element).map(|sibling| summary(page, sibling)),
        truncated,
    }
}
