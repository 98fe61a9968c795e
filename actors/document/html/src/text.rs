//! An element's text as a reader takes it in.

use std::ops::Range;

use crate::{NodeId, NodeKind, Tree};

/// The text in an element, whitespace collapsed. Blocks and line breaks are set apart by a space, and code
/// inside the element (scripts, styles) is left out.
pub(crate) struct Text {
    pub(crate) shown: String,
    root: NodeId,
    /// Where each node of the subtree starts in `shown`, and then where the last one ends.
    starts: Vec<u32>,
}

impl Text {
    pub(crate) fn of(tree: &Tree, root: NodeId) -> Self {
        let mut shown = String::new();
        let mut starts = Vec::new();
        let mut block_ends = Vec::new();
        let mut hidden_until = 0;
        for id in tree.stored_subtree(root) {
            while block_ends.pop_if(|end| *end <= id.index()).is_some() {
                push_space(&mut shown);
            }
            starts.push(shown.len() as u32);
            match tree.kind(id) {
                _ if id.index() < hidden_until => {}
                NodeKind::Text => push_collapsed(&mut shown, tree.value(id)),
                _ if tree.is_template(id) || id != root && holds_code(tree, id) => {
                    hidden_until = tree.subtree_end(id);
                }
                _ if sets_text_apart(tree.name(id)) => {
                    push_space(&mut shown);
                    block_ends.push(tree.subtree_end(id));
                }
                _ => {}
            }
        }
        shown.truncate(shown.trim_ascii_end().len());
        starts.push(shown.len() as u32);
        Self { shown, root, starts }
    }

    /// Where a node of the subtree lies in `shown`.
    pub(crate) fn range(&self, tree: &Tree, node: NodeId) -> Range<usize> {
        let at = |index: usize| (self.starts[index - self.root.index()] as usize).min(self.shown.len());
        trimmed(&self.shown, at(node.index())..at(tree.subtree_end(node)))
    }

    /// The text nodes that are shown, each with its part of `shown`.
    pub(crate) fn parts<'a>(&'a self, tree: &'a Tree) -> impl Iterator<Item = (NodeId, Range<usize>)> {
        let nodes = tree.subtree(self.root).filter(|&id| tree.kind(id) == NodeKind::Text);
        nodes.map(|id| (id, self.range(tree, id))).filter(|(_, part)| !part.is_empty())
    }
}

/// Elements whose text is not for the reader.
pub(crate) fn holds_code(tree: &Tree, id: NodeId) -> bool {
    matches!(tree.name(id), "script" | "style")
        || matches!(tree.html_name(id), "noscript" | "iframe" | "noembed" | "noframes")
}

#[rustfmt::skip]
pub(crate) fn sets_text_apart(name: &str) -> bool {
    matches!(
        name,
        "address" | "article" | "aside" | "blockquote" | "body" | "br" | "button" | "caption" | "center" | "dd"
            | "details" | "dialog" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer"
            | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hr" | "legend" | "li" | "main"
            | "menu" | "nav" | "ol" | "option" | "p" | "pre" | "section" | "summary" | "table" | "td" | "text"
            | "textarea" | "th" | "title" | "tr" | "ul"
    )
}

/// The DOM's `textContent`, whitespace collapsed.
pub(crate) fn text_content(tree: &Tree, element: NodeId) -> String {
    let texts = tree.subtree(element).filter(|&id| tree.kind(id) == NodeKind::Text);
    collapse_all(texts.map(|id| tree.value(id)))
}

/// Each run of whitespace, no-break spaces included, becomes one space, and none is left at the ends.
pub(crate) fn collapse(text: &str) -> String {
    collapse_all(std::iter::once(text))
}

fn collapse_all<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let mut collapsed = String::new();
    texts.for_each(|text| push_collapsed(&mut collapsed, text));
    collapsed.truncate(collapsed.trim_ascii_end().len());
    collapsed
}

fn push_collapsed(out: &mut String, text: &str) {
    for (index, word) in text.split(char::is_whitespace).enumerate() {
        if index > 0 {
            push_space(out);
        }
        out.push_str(word);
    }
}

fn push_space(out: &mut String) {
    if !out.is_empty() && !out.ends_with(' ') {
        out.push(' ');
    }
}

/// The text without any whitespace. Places in text are counted this way, since browsers and sources
/// disagree about the whitespace between elements.
pub(crate) fn squeeze(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The part of `shown` that a range of its [`squeeze`]d form stands for.
pub(crate) fn unsqueeze(shown: &str, range: &Range<usize>) -> Range<usize> {
    let at = |index: usize| shown.bytes().enumerate().filter(|(_, byte)| *byte != b' ').nth(index);
    let start = at(range.start).map_or(shown.len(), |(offset, _)| offset);
    let last = range.end.checked_sub(1).filter(|_| !range.is_empty()).and_then(at);
    start..last.map_or(start, |(offset, _)| offset + 1)
}

/// The characters other than whitespace, with their offsets.
pub(crate) fn letters(text: &str) -> impl DoubleEndedIterator<Item = (usize, char)> {
    text.char_indices().filter(|(_, c)| !c.is_whitespace())
}

/// A range of collapsed text, less the space at either end.
pub(crate) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_ascii_start().len();
    start..start + text[range].trim_ascii().len()
}

pub(crate) fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

pub(crate) fn last_chars(text: &str, count: usize) -> &str {
    text.char_indices().rev().take(count).last().map_or("", |(start, _)| &text[start..])
}

/// At most `count` characters, and `…` if there were more.
pub(crate) fn abridge(text: &str, count: usize) -> String {
    let kept = first_chars(text, count);
    if kept.len() == text.len() { text.to_owned() } else { format!("{}…", kept.trim_end()) }
}
