//! cssparser's tokens as one flat run, each with its span.

use std::ops::Range;

use cssparser::{Parser, Token};

pub(crate) struct Tokens<'a> {
    text: &'a str,
    /// Where the parser's input begins in `text`.
    base: usize,
    parser: Parser<'a>,
}

impl<'a> Tokens<'a> {
    pub(crate) fn at(text: &'a str, base: usize) -> Self {
        Self { text, base, parser: Parser::new(&text[base..]) }
    }

    fn offset(&self) -> usize {
        self.base + self.parser.position().byte_index()
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (Token<'a>, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.offset();
        let token = self.parser.next_including_whitespace_and_comments().ok()?.clone();
        let end = self.offset();
        // A parser skips a block or recurses into it. A new one just reads on, at any depth.
        if closer_for(&token).is_some() {
            *self = Self::at(self.text, end);
        }
        Some((token, start..end))
    }
}

/// The token that ends the block that this one begins.
pub(crate) fn closer_for(token: &Token) -> Option<Token<'static>> {
    match token {
        Token::Function(_) | Token::ParenthesisBlock => Some(Token::CloseParenthesis),
        Token::SquareBracketBlock => Some(Token::CloseSquareBracket),
        Token::CurlyBracketBlock => Some(Token::CloseCurlyBracket),
        _ => None,
    }
}

pub(crate) fn is_trivia(token: &Token) -> bool {
    matches!(token, Token::WhiteSpace(_) | Token::Comment(_))
}

/// A range of the text, less the whitespace and comments at either end.
pub(crate) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let mut tokens = Tokens::at(&text[..range.end], range.start).filter(|(token, _)| !is_trivia(token));
    let Some((_, first)) = tokens.next() else { return range.end..range.end };
    first.start..tokens.last().map_or(first.end, |(_, last)| last.end)
}

/// Whether the text ends in a backslash that would escape what comes next.
pub(crate) fn ends_in_escape(text: &str) -> bool {
    text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

/// The tokens that decide what the text means, so that two layouts of it compare equal.
pub(crate) fn essence(text: &str) -> Vec<Token<'_>> {
    const SPACE: Token = Token::WhiteSpace(" ");
    let needs_no_space = |token: &Token| {
        closer_for(token).is_some()
            || matches!(token, Token::Colon | Token::Semicolon | Token::Comma | Token::CloseCurlyBracket)
            || matches!(token, Token::Delim('>' | '+' | '~' | '!'))
    };
    let (mut kept, mut is_spaced) = (Vec::new(), false);
    for (token, _) in Tokens::at(text, 0) {
        if is_trivia(&token) {
            is_spaced |= matches!(token, Token::WhiteSpace(_));
            continue;
        }
        let is_apart = kept.last().is_some_and(|last| !needs_no_space(last)) && !needs_no_space(&token);
        kept.extend((std::mem::take(&mut is_spaced) && is_apart).then_some(SPACE));
        kept.pop_if(|last| *last == Token::Semicolon && token == Token::CloseCurlyBracket);
        kept.push(token);
    }
    kept
}

/// The start of some text, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.trim().chars().take(80).collect()
}
