//! Where the parts of one tag lie in its source.
//!
//! The tree keeps no spans for attributes, since few are ever asked for. This reads them on demand,
//! from bytes, so that it also serves the search for a charset before a page is decoded.

use std::ops::Range;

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
