//! Turns html5gum's callbacks into html5ever's tokens, and tells the sink where each one stands.

use std::collections::HashSet;
use std::iter::once;
use std::mem::take;
use std::ops::Range;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::TreeBuilder;
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use html5gum::{Error, State};

use super::calm::Held;
use super::sink::{Handle, Landmark, Sink};
use super::strings::{Names, Run};
use super::{ParseError, Tokens, WrittenTag};
use crate::tree::{NodeId, Tree};

/// Past this many attributes on a tag, duplicates are found by hashing.
const FEW_ATTRIBUTES: usize = 32;

/// The markup that the tokenizer is in the middle of.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Text,
    Tag(TagKind),
    Instruction,
}

pub(super) struct Emitter<'a> {
    source: &'a StrTendril,
    builder: &'a TreeBuilder<Handle, Sink>,
    tokens: Option<&'a mut Tokens>,
    failure: Option<ParseError>,
    position: usize,
    markup_start: usize,
    text_start: usize,
    reading: Reading,
    names: Names,
    text: Run<'a>,
    comment: Run<'a>,
    doctype: DoctypeParts,
    tag_name: Vec<u8>,
    last_start_tag: LocalName,
    self_closing: bool,
    attributes: Vec<Attribute>,
    attribute_name: Vec<u8>,
    attribute_value: Run<'a>,
    seen_attributes: HashSet<Box<[u8]>>,
    held: Held,
}

#[derive(Default)]
struct DoctypeParts {
    name: Option<Vec<u8>>,
    public_id: Option<Vec<u8>>,
    system_id: Option<Vec<u8>>,
    force_quirks: bool,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(
        source: &'a StrTendril,
        builder: &'a TreeBuilder<Handle, Sink>,
        tokens: Option<&'a mut Tokens>,
    ) -> Self {
        Self {
            source,
            builder,
            tokens,
            failure: None,
            position: 0,
            markup_start: 0,
            text_start: 0,
            reading: Reading::Text,
            names: Names::default(),
            text: Run::new(source),
            comment: Run::new(source),
            doctype: DoctypeParts::default(),
            tag_name: Vec::new(),
            last_start_tag: LocalName::default(),
            self_closing: false,
            attributes: Vec::new(),
            attribute_name: Vec::new(),
            attribute_value: Run::new(source),
            seen_attributes: HashSet::new(),
            held: Held::default(),
        }
    }

    /// Opens a stand-in for an element of another tree, and for each of its ancestors.
    pub(super) fn reopen(&mut self, tree: &Tree, element: NodeId) {
        let lineage: Vec<NodeId> = once(element).chain(tree.ancestors(element)).collect();
        for &id in lineage.iter().rev() {
            // The one attribute that decides how an open element's content is parsed.
            let encoding = tree.attribute(id, "encoding").map(|value| Attribute {
                name: QualName::new(None, ns!(), local_name!("encoding")),
                value: value.into(),
            });
            let (name, attrs) = (tree.node(id).name.to_ascii_lowercase(), encoding.into_iter().collect());
            let tag = Tag {
                kind: TagKind::StartTag,
                name,
                self_closing: false,
                attrs,
                had_duplicate_attributes: false,
            };
            let _ = self.send(Token::TagToken(tag), 0..0);
        }
        // Any token makes the builder stop waiting for the line end after `<pre>`.
        let _ = self.send(Token::CharacterTokens(StrTendril::new()), 0..0);
        if self.held.is_calm(self.builder) {
            self.builder.sink.mark_calm(Landmark::Opened(self.builder.sink.current()));
        }
    }

    fn send(&mut self, token: Token, span: Range<usize>) -> TokenSinkResult<Handle> {
        if self.failure.is_some() {
            return TokenSinkResult::Continue;
        }
        let sink = &self.builder.sink;
        sink.begin_token(span, matches!(token, Token::CharacterTokens(_) | Token::NullCharacterToken));
        let result = self.builder.process_token(token, 1);
        // The builder keeps its stack private, but to answer this it asks for the current node's name.
        sink.observe_current(|| self.builder.adjusted_current_node_present_but_not_in_html_namespace());
        self.failure = sink.broken_limit();
        result
    }

