//! Turns an element's text, as someone retyped it, into a patch that leaves the markup alone.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::quote::{common_prefix, common_suffix, occurrences};
use crate::text::{collapse, holds_code, squeeze};
use crate::{Action, Document, NodeId, NodeKind, Patch, Tree, lookup};

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum WordingError {
    #[error("is not the element's text. Read it with get_region")]
    Differs,
    #[error("is the element's text already")]
    Unchanged,
    #[error("changes more than words, such as a line break. Use apply_patch")]
    NotWords,
}

/// One character of the collapsed text.
struct Letter {
    shown: char,
    /// `None` for a `<br>`, and in text whose spelling could not be followed.
    source: Option<Range<usize>>,
    depth: usize,
}

/// Source to remove, and what takes its place.
type Cut = (Range<usize>, String);

/// See [`Document::rewording`].
pub(crate) fn rewording(
    page: &Document,
    element: NodeId,
    old: Option<&str>,
    new: &str,
) -> Result<Patch, WordingError> {
    let tree = page.tree();
    let letters = letters_of(tree, element);
    let (shown, new) = (letters.iter().map(|letter| letter.shown).collect::<String>(), collapse(new));
    if old.is_some_and(|old| squeeze(old) != squeeze(&shown)) {
        return Err(WordingError::Differs);
    }
    let mut cuts = Vec::new();
    for (range, words) in differences(&shown, &new) {
        cuts.extend(cuts_for(&letters, range, words).ok_or(WordingError::NotWords)?);
    }
    cuts.sort_by_key(|(range, _)| (range.start, range.end));
    let (Some((first, _)), Some((last, _))) = (cuts.first(), cuts.last()) else {
        return Err(WordingError::Unchanged);
    };

    let changed = first.start..last.end;
    let holds_it = |&id: &NodeId| tree.is_element(id) && covers(&tree.inner_span(id), &changed);
    let target = tree.subtree(element).filter(holds_it).last().ok_or(WordingError::NotWords)?;
    let (source, quoted) = (tree.source(), unique_around(tree.source(), tree.inner_span(target), changed));
    let (mut content, mut copied) = (String::new(), quoted.start);
    for (range, words) in cuts {
        content.extend([source.get(copied..range.start).ok_or(WordingError::NotWords)?, &words]);
        copied = range.end;
    }
    content.push_str(&source[copied..quoted.end]);
    let (content, old_content) = (Some(content), Some(source[quoted].to_owned()));
    Ok(Patch { content, old_content, ..Patch::new(lookup::selector(page, target), Action::ReplaceText) })
}

fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

fn letters_of(tree: &Tree, element: NodeId) -> Vec<Letter> {
    let mut letters: Vec<Letter> = Vec::new();
    let mut push = |shown: char, source: Option<Range<usize>>, depth| match letters.last_mut() {
        None if shown.is_whitespace() => {}
        Some(Letter { shown: ' ', source: run, .. }) if shown.is_whitespace() => {
            if let Some((run, more)) = run.as_mut().zip(source).filter(|(run, more)| run.end == more.start) {
                run.end = more.end;
            }
        }
        _ => letters.push(Letter { shown: if shown.is_whitespace() { ' ' } else { shown }, source, depth }),
    };
    for id in tree.subtree(element) {
        let is_code = || tree.parent_element(id).is_some_and(|parent| holds_code(tree, parent));
        if tree.kind(id) == NodeKind::Text && !is_code() {
            let mut spellings = spellings(tree, id).into_iter().flatten();
            tree.value(id).chars().for_each(|shown| push(shown, spellings.next(), tree.depth(id)));
        } else if tree.html_name(id) == "br" {
            push(' ', None, tree.depth(id));
        }
    }
    letters.pop_if(|last| last.shown == ' ');
    letters
}

/// The source of each character of a text node.
fn spellings(tree: &Tree, node: NodeId) -> Option<Vec<Range<usize>>> {
    let (span, value) = (tree.span(node), tree.value(node));
    let (mut at, mut spellings) = (span.start, Vec::new());
    for (offset, shown) in value.char_indices() {
        let rest = tree.source().get(at..span.end)?;
        let reference =
            leading_reference(rest).filter(|&it| it == "&amp;" || !value[offset..].starts_with(it));
        let length = match reference {
            Some(reference) => reference.len(),
            None if shown == '\n' && rest.starts_with("\r\n") => 2,
            None if shown == '\n' && rest.starts_with('\r') => 1,
            None => rest.starts_with(shown).then(|| shown.len_utf8())?,
        };
        spellings.push(at..at + length);
        at += length;
    }
    (at == span.end).then_some(spellings)
}

/// What looks like a character reference at the start of `source`.
fn leading_reference(source: &str) -> Option<&str> {
    let rest = source.strip_prefix('&')?.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#');
    Some(&source[..source.len() - rest.strip_prefix(';').unwrap_or(rest).len()])
}

/// The characters of `old` that change, and what they become. Words are matched whole, so that a new
/// word does not borrow letters, and with them markup, from two old ones.
fn differences(old: &str, new: &str) -> Vec<(Range<usize>, String)> {
    let (old, new) = (words(old), words(new));
    let (mut at, mut found) = (0, Vec::new());
    for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (before, after) = (old[operation.old_range()].concat(), new[operation.new_range()].concat());
        if operation.tag() != DiffTag::Equal {
            let start = common_prefix(&before, &after);
            let end = common_suffix(&before[start..], &after[start..]);
            let index = |offset: usize| at + before[..offset].chars().count();
            found.push((index(start)..index(before.len() - end), after[start..after.len() - end].to_owned()));
        }
        at += before.chars().count();
    }
    found
}

/// Runs of letters and digits, and each other character alone.
fn words(text: &str) -> Vec<&str> {
    let pieces = text.split_inclusive(|c: char| !c.is_alphanumeric()).flat_map(|piece| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        [word, &piece[word.len()..]]
    });
    pieces.filter(|piece| !piece.is_empty()).collect()
}

/// `None` if the change touches a letter that has no source.
fn cuts_for(letters: &[Letter], range: Range<usize>, words: String) -> Option<Vec<Cut>> {
    let escaped = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    if range.is_empty() {
        let at = insertion_point(letters, range.start, &words)?;
        return Some(vec![(at..at, escaped)]);
    }
    let mut escaped = Some(escaped);
    let cut = |letter: &Letter| Some((letter.source.clone()?, escaped.take().unwrap_or_default()));
    letters[range].iter().map(cut).collect()
}

/// At the edge of a link or an emphasis, new text goes inside only if it continues a word there.
fn insertion_point(letters: &[Letter], index: usize, words: &str) -> Option<usize> {
    let side = |letter: Option<&Letter>, touching: Option<char>, edge: fn(&Range<usize>) -> usize| {
        let letter = letter?;
        let continues = letter.shown.is_alphanumeric() && touching.is_some_and(char::is_alphanumeric);
        Some((!continues, letter.depth, edge(letter.source.as_ref()?)))
    };
    let before = side(letters[..index].last(), words.chars().next(), |source| source.end);
    let after = side(letters.get(index), words.chars().next_back(), |source| source.start);
    before.into_iter().chain(after).min().map(|(_, _, at)| at)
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
