//! One version of a stylesheet, and its rules.

use std::iter::successors;
use std::ops::Range;

use memchr::memmem;

use crate::parse::{Body, Item, Kind, Limits, ParseError, Parsed, parse, resume};
use crate::style;
use crate::tokens::{essence, trimmed};

/// Immutable, parsed CSS. Its text stays exactly as it was given.
#[derive(Debug, Clone)]
pub struct Sheet {
    text: String,
    pub(crate) limits: Limits,
    pub(crate) parsed: Parsed,
}

/// A style rule, a keyframe or an at-rule. Whether a browser knows its selector or name is not asked.
#[derive(Debug, Clone, Copy)]
pub struct Rule<'a> {
    pub(crate) sheet: &'a Sheet,
    pub(crate) index: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declaration<'a> {
    /// Unescaped, and in lower case unless it is a custom property.
    pub property: String,
    /// As written, without `!important`.
    pub value: &'a str,
    pub important: bool,
}

impl Sheet {
    pub fn parse(text: String, limits: Limits) -> Result<Self, ParseError> {
        let parsed = parse(&text, Body::Rules, limits)?;
        Ok(Self { text, limits, parsed })
    }

    /// What [`Self::parse`] gives for another version of this sheet. Only the rules that differ are read.
    pub fn reparse(&self, text: String) -> Result<Self, ParseError> {
        let parsed = resume(&self.text, &self.parsed, &text, self.limits)?;
        // With this, every test that patches also checks the short cut.
        debug_assert!(
            parse(&text, Body::Rules, self.limits).is_ok_and(|whole| whole == parsed),
            "a resumed parse differs from the full one"
        );
        Ok(Self { text, limits: self.limits, parsed })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn heap_size(&self) -> usize {
        self.text.capacity() + size_of_val(self.items()) + size_of_val(&self.parsed.faults[..])
    }

    /// Every rule, nested ones included, in source order.
    pub fn rules(&self) -> impl Iterator<Item = Rule<'_>> {
        (0..self.items().len()).filter_map(|index| self.rule(index))
    }

    /// The innermost rule that holds an offset.
    pub fn rule_around(&self, offset: usize) -> Option<Rule<'_>> {
        let mut rules = self.lineage(self.last_from(offset)).filter_map(|index| self.rule(index));
        rules.find(|rule| rule.span().contains(&offset))
    }

    pub fn rule_starting_at(&self, offset: usize) -> Option<Rule<'_>> {
        self.rule_around(offset).filter(|rule| rule.span().start == offset)
    }

    /// The URL in the last `sourceMappingURL` comment that stands between outermost rules.
    pub fn source_map_url(&self) -> Option<&str> {
        const DIRECTIVE: &str = " sourceMappingURL=";
        memmem::rfind_iter(self.text.as_bytes(), DIRECTIVE).find_map(|at| {
            let is_comment = self.text[..at].ends_with("/*#") || self.text[..at].ends_with("/*@");
            (is_comment && self.rule_around(at).is_none()).then_some(())?;
            let rest = &self.text[at + DIRECTIVE.len()..];
            Some(rest.split_once("*/").map_or(rest, |(url, _)| url).split_ascii_whitespace().next())
        })?
    }

    pub(crate) fn items(&self) -> &[Item] {
        &self.parsed.items
    }

    fn rule(&self, index: usize) -> Option<Rule<'_>> {
        self.items()[index].is_rule().then_some(Rule { sheet: self, index })
    }

    /// The last item that starts at or before an offset.
    pub(crate) fn last_from(&self, offset: usize) -> Option<usize> {
        self.items().partition_point(|item| item.start as usize <= offset).checked_sub(1)
    }

    /// An item and the rules around it, innermost first.
    pub(crate) fn lineage(&self, index: Option<usize>) -> impl Iterator<Item = usize> {
        successors(index, |&index| Some(index - self.items()[index].up as usize).filter(|&up| up != index))
    }

    /// The items of a range that no other in it holds.
    pub(crate) fn siblings(&self, range: Range<usize>) -> impl Iterator<Item = (usize, &Item)> {
        let with_item = move |index: usize| (index < range.end).then(|| (index, &self.items()[index]));
        successors(with_item(range.start), move |(index, item)| with_item(index + item.size as usize))
    }

    /// The statements that the sheet begins with. An `@import` or `@namespace` works nowhere else.
    pub(crate) fn preamble(&self) -> impl Iterator<Item = &Item> {
        let mut latest = Kind::Preamble;
        let statements = self.items().iter().take_while(|item| item.inside == 0 && item.is_rule());
        // A statement that browsers do not know, such as `@tailwind base;`, is skipped.
        statements.filter(|item| item.kind != Kind::OtherAtRule).take_while(move |item| {
            let earlier = std::mem::replace(&mut latest, item.kind);
            item.kind == earlier || earlier == Kind::Preamble || item.kind == Kind::Namespace
        })
    }
}

impl<'a> Rule<'a> {
    pub(crate) fn item(&self) -> &'a Item {
        &self.sheet.items()[self.index]
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &'a Item> + use<'a> {
        self.sheet.siblings(self.index + 1..self.index + self.item().size as usize).map(|(_, item)| item)
    }

    pub fn span(&self) -> Range<usize> {
        self.item().span()
    }

    pub fn source(&self) -> &'a str {
        &self.sheet.text[self.span()]
    }

    /// The selector, or an at-rule's name and conditions, as written.
    pub fn prelude(&self) -> &'a str {
        &self.sheet.text[trimmed(&self.sheet.text, self.item().words())]
    }

    /// How many rules are around it.
    pub fn depth(&self) -> usize {
        self.item().depth as usize
    }

    /// The preludes of the at-rules around it, outermost first.
    pub fn conditions(&self) -> Vec<&'a str> {
        let around = self.sheet.lineage(Some(self.index)).skip(1).map(|index| Self { index, ..*self });
        let at_rules = around.filter(|rule| rule.item().kind != Kind::Qualified);
        let mut preludes: Vec<_> = at_rules.map(|rule| rule.prelude()).collect();
        preludes.reverse();
        preludes
    }

    /// Its own declarations, in source order, whether or not a browser knows them.
    pub fn declarations(&self) -> impl Iterator<Item = Declaration<'a>> + use<'a> {
        let text = self.sheet.text();
        self.children().filter(|item| item.kind == Kind::Declaration).filter_map(move |item| {
            let style::Declaration { property, value, important, .. } =
                style::Declaration::plain(&text[item.words()]);
            Some(Declaration { property: property?, value, important })
        })
    }

    /// Whether `css` is this rule, layout and comments aside.
    pub fn reads_as(&self, css: &str) -> bool {
        css.trim_ascii() == self.source() || essence(css) == essence(self.source())
    }
}
