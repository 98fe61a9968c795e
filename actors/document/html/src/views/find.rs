//! Searches a page by its words and by CSS.

use super::{MAX_SELECTOR_BYTES, Summary, summary};
use crate::quote::occurrences;
use crate::text::{collapse, holds_code};
use crate::{Document, NodeId, ResolveError, lookup};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    /// In document order. With very long selectors there may be fewer than were asked for, but never none.
    pub matches: Vec<Summary>,
    pub total: usize,
}

/// See [`Document::find`].
pub(crate) fn find(
    page: &Document,
    text: Option<&str>,
    css: Option<&str>,
    offset: usize,
    limit: usize,
) -> Result<Found, ResolveError> {
    let tree = page.tree();
    let words = text.map(collapse).filter(|words| !words.is_empty());
    let mut found = match css {
        Some(css) => lookup::select(page, css)?,
        None => tree.elements().filter(|&id| words.is_none() || !holds_code(tree, id)).collect(),
    };
    if let Some(words) = words {
        let exact = innermost_holding(page, &found, &words, str::to_owned);
        found = if exact.is_empty() { innermost_holding(page, &found, &words, fold_case) } else { exact };
    }
    let mut selector_bytes = 0;
    let matches = found.iter().skip(offset).take(limit).map(|&element| summary(page, element));
    let matches = matches.take_while(|summary| {
        let has_room = selector_bytes <= MAX_SELECTOR_BYTES;
        selector_bytes += summary.selector.len();
        has_room
    });
    Ok(Found { matches: matches.collect(), total: found.len() })
}

/// `fold` must leave every character at its offset.
fn innermost_holding(
    page: &Document,
    elements: &[NodeId],
    words: &str,
    fold: fn(&str) -> String,
) -> Vec<NodeId> {
    let (tree, text, words) = (page.tree(), lookup::page_text(page), fold(words));
    let starts: Vec<usize> = occurrences(&fold(&text.shown), &words).map(|at| at.start).collect();
    // For each element, the occurrences that it holds and that none of the others inside it does.
    let mut own = vec![0; elements.len()];
    let mut around: Vec<usize> = Vec::new();
    for (index, &element) in elements.iter().enumerate() {
        if holds_code(tree, element) {
            own[index] = usize::from(fold(&lookup::text_in(page, element)).contains(&words));
            continue;
        }
        let range = text.range(tree, element);
        let from_here = &starts[starts.partition_point(|&start| start < range.start)..];
        own[index] = from_here.partition_point(|&start| start + words.len() <= range.end);
        while around.pop_if(|outer| !tree.contains(elements[*outer], element)).is_some() {}
        if let Some(&outer) = around.last() {
            own[outer] -= own[index];
        }
        around.push(index);
    }
    elements.iter().zip(own).filter(|(_, own)| *own > 0).map(|(&element, _)| element).collect()
}

/// Lower case, but for the few letters whose lower case has another length.
fn fold_case(text: &str) -> String {
    let fold =
        |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    text.chars().map(fold).collect()
}
