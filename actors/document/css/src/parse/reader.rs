//! Turns tokens into items.

use std::ops::Range;

use cssparser::Token;

use super::{Body, Fault, Flaw, Item, Kind, Limits, MAX_TEXT_LEN, ParseError, Parsed};
use crate::tokens::{Tokens, closer_for, ends_in_escape, is_trivia};

type Spanned<'a> = (Token<'a>, Range<usize>);

pub(super) struct Reader<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    /// A `}` that ended an item, and has yet to end its block.
    unread: Option<Spanned<'a>>,
    outermost: Body,
    limits: Limits,
    /// The rules whose blocks are open, by index.
    open: Vec<usize>,
    parsed: Parsed,
}

impl<'a> Reader<'a> {
    pub(super) fn new(text: &'a str, from: usize, body: Body, limits: Limits) -> Result<Self, ParseError> {
        if text.len() > MAX_TEXT_LEN {
            return Err(ParseError::TooLarge);
        }
        let (tokens, parsed) = (Tokens::at(text, from), Parsed::default());
        Ok(Self { text, tokens, unread: None, outermost: body, limits, open: Vec::new(), parsed })
    }

    /// Reads to the end, or to the first outermost item whose offset `stops` accepts, and says which.
    pub(super) fn read(
        mut self,
        stops: impl Fn(usize) -> bool,
    ) -> Result<(Parsed, Option<usize>), ParseError> {
        let mut stop = None;
        while let Some((token, span)) = self.next() {
            match token {
                Token::CloseCurlyBracket if !self.open.is_empty() => self.close(span.end, true),
                Token::Semicolon if self.body() == Body::Declarations => {}
                Token::CDO | Token::CDC if self.open.is_empty() && self.outermost == Body::Rules => {}
                _ if self.open.is_empty() && stops(span.start) => {
                    self.parsed.faults.retain(|fault| (fault.offset as usize) < span.start);
                    stop = Some(span.start);
                    break;
                }
                _ => self.item((token, span))?,
            }
        }
        while let Some(&rule) = self.open.last() {
            self.note(Flaw::Block, self.parsed.items[rule].start as usize);
            self.close(self.text.len(), false);
        }
        self.parsed.faults.sort_unstable();
        Ok((self.parsed, stop))
    }

    fn body(&self) -> Body {
        self.open.last().map_or(self.outermost, |&rule| self.parsed.items[rule].body)
    }

    fn note(&mut self, flaw: Flaw, offset: usize) {
        self.parsed.faults.push(Fault { offset: offset as u32, flaw });
    }

