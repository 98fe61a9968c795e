//! Where the parts of one tag lie in its source.
//!
//! The tree keeps no spans for attributes, since few are ever asked for. This reads them on demand,
//! from bytes, so that it also serves the search for a charset before a page is decoded.

use std::ops::Range;

use html5gum::{Token, Tokenizer};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct WrittenAttribute {
    pub name: Range<usize>,
    /// Without its quotes. None when there is no `=`.
    pub value: Option<Range<usize>>,
    pub quote: Option<char>,
    /// Just past the attribute, closing quote included.
    pub end: usize,
}

/// Yields a tag's attributes in order, duplicates included.
#[derive(Debug, Clone)]
pub(crate) struct TagReader<'a> {
    source: &'a [u8],
    at: usize,
}

impl<'a> TagReader<'a> {
    /// `start` is the offset of the tag's `<`.
    pub(crate) fn new(source: &'a [u8], start: usize) -> Self {
        let mut reader = Self { source, at: start + 2 };
        reader.pass(|byte| !ends_name(byte));
        reader
    }

    /// Just past the tag's name at first, and at its `>` once every attribute has been read.
    pub(crate) fn position(&self) -> usize {
        self.at
    }

    fn peek(&self) -> Option<u8> {
        self.source.get(self.at).copied()
    }

    fn pass(&mut self, wanted: impl Fn(u8) -> bool) -> Range<usize> {
        let start = self.at;
        while self.peek().is_some_and(&wanted) {
            self.at += 1;
        }
        start..self.at
    }
}

impl Iterator for TagReader<'_> {
    type Item = WrittenAttribute;

    fn next(&mut self) -> Option<WrittenAttribute> {
        self.pass(|byte| byte.is_ascii_whitespace() || byte == b'/');
        self.peek().filter(|&byte| byte != b'>')?;
        let start = self.at;
        self.at += 1; // A name may begin with `=`.
        let name = start..self.pass(|byte| !ends_name(byte) && byte != b'=').end;
        self.pass(|byte| byte.is_ascii_whitespace());
        if self.peek() != Some(b'=') {
            return Some(WrittenAttribute { end: name.end, name, value: None, quote: None });
        }
        self.at += 1;
        self.pass(|byte| byte.is_ascii_whitespace());
        let quote = self.peek().filter(|byte| matches!(byte, b'"' | b'\''));
        let value = if let Some(quote) = quote {
            self.at += 1;
            let value = self.pass(|byte| byte != quote);
            self.at = self.source.len().min(self.at + 1);
            value
        } else {
            self.pass(|byte| !byte.is_ascii_whitespace() && byte != b'>')
        };
        Some(WrittenAttribute { name, value: Some(value), quote: quote.map(char::from), end: self.at })
    }
}

fn ends_name(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'/' || byte == b'>'
}

/// A start tag as the tokenizer reads it: names in lower case, references decoded, and no repeats.
#[derive(Debug, Default)]
pub(crate) struct DecodedTag {
    pub name: String,
    pub attributes: Vec<(String, String)>,
}

impl DecodedTag {
    /// The tag that the source begins with, if it is whole.
    pub(crate) fn read(source: &str) -> Option<Self> {
        let Ok(Token::StartTag(tag)) =
            Tokenizer::new(source).find(|token| !matches!(token, Ok(Token::Error(_))))?
        else {
            return None;
        };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let attributes = tag.attributes.iter().map(|(name, value)| (text(name), text(value))).collect();
        Some(Self { name: text(&tag.name), attributes })
    }
}

/// Where the raw text of an element with this name ends: at its end tag, or with the text.
pub(crate) fn raw_text_len(text: &str, name: &str) -> usize {
    let ends_it = |&at: &usize| {
        let after = text.as_bytes()[at + 2..].split_at_checked(name.len());
        after.is_some_and(|(found, rest)| {
            found.eq_ignore_ascii_case(name.as_bytes()) && rest.first().copied().is_some_and(ends_name)
        })
    };
    let end_tags = memchr::memchr_iter(b'<', text.as_bytes()).filter(|&at| text[at..].starts_with("</"));
    { end_tags }.find(ends_it).unwrap_or(text.len())
}
