//! NO_DANGEROUS_NODE: CSS that runs script somewhere, or ends the `<style>` that it is put in.

use std::ops::Range;

use cssparser::Token;
use memchr::memchr2_iter;

use super::region::Region;
use super::{Allowance, MAX_PROBLEMS, Problem, Replacement, nearest};
use crate::Sheet;
use crate::tokens::{Tokens, closer_for, excerpt};

const END_TAG: &str = "</style";

/// The code that the regions have and had not. It may stay, move or go.
pub(super) fn added(
    old: &Sheet,
    new: &Sheet,
    regions: &[Region],
    replacements: &[Replacement],
) -> Vec<Problem> {
    let mut found: Vec<_> = regions.iter().flat_map(|region| code_in(new, region.new.clone())).collect();
    if !found.is_empty() {
        let had = regions.iter().flat_map(|region| code_in(old, region.old.clone()));
        let mut had = Allowance::of(had.map(|code| &old.text()[code]));
        found.retain(|code| !had.excuses(&&new.text()[code.clone()]));
    }
    // No token or comment bounds an end tag, so the whole text is searched.
    let mut end_tags: Vec<_> = end_tags_in(new.text()).collect();
    if !end_tags.is_empty() && end_tags.len() > end_tags_in(old.text()).count()
        || has_more_bare(old, new, &end_tags)
    {
        end_tags.sort_by_key(|tag| !is_touched(tag, replacements));
        found.extend(end_tags.into_iter().next());
    }
    describe(new, found, replacements)
}

/// Code that is outside the restored text, and was not code before.
pub(super) fn woken(old: &Sheet, new: &Sheet, replacements: &[Replacement]) -> Vec<Problem> {
    let mut found = code_in(new, 0..new.text().len());
    found.retain(|code| !is_touched(code, replacements));
    if !found.is_empty() {
        let mut had =
            Allowance::of(code_in(old, 0..old.text().len()).into_iter().map(|code| &old.text()[code]));
        found.retain(|code| !had.excuses(&&new.text()[code.clone()]));
    }
    describe(new, found, replacements)
}

/// An escaped end tag is harmless as it stands, so it does not excuse a plain one.
fn has_more_bare(old: &Sheet, new: &Sheet, end_tags: &[Range<usize>]) -> bool {
    let is_bare = |sheet: &Sheet, tag: &Range<usize>| sheet.text()[tag.clone()].eq_ignore_ascii_case(END_TAG);
    let count = end_tags.iter().filter(|tag| is_bare(new, tag)).count();
    count > 0 && count > end_tags_in(old.text()).filter(|tag| is_bare(old, tag)).count()
}

fn is_touched(code: &Range<usize>, replacements: &[Replacement]) -> bool {
    let next = replacements.partition_point(|replacement| replacement.new.end <= code.start);
    replacements.get(next).is_some_and(|replacement| replacement.new.start < code.end)
}

fn describe(new: &Sheet, found: Vec<Range<usize>>, replacements: &[Replacement]) -> Vec<Problem> {
    let problem = |code: Range<usize>| {
        let culprit = nearest(replacements, code.end - 1, |at| &at.new)?;
        let message = format!(
            "`{}` can run script or end a <style>. Code cannot be added or changed this way: get the effect with \
             plain CSS, or edit the file with your own tools and call record_edit.",
            excerpt(&new.text()[code])
        );
        Some(Problem { patch: culprit.patch, offset: culprit.old.start, message })
    };
    found.into_iter().take(MAX_PROBLEMS).filter_map(problem).collect()
}

