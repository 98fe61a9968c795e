//! What a note points at, and where that is after an edit.
//!
//! A patch's splices say where each byte went, so `trace` and `words` follow them. A whole-document
//! change says nothing, so `matching` looks for a counterpart that is unique on both sides.

mod align;
mod letters;
mod matching;
pub(crate) mod offsets;
mod trace;
mod words;

use std::ops::Range;

use crate::shadow::composed_text;
use crate::text::{abridge, collapse, first_chars};
use crate::{Document, Edit, EditKind, NodeId, Quote, QuoteMismatch, lookup};
use trace::Traced;

const SUMMARY_CHARS: usize = 200;
/// How much source is read for a summary, most of which may be indentation.
const SUMMARISED_CHARS: usize = 4000;

/// An element of one version, or some words in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Anchor {
    pub selector: String,
    /// The selected words, or the start of the element's text. `None` when it has no text.
    pub quote: Option<Quote>,
    pub tag: String,
    /// The start of the element's source.
    pub summary: String,
    /// The note is on the quoted words, not on the whole element.
    pub text_selection: bool,
}

/// See [`Document::anchor`].
pub(crate) fn anchor(
    page: &Document,
    element: NodeId,
    quote: Option<&Quote>,
) -> Result<Anchor, QuoteMismatch> {
    let (whole, shown) = (element_anchor(page, element), lookup::text_in(page, element));
    let Some(quote) = quote.filter(|quote| !quote.exact.trim().is_empty()) else { return Ok(whole) };
    if whole.quote.as_ref() == Some(quote) {
        return Ok(whole);
    }
    let selection = match quote.locate(&shown) {
        Ok(selection) => selection,
        // Words in a shadow root cannot be followed through edits, so their note is on the element.
        Err(mismatch) => {
            let composed = composed_text(page.tree(), element).ok_or(mismatch)?;
            let quote = Quote::of_selection(&composed, &quote.locate(&composed)?)?;
            return Ok(Anchor { quote: Some(quote), ..whole });
        }
    };
    if selection.len() == shown.len() { Ok(whole) } else { selection_anchor(page, element, &selection) }
}

/// See [`Document::reanchor`].
pub(crate) fn reanchor(old: &Document, anchor: &Anchor, edit: &Edit, new: &Document) -> Option<Anchor> {
    if old.bytes() == new.bytes() {
        return Some(anchor.clone());
    }
    let change = Revision { old, new, edit };
    let element = lookup::resolve(old, &anchor.selector).ok()?;
    let Some(quote) = anchor.quote.as_ref().filter(|_| anchor.text_selection) else {
        let found = match edit.kind {
            EditKind::Patched => change.trace(element)?.element(),
            EditKind::Rewritten => change.counterpart(element)?,
        };
        return Some(element_anchor(new, found));
    };
    let selection = quote.locate(&lookup::text_in(old, element)).ok()?;
    if edit.kind == EditKind::Rewritten {
        let (found, selection) = change.match_words(element, &selection)?;
        return selection_anchor(new, found, &selection).ok();
    }
    let traced = change.trace(element)?;
    let words = change.trace_words(element, &selection, traced.element());
    words.and_then(|words| selection_anchor(new, traced.element(), &words).ok()).or_else(|| {
        // A replacement keeps its notes, unless all that is left is another occurrence of the words.
        let Traced::Replaced(root) = traced else { return None };
        (lookup::text_in(new, root) != quote.exact).then(|| element_anchor(new, root))
    })
}

fn element_anchor(page: &Document, element: NodeId) -> Anchor {
    let source = first_chars(page.tree().outer_source(element), SUMMARISED_CHARS);
    Anchor {
        selector: lookup::selector(page, element),
        quote: match composed_text(page.tree(), element) {
            Some(composed) => Quote::of_element(&composed),
            None => Quote::of_element(&lookup::text_in(page, element)),
        },
        tag: page.tree().name(element).to_owned(),
        summary: abridge(&collapse(source), SUMMARY_CHARS),
        text_selection: false,
    }
}

fn selection_anchor(
    page: &Document,
    element: NodeId,
    selection: &Range<usize>,
) -> Result<Anchor, QuoteMismatch> {
    let quote = Quote::of_selection(&lookup::text_in(page, element), selection)?;
    Ok(Anchor { quote: Some(quote), text_selection: true, ..element_anchor(page, element) })
}

/// Two versions and what made one from the other. Selections are ranges of an element's shown text.
#[derive(Clone, Copy)]
struct Revision<'a> {
    old: &'a Document,
    new: &'a Document,
    edit: &'a Edit,
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
