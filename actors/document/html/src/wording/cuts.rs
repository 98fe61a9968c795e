//! What a rewording does to the source: its words, the links that change places, and those that lose their words.

use std::collections::HashSet;
use std::iter::{once, successors};
use std::ops::Range;

use super::align::{Change, Place, once_in_both, tokens};
use super::letters::{Letter, Part, letters_in, letters_of, spell};
use crate::{NodeId, NodeKind, Tree};

/// Source to remove, and what takes its place.
pub(super) type Cut = (Range<usize>, String);

/// The innermost element that holds every word.
pub(super) fn holder_of_all(tree: &Tree, letters: &[Letter]) -> Option<NodeId> {
    let mut holders = letters.iter().filter(|letter| !letter.is_space()).map(|letter| letter.first.holder);
    let first = holders.next()?;
    around_both(tree, first, holders.next_back().unwrap_or(first))
}

fn around_both(tree: &Tree, a: NodeId, b: NodeId) -> Option<NodeId> {
    upwards(tree, a).find(|&outer| tree.contains(outer, b))
}

fn upwards(tree: &Tree, from: NodeId) -> impl Iterator<Item = NodeId> {
    successors(Some(from), move |&id| tree.parent_element(id))
}

/// It only says something about its words, so it moves and goes with them.
#[rustfmt::skip]
fn is_inline_markup(tree: &Tree, id: NodeId) -> bool {
    matches!(
        tree.html_name(id),
        "a" | "abbr" | "b" | "cite" | "code" | "del" | "em" | "font" | "i" | "ins" | "kbd" | "mark" | "q" | "s"
            | "small" | "span" | "strong" | "sub" | "sup" | "u"
    )
}

/// An element whose text is being reworded.
pub(super) struct Passage<'a> {
    tree: &'a Tree,
    root: NodeId,
    /// The children whose words come in another order now. Each place, with the child that takes it.
    moves: Vec<(NodeId, NodeId)>,
}

impl<'a> Passage<'a> {
    pub(super) fn new(tree: &'a Tree, root: NodeId, new: &[char]) -> Self {
        let words = |element| tokens(&spell(&letters_of(tree, element)));
        let (old, new) = (words(root), tokens(new));
        let found = |child| Some((once_in_both(&words(child), &old, &new)?.1, child));
        let places: Vec<_> =
            tree.children(root).filter(|&id| is_inline_markup(tree, id)).filter_map(found).collect();
        let mut order = places.clone();
        order.sort_by_key(|&(at, _)| at);
        let moves = places.into_iter().zip(order).map(|((_, place), (_, child))| (place, child));
        Self { tree, root, moves: moves.filter(|(place, child)| place != child).collect() }
    }

    /// In their new order.
    pub(super) fn letters(&self) -> Vec<Letter> {
        let taker =
            move |id| self.moves.iter().find(|&&(place, _)| place == id).map_or(id, |&(_, child)| child);
        let mut letters = letters_in(self.tree, self.root, self.tree.children(self.root).map(taker));
        for letter in &mut letters {
            let mut moved = self.moves.iter().map(|&(_, child)| child);
            letter.moves_with = moved.find(|&child| self.tree.contains(child, letter.first.node));
        }
        letters
    }