/// Where a run of whole items has script URLs and `expression()`.
fn code_in(sheet: &Sheet, range: Range<usize>) -> Vec<Range<usize>> {
    let (text, mut found) = (&sheet.text()[..range.end], Vec::new());
    let mut closers = Vec::new();
    // The start of the `expression(` that is open, and how many brackets were open before it.
    let mut expression: Option<(usize, usize)> = None;
    // Old browsers read `expr/**/ession` as one word.
    let (mut word, mut word_start, mut is_word_over) = (String::new(), range.start, true);
    // Strings that select or are shown are only words. Any other may be taken for a URL, through `var()` too.
    let mut is_prose = false;
    for (token, span) in Tokens::at(text, range.start) {
        match &token {
            Token::Comment(_) => continue,
            Token::WhiteSpace(_) => {
                is_word_over = true;
                continue;
            }
            Token::Ident(name) | Token::Function(name) => {
                if std::mem::take(&mut is_word_over) {
                    (word, word_start) = (String::new(), span.start);
                }
                word.push_str(name);
            }
            Token::Colon if closers.last() != Some(&Token::CloseParenthesis) => {
                is_prose = word.eq_ignore_ascii_case("content");
            }
            Token::Semicolon | Token::CurlyBracketBlock | Token::CloseCurlyBracket => is_prose = false,
            Token::UnquotedUrl(url) if is_script_url(url.chars()) => found.push(span.clone()),
            Token::BadUrl(url) | Token::BadString(url) if is_script_url(unescaped(url).map(|(c, _)| c)) => {
                found.push(span.clone());
            }
            Token::QuotedString(url) if is_script_url(url.chars()) => match closers.last() {
                Some(Token::CloseSquareBracket) => {}
                None | Some(Token::CloseCurlyBracket) if is_prose => {}
                _ => found.push(span.clone()),
            },
            _ => {}
        }
        if let Some(closer) = closer_for(&token) {
            if closer == Token::CloseParenthesis && word.eq_ignore_ascii_case("expression") {
                expression.get_or_insert((word_start, closers.len()));
            }
            closers.push(closer);
        } else if closers.pop_if(|closer| *closer == token).is_some() {
            found.extend(
                expression.take_if(|(_, depth)| *depth == closers.len()).map(|(start, _)| start..span.end),
            );
        }
        if !matches!(token, Token::Ident(_)) {
            word.clear();
            is_word_over = true;
        }
    }
    found.extend(expression.map(|(start, _)| start..range.end));
    found
}

/// A browser ignores controls and spaces before a URL, and tabs and line ends anywhere in it.
fn is_script_url(url: impl Iterator<Item = char>) -> bool {
    let read = url.skip_while(|&c| c <= ' ').filter(|c| !matches!(c, '\t' | '\n' | '\r'));
    let start: String = read.take("javascript:".len()).map(|c| c.to_ascii_lowercase()).collect();
    ["javascript:", "vbscript:", "livescript:"].iter().any(|scheme| start.starts_with(scheme))
}

/// Each `</style`, with or without escapes, which a minifier may take out.
fn end_tags_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    memchr2_iter(b'<', b'\\', text.as_bytes()).filter_map(|start| {
        let (mut read, mut length) = (unescaped(&text[start..]), 0);
        for wanted in END_TAG.chars() {
            (_, length) = read.next().filter(|(c, _)| c.eq_ignore_ascii_case(&wanted))?;
        }
        // `\<` is found again at its `<`.
        (!text[start..].starts_with("\\<")).then_some(start..start + length)
    })
}

/// The characters that text stands for, each with the offset past its spelling.
fn unescaped(text: &str) -> impl Iterator<Item = (char, usize)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let escape = rest.strip_prefix('\\');
        rest = escape.unwrap_or(rest);
        let digits = escape.map_or(0, |rest| rest.bytes().take(6).take_while(u8::is_ascii_hexdigit).count());
        let c = match u32::from_str_radix(&rest[..digits], 16) {
            Ok(code) => {
                rest = &rest[digits..];
                rest = rest
                    .strip_prefix("\r\n")
                    .or(rest.strip_prefix(|c: char| c.is_ascii_whitespace()))
                    .unwrap_or(rest);
                char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            Err(_) => rest.chars().next().inspect(|c| rest = &rest[c.len_utf8()..])?,
        };
        Some((c, text.len() - rest.len()))
    })
}