    /// The next token that is neither whitespace nor a comment.
    fn next(&mut self) -> Option<Spanned<'a>> {
        if self.unread.is_some() {
            return self.unread.take();
        }
        loop {
            let (token, span) = self.tokens.next()?;
            let flaw = match token {
                Token::BadString(_) => Some(Flaw::String),
                Token::BadUrl(_) => Some(Flaw::Url),
                _ if span.end == self.text.len() => cut_short(&token, &self.text[span.clone()]),
                _ => None,
            };
            if let Some(flaw) = flaw {
                self.note(flaw, span.start);
            }
            if !is_trivia(&token) {
                return Some((token, span));
            }
        }
    }

    /// Reads an item up to its end, or up to its block.
    fn item(&mut self, first: Spanned<'a>) -> Result<(), ParseError> {
        let (head, start, body) = (first.0.clone(), first.1.start, self.body());
        let is_at_rule = matches!(head, Token::AtKeyword(_));
        let may_declare = body == Body::Declarations && matches!(head, Token::Ident(_));
        let is_custom = matches!(&head, Token::Ident(name) if name.starts_with("--"));

        let (mut end, mut inside, mut is_closed, mut declares) = (start, 0, false, false);
        let mut brackets: Vec<(Token, usize)> = Vec::new();
        let (mut first, mut count) = (Some(first), 0);
        while let Some((token, span)) = first.take().or_else(|| self.next()) {
            count += 1;
            match token {
                Token::Colon if count == 2 => declares = may_declare,
                Token::Semicolon if brackets.is_empty() && (is_at_rule || body == Body::Declarations) => {
                    (end, is_closed) = (span.end, true);
                    break;
                }
                // Only a custom property's value may hold braces. `a:hover {` begins a rule.
                Token::CurlyBracketBlock if brackets.is_empty() && !(declares && is_custom) => {
                    inside = span.end;
                    break;
                }
                Token::CloseCurlyBracket if brackets.is_empty() && !self.open.is_empty() => {
                    self.unread = Some((token, span));
                    break;
                }
                Token::CloseCurlyBracket | Token::CloseParenthesis | Token::CloseSquareBracket => {
                    if brackets.pop_if(|(closer, _)| *closer == token).is_none() {
                        self.note(Flaw::StrayCloser, span.start);
                    }
                }
                _ => brackets.extend(closer_for(&token).map(|closer| (closer, span.start))),
            }
            end = span.end;
            if brackets.len() > self.limits.max_items {
                return Err(ParseError::TooDeep);
            }
        }
        if let Some(&(_, opener)) = brackets.first() {
            self.note(Flaw::Block, opener);
        } else if inside == 0 && !is_closed && body == Body::Rules {
            self.note(Flaw::Rule, start);
        }

        let (kind, body) = match &head {
            Token::AtKeyword(name) => {
                let name = name.to_ascii_lowercase();
                (at_rule_kind(&name, inside > 0), at_rule_body(&name, body))
            }
            _ if inside > 0 => (Kind::Qualified, Body::Declarations),
            _ => (if declares { Kind::Declaration } else { Kind::Junk }, body),
        };
        let index = self.parsed.items.len();
        let up = self.open.last().map_or(0, |parent| index - parent);
        let [start, end, inside, up, depth] = [start, end, inside, up, self.open.len()].map(|n| n as u32);
        self.parsed.items.push(Item { start, end, inside, up, size: 1, depth, kind, body, is_closed });
        self.open.extend((inside > 0).then_some(index));
        if self.open.len() > self.limits.max_depth {
            return Err(ParseError::TooDeep);
        }
        if index < self.limits.max_items { Ok(()) } else { Err(ParseError::TooLarge) }
    }

    fn close(&mut self, end: usize, is_closed: bool) {
        let Some(index) = self.open.pop() else { return };
        let size = self.parsed.items.len() - index;
        let rule = &mut self.parsed.items[index];
        (rule.end, rule.size, rule.is_closed) = (end as u32, size as u32, is_closed);
    }
}

/// What is wrong with the text's last token, if the text ends before it does.
fn cut_short(token: &Token, source: &str) -> Option<Flaw> {
    let lacks = |closer: &str| source[1..].strip_suffix(closer).is_none_or(ends_in_escape);
    match token {
        Token::Comment(_) => (!source[2..].ends_with("*/")).then_some(Flaw::Comment),
        Token::QuotedString(_) => lacks(&source[..1]).then_some(Flaw::String),
        Token::UnquotedUrl(_) => lacks(")").then_some(Flaw::Url),
        _ => ends_in_escape(source).then_some(Flaw::Escape),
    }
}

fn at_rule_kind(name: &str, has_block: bool) -> Kind {
    match name {
        "import" if !has_block => Kind::Import,
        "namespace" if !has_block => Kind::Namespace,
        "charset" | "layer" if !has_block => Kind::Preamble,
        _ => Kind::OtherAtRule,
    }
}

/// As in browsers, a conditional rule holds declarations only when it is nested among some.
fn at_rule_body(name: &str, around: Body) -> Body {
    match name {
        "media" | "supports" | "container" | "layer" | "starting-style" | "-moz-document" => around,
        _ if name.ends_with("keyframes") => Body::Rules,
        _ => Body::Declarations,
    }
}
