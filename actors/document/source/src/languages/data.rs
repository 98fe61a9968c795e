//! The strings of message files, front matter and settings.

use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde::de::IgnoredAny;

use super::expression::string_end;
use crate::outline::{Outline, Usage};
use crate::spelling::{Spelling, collapse};

const DOUBLE_QUOTED: Spelling = Spelling::String { quote: '"', reserved: "" };

fn add_value(
    outline: &mut Outline,
    source: &str,
    range: Range<usize>,
    spelling: Spelling,
    key: Option<&str>,
) {
    if let Some(phrase) = outline.add_phrase(source, range, spelling, Usage::Value, None) {
        outline.phrases[phrase].key = key.map(str::to_owned);
    }
}

pub(super) fn read_json(outline: &mut Outline, source: &str, range: Range<usize>) {
    if serde_json::from_str::<IgnoredAny>(&source[range.clone()]).is_err() {
        outline.faults += 1;
        return;
    }
    let (mut key, mut at) = (None, range.start);
    while let Some(start) = source[at..range.end].find('"').map(|found| at + found)
        && let Some(end) = string_end(source, start)
    {
        if source[end..].trim_start().starts_with(':') {
            key = Some(&source[start + 1..end - 1]);
        } else {
            add_value(outline, source, start + 1..end - 1, DOUBLE_QUOTED, key);
        }
        at = end;
    }
}

pub(super) fn read_yaml(outline: &mut Outline, source: &str, range: Range<usize>) {
    // The parser counts characters.
    let starts = source[range.clone()].char_indices().map(|(at, _)| range.start + at);
    let offsets: Vec<usize> = starts.collect();
    let offset = |index: usize| offsets.get(index).copied().unwrap_or(range.end);
    // For each open mapping, whether a key comes next. A sequence has `None`.
    let (mut open, mut key) = (Vec::<Option<bool>>::new(), None);
    for next in Parser::new_from_str(&source[range.clone()]) {
        let Ok((event, span)) = next else {
            outline.faults += 1;
            return;
        };
        let is_node = matches!(
            event,
            Event::Scalar(..) | Event::Alias(_) | Event::MappingStart(..) | Event::SequenceStart(..)
        );
        let is_key = open.last() == Some(&Some(true));
        if let Some(Some(wants_key)) = open.last_mut().filter(|_| is_node) {
            *wants_key = !*wants_key;
        }
        match event {
            Event::MappingStart(..) => open.push(Some(true)),
            Event::SequenceStart(..) => open.push(None),
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            Event::Scalar(value, ..) if is_key => key = Some(value),
            Event::Scalar(value, style, ..) => {
                let span = offset(span.start.index())..offset(span.end.index());
                let Some((range, spelling)) = scalar(source, span, style, &value) else { continue };
                add_value(outline, source, range, spelling, key.as_deref());
            }
            _ => {}
        }
    }
}

/// Where a string's text is, if its spelling can be followed.
fn scalar(
    source: &str,
    span: Range<usize>,
    style: ScalarStyle,
    value: &str,
) -> Option<(Range<usize>, Spelling)> {
    let spells_it = |range: &Range<usize>, spelling: Spelling| {
        spelling.letters(source, range.clone()).iter().map(|letter| letter.shown).eq(collapse(value).chars())
    };
    // The span of a quoted scalar may run on over a comment.
    let quoted = |quote: char, spelling| {
        let ends = source.get(span.clone())?.rmatch_indices(quote);
        let mut ranges = ends.map(|(at, _)| span.start + 1..span.start + at);
        ranges.find(|range| spells_it(range, spelling)).map(|range| (range, spelling))
    };
    match style {
        ScalarStyle::DoubleQuoted => quoted('"', DOUBLE_QUOTED),
        ScalarStyle::SingleQuoted => quoted('\'', Spelling::YamlSingleQuoted),
        ScalarStyle::Plain if is_other_than_string(value) => None,
        ScalarStyle::Plain => spells_it(&span, Spelling::YamlPlain).then_some((span, Spelling::YamlPlain)),
        _ => spells_it(&span, Spelling::Verbatim).then_some((span, Spelling::Verbatim)),
    }
}

/// In YAML 1.1 or 1.2: a number, a date, a truth value or nothing.
fn is_other_than_string(plain: &str) -> bool {
    let words = ["true", "false", "yes", "no", "on", "off", "null", "~", ".inf", ".nan"];
    let is_numeric = |c: char| c.is_ascii_digit() || "+-.:_".contains(c);
    words.iter().any(|word| plain.eq_ignore_ascii_case(word))
        || plain.chars().all(is_numeric)
        || plain.parse::<f64>().is_ok()
        || plain.starts_with("0x")
}

/// The one-line strings of Python or TOML that have no prefix.
pub(super) fn read_strings(outline: &mut Outline, source: &str, range: Range<usize>) {
    let (source, mut at) = (&source[..range.end], range.start);
    while let Some(start) = source[at..].find(['"', '\'', '#']).map(|found| at + found) {
        let rest = &source[start..];
        let past =
            |from: usize, end: &str| rest[from..].find(end).map(|found| start + from + found + end.len());
        let is_long = rest.starts_with("\"\"\"") || rest.starts_with("'''");
        let end = match rest.as_bytes()[0] {
            b'#' => past(1, "\n").or(Some(source.len())),
            _ if is_long => past(3, &rest[..3]),
            _ => string_end(source, start),
        };
        let Some(end) = end else {
            outline.faults += 1;
            return;
        };
        at = end;
        let before = &source[..start];
        let is_key = source[end..].trim_start_matches(' ').starts_with([':', '=']);
        if is_long || is_key || rest.starts_with('#') || before.ends_with(char::is_alphabetic) {
            continue;
        }
        let name = before.trim_end().strip_suffix('=').map(str::trim_end);
        let key = name.and_then(|name| name.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
        // TOML has no escapes between single quotes, and Python has, so none are written there.
        let spelling = if rest.starts_with('"') { DOUBLE_QUOTED } else { Spelling::Verbatim };
        if spelling == DOUBLE_QUOTED || !source[start..end].contains('\\') {
            add_value(outline, source, start + 1..end - 1, spelling, key);
        }
    }
}
