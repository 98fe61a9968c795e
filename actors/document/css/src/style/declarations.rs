//! Splits a declaration list without losing a character of it.

use std::ops::Range;

use cssparser::{Parser, Token};

use super::{MAX_DECLARATIONS, StyleError, properties};
use crate::tokens::excerpt;

/// Openers and closers of the template tags that a server or framework fills in before CSS sees them.
const TEMPLATE_TAGS: [(&str, &str); 6] =
    [("{{", "}}"), ("{%", "%}"), ("{#", "#}"), ("<?", "?>"), ("<%", "%>"), ("${", "}")];

pub(crate) struct List<'a> {
    /// What lies between top-level semicolons. After a final semicolon comes one empty item.
    items: Vec<Declaration<'a>>,
    /// The last item would swallow anything written after it.
    last_is_open: bool,
    trailing_space: &'a str,
}

#[derive(Default)]
pub(crate) struct Declaration<'a> {
    /// Whitespace and comments before the name.
    lead: &'a str,
    pub(super) text: &'a str,
    /// Lower case, unless it is a custom property.
    pub(crate) property: Option<String>,
    /// Without `!important`.
    pub(crate) value: &'a str,
    /// Where `value` begins in the source.
    pub(crate) value_start: usize,
    pub(crate) important: bool,
    malformed: bool,
    /// Holds a template tag that may pair with one elsewhere, such as `{% endif %}`, so it must stay.
    pub(super) has_logic: bool,
}

impl<'a> List<'a> {
    pub(crate) fn parse(whole: &'a str) -> Self {
        let source = whole.trim_ascii_end();
        let tags = template_tags(source);
        let mut masked = String::with_capacity(source.len() + 1);
        for tag in &tags {
            masked.push_str(&source[masked.len()..tag.start]);
            masked.extend(std::iter::repeat_n('x', tag.len()));
        }
        masked.push_str(&source[masked.len()..]);
        masked.push(';');

        let mut ends = Vec::new();
        let mut parser = Parser::new(&masked);
        while let Ok(token) = parser.next() {
            if *token == Token::Semicolon {
                ends.push(parser.position().byte_index() - 1);
            }
        }
        let last_is_open = ends.last() != Some(&source.len());
        ends.extend(last_is_open.then_some(source.len()));

        let mut start = 0;
        let items = ends.into_iter().map(|end| {
            let range = std::mem::replace(&mut start, end + 1)..end;
            let before = |offset: usize| tags.partition_point(|tag| tag.start < offset);
            let tags = &tags[before(range.start)..before(range.end)];
            let has_logic = tags.iter().any(|tag| is_logic(&source[tag.clone()]));
            Declaration { has_logic, ..Declaration::parse(&source[range.clone()], &masked[range]) }
        });
        List { items: items.collect(), last_is_open, trailing_space: &whole[source.len()..] }
    }

    pub(super) fn declarations(&self) -> impl DoubleEndedIterator<Item = &Declaration<'a>> {
        self.items.iter().filter(|item| !item.text.is_empty())
    }

    /// The declarations, if the list is fit to be merged into another.
    pub(crate) fn changes(&self) -> Result<Vec<&Declaration<'a>>, StyleError> {
        if let Some(open) = self.unclosed() {
            return Err(StyleError::Unclosed(excerpt(open)));
        }
        if let Some(bad) = self.declarations().find(|new| new.malformed) {
            return Err(StyleError::NotADeclaration(excerpt(bad.text)));
        }
        match self.declarations().count() {
            0 => Err(StyleError::Empty),
            1..=MAX_DECLARATIONS => Ok(self.declarations().collect()),
            _ => Err(StyleError::TooMany),
        }
    }

    fn unclosed(&self) -> Option<&'a str> {
        let last = self.items.last().filter(|_| self.last_is_open)?;
        Some(if last.text.is_empty() { last.lead } else { last.text })
    }

    /// The list without the declarations that `remove` picks, and with `added` at the end.
    pub(super) fn rewrite(
        &self,
        remove: impl Fn(&Declaration) -> bool,
        added: impl Iterator<Item = String>,
    ) -> String {
        let mut parts = Vec::new();
        let mut tail = None;
        let mut comments = String::new();
        for (index, item) in self.items.iter().enumerate() {
            if remove(item) {
                comments.push_str(item.lead.trim_ascii_end());
                continue;
            }
            let part = [&std::mem::take(&mut comments), item.lead, item.text].concat();
            if index + 1 == self.items.len() && (self.last_is_open || item.text.is_empty()) {
                tail = Some(part);
            } else {
                parts.push(part);
            }
        }
        let gap = self.gap();
        parts.extend(added.map(|text| [&std::mem::take(&mut comments), gap, &text].concat()));
        let had_content = self.items.len() > 1;
        parts.extend(tail.filter(|tail| had_content || !tail.is_empty()));
        parts.extend(Some(comments).filter(|comments| !comments.is_empty()));

        let joined = parts.join(";");
        match joined.trim_ascii_start() {
            "" => String::new(),
            body => [self.items.first().map_or("", Declaration::indent), body, self.trailing_space].concat(),
        }
    }

    /// The whitespace that this author puts before a declaration.
    fn gap(&self) -> &'a str {
        let mut declarations = self.declarations();
        match (declarations.next(), declarations.next_back()) {
            (_, Some(last)) => last.indent(),
            (Some(only), _) if only.indent().contains('\n') => only.indent(),
            (Some(only), _) if !only.text.contains(": ") => "",
            _ => " ",
        }
    }
}