    fn flush_text(&mut self, end: usize) {
        if self.text.is_empty() {
            return;
        }
        let has_null = self.text.has_null();
        let mut text = self.text.take();
        let mut span = self.text_start..end;
        self.text_start = end;
        if self.builder.sink.parts_whitespace_from_text() {
            let blank = |text: &str| text.len() - text.trim_ascii_start().len();
            let (written, decoded) = (blank(&self.source[span.clone()]), blank(&text) as u32);
            if decoded > 0 && decoded < text.len32() {
                let leading = Token::CharacterTokens(text.subtendril(0, decoded));
                let _ = self.send(leading, span.start..span.start + written);
                text.pop_front(decoded);
                span.start += written;
            }
        }
        if !has_null {
            let _ = self.send(Token::CharacterTokens(text), span);
            return;
        }
        for (index, part) in text.split('\0').enumerate() {
            if index > 0 {
                let _ = self.send(Token::NullCharacterToken, span.clone());
            }
            if !part.is_empty() {
                let _ = self.send(Token::CharacterTokens(part.into()), span.clone());
            }
        }
    }

    /// Sends the text before the markup just read, and gives the markup's span.
    fn end_markup(&mut self) -> Range<usize> {
        self.flush_text(self.markup_start);
        self.text_start = self.position;
        self.reading = Reading::Text;
        self.markup_start..self.position
    }

    fn begin_tag(&mut self, kind: TagKind) {
        self.reading = Reading::Tag(kind);
        self.tag_name.clear();
        self.self_closing = false;
    }

    fn finish_attribute(&mut self) {
        if self.attribute_name.is_empty() || self.failure.is_some() {
            return;
        }
        let name = self.names.get(&self.attribute_name);
        let value = self.attribute_value.take();
        let is_new = if self.attributes.len() < FEW_ATTRIBUTES {
            self.attributes.iter().all(|attribute| attribute.name.local != name)
        } else {
            if self.seen_attributes.is_empty() {
                let earlier = self.attributes.iter().map(|attribute| attribute.name.local.as_bytes().into());
                self.seen_attributes.extend(earlier);
            }
            self.failure = self.builder.sink.too_many_attributes(self.attributes.len());
            self.seen_attributes.insert(self.attribute_name.as_slice().into())
        };
        self.attribute_name.clear();
        if is_new {
            self.attributes.push(Attribute { name: QualName::new(None, ns!(), name), value });
        } else {
            self.builder.sink.note_error();
        }
    }

    /// html5ever, like most browsers, reads `<?…>` as a comment.
    fn send_instruction(&mut self, data_end: usize) {
        let span = self.end_markup();
        let data = self.source[span.start + 1..data_end].replace("\r\n", "\n").replace('\r', "\n");
        self.builder.sink.note_error();
        let _ = self.send(Token::CommentToken(data.replace('\0', "\u{fffd}").into()), span);
    }

    fn note_unfinished(&mut self, what: &'static str) {
        if let Some(tokens) = &mut self.tokens {
            tokens.unfinished = Some((what, self.markup_start));
        }
    }
}

