//! Skims the expressions that are embedded in markup, for their ends and their strings.

use std::ops::Range;

use super::builder::Builder;
use crate::outline::Usage;
use crate::spelling::Spelling;

/// Just past the string whose opening quote is at `start`.
pub(super) fn string_end(source: &str, start: usize) -> Option<usize> {
    let bytes = source.as_bytes();
    let (quote, mut at) = (*bytes.get(start)?, start + 1);
    loop {
        match *bytes.get(at)? {
            byte if byte == quote => return Some(at + 1),
            b'\n' if quote != b'`' => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// Just past the string or the comment of JavaScript that begins at `at`.
pub(super) fn skip_string_or_comment(source: &str, at: usize) -> Option<usize> {
    let past = |end: &str| source[at + 2..].find(end).map(|found| at + 2 + found + end.len());
    match source.as_bytes().get(at..)? {
        [b'"' | b'\'' | b'`', ..] => string_end(source, at),
        [b'/', b'*', ..] => past("*/"),
        [b'/', b'/', ..] => past("\n"),
        _ => None,
    }
}

/// Just past the brace that closes the one at `start`.
pub(super) fn braces_end(source: &str, start: usize) -> Option<usize> {
    let (mut depth, mut at) = (0_usize, start);
    loop {
        match source.as_bytes().get(at)? {
            b'{' => depth += 1,
            b'}' if depth <= 1 => return Some(at + 1),
            b'}' => depth -= 1,
            _ => {}
        }
        at = skip_string_or_comment(source, at).unwrap_or(at + 1);
    }
}

/// The strings in a range, with their quotes.
pub(super) fn strings(source: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let (source, mut at) = (&source[..range.end], range.start);
    std::iter::from_fn(move || {
        while at < source.len() {
            let start = at;
            at = skip_string_or_comment(source, at).unwrap_or(at + 1);
            if at > start + 1 && source.as_bytes()[start] != b'/' {
                return Some(start..at);
            }
        }
        None
    })
}

/// Adds the strings of an expression that it might show. `spelling` is told each one's quote.
pub(super) fn add_strings(
    builder: &mut Builder,
    range: Range<usize>,
    tag: Option<usize>,
    spelling: impl Fn(char) -> Spelling,
) {
    let source = builder.source;
    for string in strings(source, range.clone()) {
        let (before, after) =
            (source[range.start..string.start].trim_end(), source[string.end..range.end].trim_start());
        let is_compared = before.ends_with("==")
            || before.ends_with("!=")
            || after.starts_with("==")
            || after.starts_with("!=");
        let is_key = after.starts_with(':') && before.ends_with(['{', ',']);
        if is_compared || is_key || source[string.clone()].contains("${") {
            continue;
        }
        let usage = if before.ends_with('(') { Usage::Argument } else { Usage::Value };
        let quote = char::from(source.as_bytes()[string.start]);
        builder.outline.add_phrase(source, string.start + 1..string.end - 1, spelling(quote), usage, tag);
    }
}
