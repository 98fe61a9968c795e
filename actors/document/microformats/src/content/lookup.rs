//! Finding the publisher's own elements by the few CSS selectors that the format names.
//!
//! The selectors are our own constants, and are reported as they are written.

use crate::text::trim;
use crate::tree::Element;

#[derive(Clone, Copy)]
pub(super) struct Found<'t> {
    pub element: Element<'t>,
    selector: &'static str,
}

impl Found<'_> {
    /// The selector that the format prescribes, unless it would miss the element.
    pub(super) fn label(self, prescribed: &'static str) -> &'static str {
        if matches(self.element, prescribed) { prescribed } else { self.selector }
    }
}

pub(super) fn is_own(element: Element) -> bool {
    !element.region().excluded && !element.region().quarantined
}

pub(super) fn readable(scope: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    scope.descendants().filter(|&element| is_own(element))
}

pub(super) fn own_text(element: Element) -> String {
    trim(&element.text_without(|inner| inner.is_code() || !is_own(inner))).to_owned()
}

/// The first match of the first selector that has one.
pub(super) fn first_of<'t>(scope: Element<'t>, selectors: &[&'static str]) -> Option<Found<'t>> {
    selectors.iter().find_map(|&selector| {
        readable(scope).find(|&element| matches(element, selector)).map(|element| Found { element, selector })
    })
}

/// Knows `tag`, `.class`, `tag.class`, `tag[name]`, `tag[name="value"]` and one ancestor tag.
pub(super) fn matches(element: Element, selector: &str) -> bool {
    if let Some((outer, inner)) = selector.split_once(' ') {
        return matches(element, inner) && element.lineage().skip(1).any(|around| around.tag() == outer);
    }
    let (tag, rest) = selector.split_at(selector.find(['.', '[']).unwrap_or(selector.len()));
    if !tag.is_empty() && element.tag() != tag {
        return false;
    }
    if let Some(class) = rest.strip_prefix('.') {
        let classes = element.attribute("class").unwrap_or_default();
        return classes.split_ascii_whitespace().any(|own| own == class);
    }
    let test = rest.trim_matches(['[', ']']);
    match test.split_once('=') {
        Some((name, value)) => element.attribute(name) == Some(value.trim_matches('"')),
        None => test.is_empty() || element.has(test),
    }
}