impl<'a> Declaration<'a> {
    /// One declaration, in which nothing is taken for a template tag.
    pub(crate) fn plain(source: &'a str) -> Self {
        Self::parse(source, source)
    }

    /// `masked` is `source` with each template tag turned into a word of the same length.
    fn parse(source: &'a str, masked: &str) -> Self {
        let mut parser = Parser::new(masked);
        parser.skip_whitespace();
        let (lead, text) = source.split_at(parser.position().byte_index());
        let is_templated = |end: usize| source[..end] != masked[..end];
        let name = parser.expect_ident_cloned().ok().filter(|_| parser.expect_colon().is_ok());
        let value_start = parser.position().byte_index();
        let Some(name) = name.filter(|_| !is_templated(value_start)) else {
            return Self { lead, text, malformed: !is_templated(source.len()), ..Self::default() };
        };
        let is_custom = name.starts_with("--");

        let (mut bang, mut important_at, mut malformed) = (None, None, false);
        while let Ok(token) = parser.next().cloned() {
            let is_keyword = matches!(&token, Token::Ident(word) if word.eq_ignore_ascii_case("important"));
            important_at = bang.filter(|_| is_keyword);
            bang = (token == Token::Delim('!')).then(|| parser.position().byte_index() - 1);
            malformed |= token.is_parse_error() || token == Token::CurlyBracketBlock && !is_custom;
        }
        let value = source[value_start..important_at.unwrap_or(source.len())].trim_ascii_end();
        Self {
            lead,
            text,
            property: Some(if is_custom { name.to_string() } else { name.to_ascii_lowercase() }),
            value: value.trim_ascii_start(),
            value_start: value_start + value.len() - value.trim_ascii_start().len(),
            important: important_at.is_some(),
            malformed,
            has_logic: false,
        }
    }

    /// Without the space before its semicolon, unless a backslash makes that part of the value.
    pub(super) fn trimmed(&self) -> &'a str {
        Some(self.text.trim_ascii_end()).filter(|text| !text.ends_with('\\')).unwrap_or(self.text)
    }

    fn indent(&self) -> &'a str {
        &self.lead[..self.lead.len() - self.lead.trim_ascii_start().len()]
    }

    pub(super) fn is_removal(&self) -> bool {
        self.property.is_some() && self.value.is_empty()
    }

    /// There is no telling which properties it sets.
    pub(super) fn is_opaque(&self) -> bool {
        self.has_logic || self.property.is_none()
    }

    pub(crate) fn same_property(&self, other: &Declaration) -> bool {
        self.property.is_some() && self.property == other.property
    }

    pub(crate) fn competes_with(&self, other: &Declaration) -> bool {
        matches!((&self.property, &other.property), (Some(a), Some(b)) if properties::compete(a, b))
    }
}

fn template_tags(source: &str) -> Vec<Range<usize>> {
    let mut kinds = TEMPLATE_TAGS.to_vec();
    let mut tags: Vec<Range<usize>> = Vec::new();
    for (start, _) in source.match_indices(['{', '<', '$']) {
        let outside = tags.last().is_none_or(|tag| tag.end <= start);
        let kind = kinds.iter().position(|(open, _)| outside && source[start..].starts_with(open));
        let Some(kind) = kind else { continue };
        let (open, close) = kinds[kind];
        let inside = start + open.len();
        match source[inside..].find(close) {
            Some(length) => {
                let end = inside + length + close.len();
                let triple = source[start..].starts_with("{{{") && source[end..].starts_with('}');
                tags.push(start..end + usize::from(triple));
            }
            // No later opener of this kind has a closer either.
            None => drop(kinds.remove(kind)),
        }
    }
    tags
}

/// Whether a template tag may be control flow, as opposed to printing one value.
fn is_logic(tag: &str) -> bool {
    let Some(inside) = tag.strip_prefix("{{") else {
        return !["${", "<%=", "<?=", "<?php echo "].iter().any(|prints| tag.starts_with(prints));
    };
    let inside = inside.trim_start_matches(['-', '~', ' ']);
    let word = inside.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    inside.starts_with(['#', '/', '^']) || ["if", "else", "end", "range", "with"].contains(&word)
}
