//! What a patch comes to, in the source and in the tree.

mod fragment;

use std::cmp::Reverse;
use std::ops::Range;

pub(crate) use self::fragment::Fragment;
use crate::{NodeId, Tree};

/// A run of one element's children gives way to something else, or one attribute changes.
/// A move is two changes; every other action is one for each place.
#[derive(Debug)]
pub(crate) struct TreeEdit {
    pub patch: usize,
    /// The element that the change is addressed to.
    pub anchor: NodeId,
    pub parent: NodeId,
    /// The nodes that go, by index. An empty range is a place between nodes.
    pub nodes: Range<usize>,
    /// The source of those nodes.
    pub source: Range<usize>,
    pub effect: Effect,
    pub slot: Slot,
    pub cuts: Vec<Cut>,
}

#[derive(Debug)]
pub(crate) enum Effect {
    Delete,
    /// The first half of a move.
    Lift,
    /// The second half: this element arrives.
    Carry(Cargo),
    Write(Box<Fragment>),
    /// The cuts fall inside `source`. It is parsed, and becomes `Write`, once the whole batch is known.
    Reword,
    /// `None` removes the attribute.
    Attribute {
        name: String,
        value: Option<String>,
    },
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cargo {
    pub element: NodeId,
    /// How many of the changes after this one are made inside the element, and so move with it.
    pub riders: usize,
}

/// Orders the changes that meet between the same two nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slot {
    Prepend,
    After,
    Before,
    Whole,
    /// Part of the nodes' source.
    Within,
    Append,
}

/// A range of the old text, and what takes its place.
#[derive(Debug, Clone)]
pub(crate) struct Cut {
    /// None for a tag that several patches need, which undoing one of them must leave.
    pub patch: Option<usize>,
    pub range: Range<usize>,
    pub filling: Filling,
}

#[derive(Debug, Clone)]
pub(crate) enum Filling {
    Text(String),
    /// Markup that stands for the element that was there.
    Replacement(String),
    /// The bytes behind this range of the old text.
    Carried(Range<usize>),
}

impl Cut {
    pub(crate) fn new(patch: usize, range: Range<usize>, text: impl Into<String>) -> Self {
        Self { patch: Some(patch), range, filling: Filling::Text(text.into()) }
    }

    pub(crate) fn text<'a>(&'a self, source: &'a str) -> &'a str {
        match &self.filling {
            Filling::Text(text) | Filling::Replacement(text) => text,
            Filling::Carried(range) => &source[range.clone()],
        }
    }

    pub(crate) fn alters(&self, source: &str) -> bool {
        self.text(source) != &source[self.range.clone()]
    }
}

impl TreeEdit {
    pub(crate) fn riders(&self) -> usize {
        if let Effect::Carry(cargo) = self.effect { cargo.riders } else { 0 }
    }

    /// Sorts changes into document order.
    pub(crate) fn order(&self, tree: &Tree) -> impl Ord + use<> {
        (self.nodes.start, Reverse(tree.depth(self.parent)), self.slot, self.patch)
    }

    /// Whether one of the two rewrites or removes what the other touches.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let cuts_cross = || self.cuts.iter().any(|a| other.cuts.iter().any(|b| crosses(&a.range, &b.range)));
        match (&self.effect, &other.effect) {
            (Effect::Reword, Effect::Reword) => cuts_cross(),
            (Effect::Attribute { name, .. }, Effect::Attribute { name: other_name, .. }) => {
                self.anchor == other.anchor && name == other_name
            }
            _ if self.rides_in(other) || other.rides_in(self) => false,
            _ => self.takes_from(other) || other.takes_from(self) || cuts_cross(),
        }
    }

    /// Whether `lift` takes an element away to move it, and this changes something inside that element.
    pub(crate) fn rides_in(&self, lift: &Self) -> bool {
        matches!(lift.effect, Effect::Lift)
            && !matches!(self.effect, Effect::Lift | Effect::Carry(_))
            && lift.nodes.contains(&self.holder().index())
    }

    /// The innermost element that the change alters and keeps.
    pub(crate) fn holder(&self) -> NodeId {
        if matches!(self.effect, Effect::Attribute { .. }) { self.anchor } else { self.parent }
    }

    /// Each range of the old text that it rewrites, with the patch and the new text.
    pub(crate) fn rewrites<'a>(
        &'a self,
        source: &'a str,
    ) -> impl Iterator<Item = (usize, &'a Range<usize>, &'a str)> {
        self.cuts.iter().map(|cut| (cut.patch.unwrap_or(self.patch), &cut.range, cut.text(source)))
    }

    fn takes_from(&self, other: &Self) -> bool {
        // The place beside an element outlasts it. Whether that place follows a move is anyone's guess.
        let is_beside = self.anchor == other.anchor
            && matches!(other.slot, Slot::Before | Slot::After)
            && !matches!(self.effect, Effect::Lift);
        let fills_the_same = [self.slot, other.slot] == [Slot::Whole; 2]
            && (self.parent, &self.nodes) == (other.parent, &other.nodes);
        (self.nodes.contains(&other.anchor.index()) && !is_beside)
            || (!other.nodes.is_empty() && self.nodes.contains(&other.nodes.start))
            || fills_the_same
    }
}

/// Whether two ranges share something, or an empty one lies strictly inside the other.
pub(crate) fn crosses(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
