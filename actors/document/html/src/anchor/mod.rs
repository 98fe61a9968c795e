//! What a note points at, and where that is after an edit.
//!
//! A patch's splices say where each byte went, so `trace` and `words` follow them. A whole-document
//! change says nothing, so `matching` looks for a counterpart that is unique on both sides.

mod align;
mod letters;
mod matching;
mod trace;
mod words;

use std::ops::Range;

use crate::text::{abridge, collapse, first_chars};
use crate::{Document, Edit, EditKind, NodeId, Quote, QuoteMismatch};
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

impl Document {
    /// Anchors a note to an element, or to the quoted words in it. The anchor's quote is taken from the
    /// source. Quoting all of the text, or copying the element's own quote, means the element.
    pub fn anchor(&self, element: NodeId, quote: Option<&Quote>) -> Result<Anchor, QuoteMismatch> {
        let (whole, shown) = (self.element_anchor(element), self.text_in(element));
        let Some(quote) = quote.filter(|quote| !quote.exact.trim().is_empty()) else { return Ok(whole) };
        if whole.quote.as_ref() == Some(quote) {
            return Ok(whole);
        }
        let selection = quote.locate(&shown)?;
        if selection.len() == shown.len() { Ok(whole) } else { self.selection_anchor(element, &selection) }
    }

    /// Where an anchor of this version is in `new`, which `edit` made from it. `None` orphans the note.
    pub fn reanchor(&self, anchor: &Anchor, edit: &Edit, new: &Document) -> Option<Anchor> {
        if self.bytes() == new.bytes() {
            return Some(anchor.clone());
        }
        let change = Revision { old: self, new, edit };
        let element = self.resolve(&anchor.selector).ok()?;
        let Some(quote) = anchor.quote.as_ref().filter(|_| anchor.text_selection) else {
            let found = match edit.kind {
                EditKind::Patched => change.trace(element)?.element(),
                EditKind::Rewritten => change.counterpart(element)?,
            };
            return Some(new.element_anchor(found));
        };
        let selection = quote.locate(&self.text_in(element)).ok()?;
        if edit.kind == EditKind::Rewritten {
            let (found, selection) = change.match_words(element, &selection)?;
            return new.selection_anchor(found, &selection).ok();
        }
        let traced = change.trace(element)?;
        let words = change.trace_words(element, &selection, traced.element());
        words.and_then(|words| new.selection_anchor(traced.element(), &words).ok()).or_else(|| {
            // A replacement keeps its notes, unless all that is left is another occurrence of the words.
            let Traced::Replaced(root) = traced else { return None };
            (new.text_in(root) != quote.exact).then(|| new.element_anchor(root))
        })
    }

    fn element_anchor(&self, element: NodeId) -> Anchor {
        let source = first_chars(self.tree().outer_source(element), SUMMARISED_CHARS);
        Anchor {
            selector: self.selector(element),
            quote: Quote::of_element(&self.text_in(element)),
            tag: self.tree().name(element).to_owned(),
            summary: abridge(&collapse(source), SUMMARY_CHARS),
            text_selection: false,
        }
    }

    fn selection_anchor(&self, element: NodeId, selection: &Range<usize>) -> Result<Anchor, QuoteMismatch> {
        let quote = Quote::of_selection(&self.text_in(element), selection)?;
        Ok(Anchor { quote: Some(quote), text_selection: true, ..self.element_anchor(element) })
    }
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
