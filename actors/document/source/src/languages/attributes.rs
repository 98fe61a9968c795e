//! Reads a start tag, in any dialect.

use std::ops::Range;

use super::Dialect;
use super::expression::braces_end;
use super::statements::{Statement, statement_at};
use crate::outline::{Attribute, Value};
use crate::spelling::Spelling;

pub(super) struct StartTag<'a> {
    pub name: &'a str,
    pub span: Range<usize>,
    pub written: Vec<Written<'a>>,
    pub closes_itself: bool,
    /// It has code where an attribute's name would be.
    pub spreads: bool,
}

pub(super) struct Written<'a> {
    pub name: &'a str,
    /// Without its quotes.
    pub value: Range<usize>,
    pub quote: Option<char>,
    pub has_code: bool,
    /// It comes after a statement, and so may not be there.
    is_conditional: bool,
}

/// Just past the template's code that begins at `at`.
fn code_end(source: &str, at: usize, dialect: Dialect) -> Option<usize> {
    match dialect {
        Dialect::Template => statement_at(source, at).map(|statement| statement.span.end),
        Dialect::Svelte | Dialect::Astro if source.as_bytes().get(at) == Some(&b'{') => {
            braces_end(source, at)
        }
        _ => None,
    }
}

impl<'a> StartTag<'a> {
    /// `start` is at the `<`.
    pub(super) fn read(source: &'a str, start: usize, dialect: Dialect) -> Option<Self> {
        let bytes = source.as_bytes();
        let until = |from: usize, stops: &[u8]| {
            let length =
                bytes[from..].iter().position(|byte| byte.is_ascii_whitespace() || stops.contains(byte));
            length.map(|length| from + length)
        };
        let skip_space = |from: usize| source.len() - source[from..].trim_ascii_start().len();
        let mut at = until(start + 1, b"/>{<")?;
        let name = &source[start + 1..at];
        let mut tag =
            Self { name, span: start..at, written: Vec::new(), closes_itself: false, spreads: false };
        loop {
            at = skip_space(at);
            if let Some(end) = code_end(source, at, dialect) {
                (tag.spreads, at) = (true, end);
                continue;
            }
            match bytes.get(at)? {
                b'>' => {
                    (tag.closes_itself, tag.span.end) = (bytes[at - 1] == b'/', at + 1);
                    return Some(tag);
                }
                b'/' => at += 1,
                _ => {
                    let name = &source[at..until(at + 1, b"/>={<")?];
                    at += name.len();
                    let is_conditional = tag.spreads && dialect == Dialect::Template;
                    let mut written =
                        Written { name, value: at..at, quote: None, has_code: false, is_conditional };
                    if bytes.get(skip_space(at)) == Some(&b'=') {
                        at = written.read_value(source, skip_space(skip_space(at) + 1), dialect)?;
                    }
                    tag.written.push(written);
                }
            }
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&Written<'a>> {
        self.written.iter().find(|written| written.name == name)
    }

    /// The attributes that the element gets, and whether it may get others.
    pub(super) fn attributes(&self, source: &str, dialect: Dialect) -> (Vec<Attribute>, bool) {
        let (mut attributes, mut spreads) = (Vec::<Attribute>::new(), self.spreads);
        for written in self.written.iter().filter(|written| !written.is_conditional) {
            let (name, is_bound) = match meaning(written.name, dialect) {
                Meaning::Plain => (written.name, false),
                Meaning::Bound(name) => (name, true),
                Meaning::Spread => {
                    spreads = true;
                    continue;
                }
                Meaning::Nothing => continue,
            };
            let value = if is_bound { Value::Computed(Vec::new()) } else { written.value(source, dialect) };
            // A class may be given twice, once as it is and once bound.
            match attributes.iter_mut().find(|earlier| earlier.name == name) {
                Some(earlier) => {
                    earlier.value = Value::Computed([words(&earlier.value), words(&value)].concat());
                }
                None => attributes.push(Attribute { name: name.to_owned(), value }),
            }
        }
        (attributes, spreads)
    }
}

impl Written<'_> {
    /// Returns where the value ends, with its quote.
    fn read_value(&mut self, source: &str, start: usize, dialect: Dialect) -> Option<usize> {
        let bytes = source.as_bytes();
        let is_quote =
            |&byte: &u8| matches!(byte, b'"' | b'\'') || (byte == b'`' && dialect == Dialect::Astro);
        let quote = bytes.get(start).copied().filter(is_quote);
        let first = start + usize::from(quote.is_some());
        let mut at = first;
        loop {
            let is_plain = dialect == Dialect::Astro && quote.is_some();
            if let Some(end) = code_end(source, at, dialect).filter(|_| !is_plain) {
                (self.has_code, at) = (true, end);
                continue;
            }
            let byte = *bytes.get(at)?;
            let ends_bare = || byte.is_ascii_whitespace() || byte == b'>' || bytes[at..].starts_with(b"/>");
            if quote.map_or_else(ends_bare, |quote| byte == quote) {
                (self.value, self.quote) = (first..at, quote.map(char::from));
                self.has_code |= quote == Some(b'`');
                return Some(at + usize::from(quote.is_some()));
            }
            at += 1;
        }
    }

    fn value(&self, source: &str, dialect: Dialect) -> Value {
        if !self.has_code {
            let letters = Spelling::Markup { quote: self.quote }.letters(source, self.value.clone());
            return Value::Fixed(letters.iter().map(|letter| letter.shown).collect());
        }
        // Only the words before any code are sure to be there, and not one that the code may add to.
        let mut starts = self.value.clone().filter(|&at| source.is_char_boundary(at));
        let code = starts.find(|&at| code_end(source, at, dialect).is_some()).unwrap_or(self.value.start);
        let goes_on_after_space = |statement: Statement| source[statement.span.end..].starts_with(' ');
        let is_whole =
            statement_at(source, code).filter(|found| found.opener == "{%").is_some_and(goes_on_after_space);
        let before = &source[self.value.start..code];
        let sure =
            if is_whole { before } else { before.trim_end_matches(|c: char| !c.is_ascii_whitespace()) };
        Value::Computed(sure.split_ascii_whitespace().map(str::to_owned).collect())
    }
}

fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Fixed(text) => text.split_ascii_whitespace().map(str::to_owned).collect(),
        Value::Computed(words) => words.clone(),
    }
}

pub(super) enum Meaning<'a> {
    Plain,
    /// Its value is an expression for this attribute.
    Bound(&'a str),
    Spread,
    Nothing,
}

pub(super) fn meaning(name: &str, dialect: Dialect) -> Meaning<'_> {
    match (dialect, name.split_once(':')) {
        (Dialect::Vue, _) if matches!(name, "is" | ":is" | "key" | ":key" | "ref" | ":ref") => {
            Meaning::Nothing
        }
        (Dialect::Vue, Some(("" | "v-bind", bound))) if !bound.starts_with('[') => {
            Meaning::Bound(bound.split('.').next().unwrap_or(bound))
        }
        (Dialect::Vue, _)
            if ["v-bind", ":", "v-model", "v-html", "v-text"].iter().any(|start| name.starts_with(start)) =>
        {
            Meaning::Spread
        }
        (Dialect::Vue, _) if name.starts_with(['@', '#']) || name.starts_with("v-") => Meaning::Nothing,
        (Dialect::Svelte | Dialect::Astro, Some(("class", _))) => Meaning::Bound("class"),
        (Dialect::Svelte | Dialect::Astro, Some((prefix, _)))
            if !matches!(prefix, "xlink" | "xml" | "xmlns") =>
        {
            Meaning::Nothing
        }
        _ => Meaning::Plain,
    }
}