    /// In order. `None` if a change touches a line break, or source that cannot be followed.
    pub(super) fn cuts(&self, letters: &[Letter], changes: &[Change]) -> Option<Vec<Cut>> {
        let (mut cuts, mut replaced, mut filled) = (Vec::new(), HashSet::new(), Vec::new());
        for &Change { place, index, ref text } in changes {
            let (holder, range) = self.locate(letters, place, index)?;
            cuts.push((range, text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")));
            filled.extend((!text.trim().is_empty()).then_some(holder));
            if place == Place::Over {
                replaced.insert(index);
                for part in &letters[index].more {
                    cuts.push((part.source.clone()?, String::new()));
                }
            }
        }
        let worded = letters.iter().enumerate().filter(|(_, letter)| !letter.is_space());
        let kept = worded.clone().filter(|(index, _)| !replaced.contains(index));
        filled.extend(kept.map(|(_, letter)| letter.first.holder));
        for element in self.emptied(worded.map(|(_, letter)| letter.first.holder).collect(), filled) {
            let tags = [self.tree.start_tag(element)?, self.tree.end_tag(element)?];
            cuts.extend(tags.map(|tag| (tag, String::new())));
        }
        self.with_moves(cuts)
    }

    /// The element that a change falls in, and the source that it replaces.
    fn locate(&self, letters: &[Letter], place: Place, index: usize) -> Option<(NodeId, Range<usize>)> {
        let (tree, point) = (self.tree, |at: usize| at..at);
        let start = |part: &Part| Some((part.holder, point(part.source.as_ref()?.start)));
        let end = |part: &Part| Some((part.holder, point(part.source.as_ref()?.end)));
        match place {
            Place::Over => {
                let Letter { first, .. } = letters.get(index).filter(|letter| !letter.is_break)?;
                return Some((first.holder, first.source.clone()?));
            }
            Place::Before => return start(&letters.get(index)?.first),
            Place::After => return end(&letters.get(index)?.first),
            Place::Between => {}
        }
        let (before, after) =
            (letters[..index].last().map(Letter::last), letters.get(index).map(|it| &it.first));
        let holder =
            before.zip(after).map_or(Some(self.root), |(a, b)| around_both(tree, a.holder, b.holder))?;
        let child_around = |part: &Part| {
            let child = upwards(tree, part.holder).find(|&id| tree.parent_element(id) == Some(holder))?;
            Some(self.moves.iter().find(|&&(_, moved)| moved == child).map_or(child, |&(place, _)| place))
        };
        match (before, after) {
            (Some(part), _) if part.holder == holder => end(part),
            (_, Some(part)) if part.holder == holder => start(part),
            (Some(part), _) => Some((holder, point(tree.end_tag(child_around(part)?)?.end))),
            (None, part) => Some((holder, point(tree.start_tag(child_around(part?)?)?.start))),
        }
    }

    /// The markup that is left around nothing. An element with an id stays, since something may refer to it.
    fn emptied(&self, had_words: Vec<NodeId>, have_words: Vec<NodeId>) -> Vec<NodeId> {
        let tree = self.tree;
        let [had, have] = [had_words, have_words].map(|mut holders| {
            holders.dedup();
            holders.into_iter().flat_map(|id| upwards(tree, id)).collect::<HashSet<_>>()
        });
        let is_spent = |id: NodeId| {
            is_inline_markup(tree, id)
                && had.contains(&id)
                && !have.contains(&id)
                && tree.attribute(id, "id").is_none()
        };
        let is_bare =
            |id| tree.subtree(id).all(|inner| tree.kind(inner) == NodeKind::Text || is_spent(inner));
        tree.subtree(self.root).skip(1).filter(|&id| is_spent(id) && is_bare(id)).collect()
    }

    /// The cuts inside a child that moves go with it.
    fn with_moves(&self, mut cuts: Vec<Cut>) -> Option<Vec<Cut>> {
        let (tree, by_place) = (self.tree, |(range, _): &Cut| (range.start, range.end));
        let whole = |id| Some(tree.start_tag(id)?.start..tree.end_tag(id)?.end);
        cuts.sort_by_key(by_place);
        let mut moved = Vec::new();
        for &(place, child) in &self.moves {
            let span = whole(child)?;
            let is_inside = |(range, _): &mut Cut| span.start < range.end && range.start < span.end;
            let inside: Vec<_> = cuts.extract_if(.., is_inside).collect();
            moved.push((whole(place)?, spliced(tree.source(), span, &inside)?));
        }
        cuts.extend(moved);
        cuts.sort_by_key(by_place);
        Some(cuts)
    }
}

/// Part of the source, with these cuts made. `None` if they overlap, as misnested tags can make them.
pub(super) fn spliced(source: &str, part: Range<usize>, cuts: &[Cut]) -> Option<String> {
    let (mut text, mut copied, last) = (String::new(), part.start, (part.end..part.end, String::new()));
    for (range, words) in cuts.iter().chain(once(&last)) {
        text.extend([source.get(copied..range.start)?, words]);
        copied = range.end;
    }
    Some(text)
}
