//! Finds CSS rules by the positions that Chromium gives for them.

use std::ops::Range;

use agentic_html_css::{self as css, Rule, Sheet};

use crate::{Document, Limits, NodeId, NodeKind, Tree};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RuleInfo {
    /// The byte of the file at which the rule starts, as [`crate::Patch::rule`] takes it.
    pub offset: usize,
    /// In the file, from 1.
    pub line: usize,
    /// As written. For an at-rule, its name and conditions.
    pub selector: String,
    /// The at-rules around it, outermost first.
    pub conditions: Vec<String>,
}

impl RuleInfo {
    pub(crate) fn new(rule: Rule, offset: usize, line: usize) -> Self {
        let conditions = rule.conditions().into_iter().map(str::to_owned).collect();
        Self { offset, line, selector: rule.prelude().to_owned(), conditions }
    }
}

/// See [`Document::rule_at`].
pub(crate) fn rule_at(page: &Document, style: NodeId, line: usize, column: usize) -> Option<RuleInfo> {
    let tree = page.tree();
    let span = css_span(tree, tree.node_at(style.index())?)?;
    let sheet = Sheet::parse(page.text()[span.clone()].to_owned(), css_limits(page.limits())).ok()?;
    // The parser turns a lone CR into a line end. This does so too, and keeps every offset.
    let as_read = sheet.text().replace("\r\n", " \n").replace('\r', "\n");
    let rule = sheet.rule_around(offset_at(&as_read, line, column)?)?;
    let start = span.start + rule.span().start;
    Some(RuleInfo::new(rule, page.byte_offset(start), tree.line_of(start)))
}

/// The source of a `<style>`'s text, if that is the CSS itself. In SVG it may have references, comments or CDATA.
pub(crate) fn css_span(tree: &Tree, style: NodeId) -> Option<Range<usize>> {
    let span = (tree.name(style) == "style").then(|| tree.inner_span(style))?;
    let is_literal = || {
        let mut children = tree.stored_children(style);
        let text = children.next().filter(|&id| tree.kind(id) == NodeKind::Text && children.next().is_none());
        text.is_some_and(|text| tree.value(text) == tree.source()[span.clone()].replace("\r\n", "\n"))
    };
    (tree.html_name(style) == "style" || is_literal()).then_some(span)
}

pub(crate) fn css_limits(limits: Limits) -> css::Limits {
    css::Limits { max_depth: limits.max_depth, max_items: limits.max_nodes }
}

/// The offset of a line from 0 and a UTF-16 column, if the line is that long.
pub(crate) fn offset_at(text: &str, line: usize, column: usize) -> Option<usize> {
    let mut line_ends = memchr::memchr_iter(b'\n', text.as_bytes());
    let start = line.checked_sub(1).map_or(Some(0), |skipped| Some(line_ends.nth(skipped)? + 1))?;
    let end = line_ends.next().map_or(text.len(), |at| at + 1);
    let mut units = 0;
    let passes_it = |&(_, c): &(usize, char)| {
        units += c.len_utf16();
        units > column
    };
    text[start..end].char_indices().find(passes_it).map(|(at, _)| start + at)
}
