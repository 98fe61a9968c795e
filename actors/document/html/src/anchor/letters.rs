//! Goes between an element's shown text and the bytes that it is written in.

use std::ops::Range;

use html5gum::{Token, Tokenizer};

use crate::text::{Text, letters};
use crate::{Document, NodeId};

/// The characters of an element's text other than whitespace.
pub(super) struct Letters<'a> {
    page: &'a Document,
    text: Text,
}

impl<'a> Letters<'a> {
    pub(super) fn of(page: &'a Document, element: NodeId) -> Self {
        Self { page, text: Text::of(page.tree(), element) }
    }

    pub(super) fn shown(&self) -> &str {
        &self.text.shown
    }

    /// The bytes at which the first and the last letter of a selection begin.
    pub(super) fn ends_in_file(&self, selection: &Range<usize>) -> Option<(usize, usize)> {
        let parts = self.text.parts(self.page.tree());
        let touched = parts.filter(|(_, part)| part.start < selection.end && selection.start < part.end);
        let placed = touched.flat_map(|(node, part)| self.placed(node, part));
        let written = cover(placed.filter(|(at, _)| selection.contains(&at.start)).map(|(_, at)| at..at))?;
        Some((self.page.byte_offset(written.start), self.page.byte_offset(written.end)))
    }

    /// The shown text whose letters begin in a range of bytes. `None` if there is none.
    pub(super) fn written_in(&self, bytes: Range<usize>) -> Option<Range<usize>> {
        let (tree, source) = (self.page.tree(), self.page.text_range(bytes));
        let parts = self.text.parts(tree);
        let touched =
            parts.filter(|(id, _)| tree.span(*id).start < source.end && source.start < tree.span(*id).end);
        let placed = touched.flat_map(|(node, part)| self.placed(node, part));
        cover(placed.filter(|(_, written)| source.contains(written)).map(|(at, _)| at))
    }

    /// Each letter of a text node: its place in the shown text, and its offset in the source.
    fn placed(&self, node: NodeId, part: Range<usize>) -> impl Iterator<Item = (Range<usize>, usize)> {
        let (tree, shown) = (self.page.tree(), &self.shown()[part.clone()]);
        let (source, source_start) = (tree.outer_source(node), tree.span(node).start);
        let is_literal = letters(source).map(|(_, c)| c).eq(letters(shown).map(|(_, c)| c));
        let offsets =
            if is_literal { letters(source).map(|(at, _)| at).collect() } else { decoded_offsets(source) };
        let places = letters(shown).map(move |(at, c)| part.start + at..part.start + at + c.len_utf8());
        places.zip(offsets.into_iter().map(move |at| source_start + at))
    }
}

/// Where each letter is written in source that holds character references, or tags that the parser skipped.
fn decoded_offsets(source: &str) -> Vec<usize> {
    let starts: Vec<usize> =
        std::iter::once(0).chain(memchr::memchr2_iter(b'&', b'<', source.as_bytes())).collect();
    let ends = starts.iter().skip(1).copied().chain([source.len()]);
    let mut offsets = Vec::new();
    for (&start, end) in starts.iter().zip(ends) {
        // A piece is one reference or tag, and then plain text.
        let (piece, decoded) = (&source[start..end], decode(&source[start..end]));
        let from_end = letters(piece).rev().zip(letters(&decoded).rev());
        let plain: Vec<_> =
            from_end.take_while(|((_, a), (_, b))| a == b).map(|((at, _), _)| start + at).collect();
        offsets.extend(std::iter::repeat_n(start, letters(&decoded).count() - plain.len()));
        offsets.extend(plain.into_iter().rev());
    }
    offsets
}

fn decode(source: &str) -> String {
    let texts = Tokenizer::new(source).filter_map(|token| match token {
        Ok(Token::String(text)) => Some(String::from_utf8_lossy(&text).replace('\0', "")),
        _ => None,
    });
    texts.collect()
}

fn cover(ranges: impl Iterator<Item = Range<usize>>) -> Option<Range<usize>> {
    ranges.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
}
