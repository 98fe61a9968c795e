//! Turns an element's text, as someone retyped it, into a patch. Links and emphasis stay with their words.

mod align;
mod cuts;
mod letters;

use std::ops::Range;

use self::cuts::{Cut, Passage, holder_of_all, spliced};
use self::letters::{letters_of, spell};
use crate::quote::occurrences;
use crate::text::{collapse, squeeze};
use crate::{Action, Document, NodeId, Patch, Tree, lookup};

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum WordingError {
    #[error("is not the element's text. Read it with get_region")]
    Differs,
    #[error("is the element's text already")]
    Unchanged,
    #[error("changes more than words, such as a line break. Use apply_patch")]
    NotWords,
    #[error("is too long to compare with the element's text. Choose a smaller element, or use apply_patch")]
    TooLong,
}

/// See [`Document::rewording`].
pub(crate) fn rewording(
    page: &Document,
    element: NodeId,
    old: Option<&str>,
    new: &str,
) -> Result<Patch, WordingError> {
    let (tree, new) = (page.tree(), collapse(new));
    let shown = text_of(tree, element);
    if old.is_some_and(|old| squeeze(old) != squeeze(&shown)) {
        return Err(WordingError::Differs);
    }
    if shown == new {
        return Err(WordingError::Unchanged);
    }
    let root = holder_of_all(tree, &letters_of(tree, element)).ok_or(WordingError::NotWords)?;
    let typed: Vec<_> = new.chars().collect();
    let passage = Passage::new(tree, root, &typed);
    let letters = passage.letters();
    let changes = align::changes(&letters, &typed).ok_or(WordingError::TooLong)?;
    let patch = passage.cuts(&letters, &changes).and_then(|cuts| patch_of(page, element, &cuts));
    patch.filter(|patch| !misreads(page, element, patch, &new)).ok_or(WordingError::NotWords)
}

fn text_of(tree: &Tree, element: NodeId) -> String {
    collapse(&String::from_iter(spell(&letters_of(tree, element))))
}

fn patch_of(page: &Document, element: NodeId, cuts: &[Cut]) -> Option<Patch> {
    let (tree, changed) = (page.tree(), cuts.first()?.0.start..cuts.last()?.0.end);
    let holds_it = |&id: &NodeId| tree.is_element(id) && covers(&tree.inner_span(id), &changed);
    let target = tree.subtree(element).filter(holds_it).last()?;
    let (source, quoted) = (tree.source(), unique_around(tree.source(), tree.inner_span(target), changed));
    let (content, old_content) =
        (Some(spliced(source, quoted.clone(), cuts)?), Some(source[quoted].to_owned()));
    Some(Patch { content, old_content, ..Patch::new(lookup::selector(page, target), Action::ReplaceText) })
}

/// New letters can join old source into something else, as `copy` does after a bare `&`.
fn misreads(page: &Document, element: NodeId, patch: &Patch, wanted: &str) -> bool {
    let made =
        page.patch(std::slice::from_ref(patch)).candidate.and_then(|candidate| candidate.document.ok());
    made.is_some_and(|made| {
        made.tree().node_at(element.index()).is_none_or(|element| text_of(made.tree(), element) != wanted)
    })
}

fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// `range`, widened until its source occurs once `inside`.
fn unique_around(source: &str, inside: Range<usize>, mut range: Range<usize>) -> Range<usize> {
    let mut margin = 1;
    while range != inside && occurrences(&source[inside.clone()], &source[range.clone()]).take(2).count() != 1
    {
        let start = source.floor_char_boundary(range.start.saturating_sub(margin));
        let end = source.ceil_char_boundary(range.end + margin);
        // Half of a line end would be respelt as a whole one.
        let splits = |at: usize| usize::from(source[..at].ends_with('\r') && source[at..].starts_with('\n'));
        range = (start - splits(start)).max(inside.start)..(end + splits(end)).min(inside.end);
        margin *= 2;
    }
    range
}
