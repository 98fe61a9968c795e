//! Template and server tags. The HTML parser knows nothing of them, so its boundaries can fall inside one.

use std::ops::Range;

const DELIMITERS: [(&str, &str); 6] =
    [("{{{", "}}}"), ("{{", "}}"), ("{%", "%}"), ("{#", "#}"), ("<?", "?>"), ("<%", "%>")];
/// Tags of Jinja, Django and Liquid that come in pairs.
const BLOCKS: [&str; 10] =
    ["for", "if", "unless", "case", "block", "with", "macro", "call", "filter", "capture"];
/// An opener that is not closed this soon after a boundary is taken for plain text.
const MAX_OVERHANG: usize = 1024;

/// The closer for the tag that the text begins with, and the text after its opener.
fn opening(text: &str) -> Option<(&'static str, &str)> {
    DELIMITERS.into_iter().find_map(|(opener, closer)| Some((closer, text.strip_prefix(opener)?)))
}

/// Whether a tag begins in this range of the source and ends after it.
pub(crate) fn ends_inside_tag(source: &str, range: Range<usize>) -> bool {
    let beyond = &source[range.end..source.floor_char_boundary(range.end + MAX_OVERHANG)];
    let mut text = &source[range];
    while let Some(at) = text.find(['{', '<']) {
        text = match opening(&text[at..]) {
            None => &text[at + 1..],
            Some((closer, inside)) => match inside.split_once(closer) {
                Some((_, rest)) => rest,
                // The boundary may fall within the closer itself, as a tag's `>` does in `?>`.
                None => return [inside, beyond].concat().contains(closer),
            },
        };
    }
    false
}

/// Whether the text is nothing but tags and whitespace.
pub(crate) fn is_only_tags(mut text: &str) -> bool {
    while let Some((_, rest)) =
        opening(text.trim_ascii_start()).and_then(|(closer, inside)| inside.split_once(closer))
    {
        text = rest;
    }
    text.trim_ascii().is_empty()
}

/// How many more blocks the text opens than it ends: `{% for %}`, `{{#each}}` and their like.
pub(crate) fn open_blocks(text: &str) -> isize {
    let step = |(at, _): (usize, &str)| match text.as_bytes()[at + 1..] {
        [b'{', b'#' | b'^', ..] => 1,
        [b'{', b'/', ..] => -1,
        [b'%', ..] => {
            let mut words =
                text[at + 2..].trim_start_matches(['-', '+', ' ']).split(|c: char| !c.is_alphabetic());
            let word = words.next().unwrap_or_default();
            let (name, step) = word.strip_prefix("end").map_or((word, 1), |name| (name, -1));
            if BLOCKS.contains(&name) { step } else { 0 }
        }
        _ => 0,
    };
    text.match_indices('{').map(step).sum()
}
