//! An element's text, letter by letter, and where the source spells each.

use std::ops::Range;

use crate::text::holds_code;
use crate::{NodeId, NodeKind, Tree};

/// One character of the collapsed text.
pub(super) struct Letter {
    pub(super) shown: char,
    pub(super) first: Part,
    /// The rest of a run of whitespace.
    pub(super) more: Vec<Part>,
    /// How many elements lie between it and the one that holds the whole text.
    pub(super) depth: usize,
    /// It is a space that stands for a `<br>`.
    pub(super) is_break: bool,
    /// The child that it moves with. No word goes on past the edge of one.
    pub(super) moves_with: Option<NodeId>,
}

/// A character of a text node, or a `<br>`.
pub(super) struct Part {
    pub(super) node: NodeId,
    /// The element around it.
    pub(super) holder: NodeId,
    /// `None` in text whose spelling could not be followed.
    pub(super) source: Option<Range<usize>>,
}

impl Letter {
    pub(super) fn is_space(&self) -> bool {
        self.shown == ' '
    }

    pub(super) fn last(&self) -> &Part {
        self.more.last().unwrap_or(&self.first)
    }
}

pub(super) fn letters_of(tree: &Tree, element: NodeId) -> Vec<Letter> {
    letters_in(tree, element, tree.children(element))
}

/// The letters that `element` would have with these children. A space at either end is kept.
pub(super) fn letters_in(
    tree: &Tree,
    element: NodeId,
    children: impl Iterator<Item = NodeId>,
) -> Vec<Letter> {
    let mut letters: Vec<Letter> = Vec::new();
    for node in children.flat_map(|child| tree.subtree(child)) {
        let holder = tree.parent_element(node).unwrap_or(element);
        let (depth, is_break) = (tree.depth(holder) - tree.depth(element), tree.html_name(node) == "br");
        let mut push = |shown: char, source| {
            let (shown, part) =
                (if shown.is_whitespace() { ' ' } else { shown }, Part { node, holder, source });
            match letters.last_mut().filter(|last| last.is_space() && shown == ' ') {
                Some(space) => {
                    space.more.push(part);
                    space.is_break |= is_break;
                }
                None => letters.push(Letter {
                    shown,
                    first: part,
                    more: Vec::new(),
                    depth,
                    is_break,
                    moves_with: None,
                }),
            }
        };
        if is_break {
            push(' ', Some(tree.span(node)));
        } else if tree.kind(node) == NodeKind::Text && !holds_code(tree, holder) {
            let mut spellings = spellings(tree, node).into_iter().flatten();
            tree.value(node).chars().for_each(|shown| push(shown, spellings.next()));
        }
    }
    letters
}

pub(super) fn spell(letters: &[Letter]) -> Vec<char> {
    letters.iter().map(|letter| letter.shown).collect()
}

/// The source of each character of a text node.
fn spellings(tree: &Tree, node: NodeId) -> Option<Vec<Range<usize>>> {
    let (span, value) = (tree.span(node), tree.value(node));
    let (mut at, mut spellings) = (span.start, Vec::new());
    for (offset, shown) in value.char_indices() {
        let rest = tree.source().get(at..span.end)?;
        let reference =
            leading_reference(rest).filter(|&it| it == "&amp;" || !value[offset..].starts_with(it));
        let length = match reference {
            Some(reference) => reference.len(),
            None if shown == '\n' && rest.starts_with("\r\n") => 2,
            None if shown == '\n' && rest.starts_with('\r') => 1,
            None => rest.starts_with(shown).then(|| shown.len_utf8())?,
        };
        spellings.push(at..at + length);
        at += length;
    }
    (at == span.end).then_some(spellings)
}

/// What looks like a character reference at the start of `source`.
fn leading_reference(source: &str) -> Option<&str> {
    let rest = source.strip_prefix('&')?.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#');
    Some(&source[..source.len() - rest.strip_prefix(';').unwrap_or(rest).len()])
}