impl html5gum::Emitter for Emitter<'_> {
    type Token = ParseError;

    #[inline]
    fn pop_token(&mut self) -> Option<ParseError> {
        self.failure.clone()
    }

    #[inline]
    fn move_position(&mut self, offset: isize) {
        self.position = self.position.wrapping_add_signed(offset);
    }

    #[inline]
    fn should_emit_errors(&mut self) -> bool {
        self.tokens.is_some()
    }

    fn emit_error(&mut self, error: Error) {
        self.builder.sink.note_error();
        match error {
            Error::EofInTag | Error::EofInDoctype => self.note_unfinished("tag"),
            Error::EofInComment | Error::EofInProcessingInstruction => self.note_unfinished("comment"),
            Error::EofInCdata => self.note_unfinished("CDATA section"),
            _ => {}
        }
    }

    fn emit_eof(&mut self) {
        let end = self.source.len();
        self.position = end;
        match self.reading {
            Reading::Text => self.flush_text(end),
            Reading::Tag(_) => self.flush_text(self.markup_start),
            Reading::Instruction => self.send_instruction(end),
        }
        let _ = self.send(Token::EOFToken, end..end);
    }

    #[inline]
    fn emit_string(&mut self, text: &[u8]) {
        // In raw text, what began like an end tag may turn out not to be one.
        self.reading = Reading::Text;
        self.text.push(text);
    }

    #[inline]
    fn start_open_tag(&mut self) {
        self.markup_start = self.position - 1;
    }

    fn init_start_tag(&mut self) {
        self.begin_tag(TagKind::StartTag);
    }

    fn init_end_tag(&mut self) {
        self.begin_tag(TagKind::EndTag);
    }

    #[inline]
    fn push_tag_name(&mut self, name: &[u8]) {
        self.tag_name.extend_from_slice(name);
    }

    fn set_self_closing(&mut self) {
        self.self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.finish_attribute();
    }

    #[inline]
    fn push_attribute_name(&mut self, name: &[u8]) {
        self.attribute_name.extend_from_slice(name);
    }

    #[inline]
    fn push_attribute_value(&mut self, value: &[u8]) {
        self.attribute_value.push(value);
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        let Reading::Tag(kind) = self.reading else { return None };
        self.finish_attribute();
        if !self.seen_attributes.is_empty() {
            self.seen_attributes = HashSet::new();
        }
        let span = self.end_markup();
        let (name, self_closing) = (self.names.get(&self.tag_name), self.self_closing);
        let is_end = kind == TagKind::EndTag;
        if let Some(tokens) = &mut self.tokens {
            tokens.tags.push(WrittenTag { name: name.clone(), span: span.clone(), is_end });
        }
        let has_attributes = !self.attributes.is_empty();
        let attrs = if has_attributes { take(&mut self.attributes) } else { Vec::new() };
        let tag = Tag { kind, name: name.clone(), self_closing, attrs, had_duplicate_attributes: false };
        let result = self.send(Token::TagToken(tag), span);

        let sink = &self.builder.sink;
        if has_attributes {
            self.attributes = sink.spare_attributes();
        }
        let landmark = if is_end {
            sink.end_tag_done(&name)
        } else {
            let landmark = sink.start_tag_done(&name, self_closing);
            self.last_start_tag = name;
            landmark
        };
        let reads_on_as_usual = matches!(
            result,
            TokenSinkResult::Continue | TokenSinkResult::Script(_) | TokenSinkResult::EncodingIndicator(_)
        );
        if let Some(landmark) = landmark
            && reads_on_as_usual
            && self.held.is_calm(self.builder)
        {
            sink.mark_calm(landmark);
        }
        match result {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        }
    }

    fn set_last_start_tag(&mut self, name: Option<&[u8]>) {
        self.last_start_tag = self.names.get(name.unwrap_or_default());
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.last_start_tag.as_bytes() == self.tag_name
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.flush_text(self.markup_start);
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn init_comment(&mut self) {
        self.reading = Reading::Text;
    }

    fn push_comment(&mut self, text: &[u8]) {
        self.comment.push(text);
    }

    fn emit_current_comment(&mut self) {
        let (span, text) = (self.end_markup(), self.comment.take());
        if !self.source[span.clone()].ends_with('>') {
            self.note_unfinished("comment");
        }
        let _ = self.send(Token::CommentToken(text), span);
    }

    fn init_processing_instruction(&mut self) {
        self.reading = Reading::Instruction;
    }

    fn push_processing_instruction_target(&mut self, _: &[u8]) {}

    fn push_processing_instruction_data(&mut self, _: &[u8]) {}

    fn emit_current_processing_instruction(&mut self) {
        self.send_instruction(self.position - 1);
    }

    fn init_doctype(&mut self) {
        self.doctype = DoctypeParts::default();
    }

    fn set_force_quirks(&mut self) {
        self.doctype.force_quirks = true;
    }

    fn push_doctype_name(&mut self, name: &[u8]) {
        self.doctype.name.get_or_insert_default().extend(name);
    }

    fn set_doctype_public_identifier(&mut self, id: &[u8]) {
        self.doctype.public_id = Some(id.to_vec());
    }

    fn set_doctype_system_identifier(&mut self, id: &[u8]) {
        self.doctype.system_id = Some(id.to_vec());
    }

    fn push_doctype_public_identifier(&mut self, id: &[u8]) {
        self.doctype.public_id.get_or_insert_default().extend(id);
    }

    fn push_doctype_system_identifier(&mut self, id: &[u8]) {
        self.doctype.system_id.get_or_insert_default().extend(id);
    }

    fn emit_current_doctype(&mut self) {
        let span = self.end_markup();
        let DoctypeParts { name, public_id, system_id, force_quirks } = take(&mut self.doctype);
        let [name, public_id, system_id] = [name, public_id, system_id]
            .map(|part| part.map(|bytes| StrTendril::from_slice(&String::from_utf8_lossy(&bytes))));
        let _ = self.send(Token::DoctypeToken(Doctype { name, public_id, system_id, force_quirks }), span);
    }
}
