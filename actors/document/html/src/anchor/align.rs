//! Finds a selection again in text that was rewritten as a whole.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::Quote;
use crate::quote::{common_prefix, common_suffix, occurrences};
use crate::text::trimmed;

/// Comparing takes time in proportion to the square of this, which counts words from the first change to the last.
const MAX_COMPARED_WORDS: usize = 4000;

/// What stands in `new` where `selection` stood in `old`. `None` if nothing does, or if it is in doubt.
pub(super) fn align(old: &str, selection: &Range<usize>, new: &str) -> Option<Range<usize>> {
    if old == new {
        return Some(selection.clone());
    }
    if selection.len() == old.len() {
        return Some(0..new.len());
    }
    let found = Some(trimmed(new, by_diff(old, selection, new)?)).filter(|found| !found.is_empty())?;
    let words = &old[selection.clone()];
    let count = |text| occurrences(text, words).count();
    let is_sure = if new[found.clone()] == *words {
        // A diff picks among repeats by position alone, so each must also be the other's best match by context.
        let leads_to = |from, at, to| Quote::of_selection(from, at).and_then(|quote| quote.locate(to)).ok();
        leads_to(old, selection, new).as_ref() == Some(&found)
            && leads_to(new, &found, old).as_ref() == Some(selection)
    } else {
        // If the words are no rarer than before, they may have moved and not changed.
        count(new) < count(old) || new[found.clone()].contains(words) && count(new) == count(old)
    };
    is_sure.then_some(found)
}

fn by_diff(old: &str, selection: &Range<usize>, new: &str) -> Option<Range<usize>> {
    let (old_words, new_words) = (words(old), words(new));
    let same_start = common_prefix(old, new);
    let same_end = common_suffix(&old[same_start..], &new[same_start..]);
    let changed = |text: &str| words(&text[same_start..text.len() - same_end]).len();
    if changed(old) + changed(new) > MAX_COMPARED_WORDS {
        return None;
    }
    let (mut old_words_left, mut new_words_left) = (old_words.iter(), new_words.iter());
    let (mut old_at, mut new_at, mut start) = (0, 0, None);
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let old_len: usize =
            old_words_left.by_ref().take(operation.old_range().len()).map(|word| word.len()).sum();
        let new_len: usize =
            new_words_left.by_ref().take(operation.new_range().len()).map(|word| word.len()).sum();
        let is_equal = operation.tag() == DiffTag::Equal;
        if start.is_none() && selection.start < old_at + old_len {
            start = Some(new_at + if is_equal { selection.start - old_at } else { 0 });
        }
        if selection.end <= old_at + old_len {
            return Some(start?..new_at + if is_equal { selection.end - old_at } else { new_len });
        }
        (old_at, new_at) = (old_at + old_len, new_at + new_len);
    }
    None
}

/// Runs of letters and digits, and every other character alone. So is each one of a script without spaces.
fn words(mut text: &str) -> Vec<&str> {
    let joins = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let end = text.find(|c| !joins(c)).unwrap_or(text.len()).max(first.len_utf8());
        words.push(&text[..end]);
        text = &text[end..];
    }
    words
}
