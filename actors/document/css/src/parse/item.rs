//! What a parse finds.

use std::ops::Range;

/// A rule, a declaration, or text that a browser skips in place of one. Items lie in source order, so that
/// what a rule holds follows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Item {
    pub start: u32,
    /// Past its `;` or `}`, if it has one.
    pub end: u32,
    /// Just past its `{`, or 0 without a block.
    pub inside: u32,
    /// How many items back its parent is, or 0 at the top.
    pub up: u32,
    /// How many items it spans, itself included.
    pub size: u32,
    pub depth: u32,
    pub kind: Kind,
    /// What its block holds.
    pub body: Body,
    /// Whether it has its own `;` or `}`.
    pub is_closed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Declaration,
    /// A style rule or a keyframe.
    Qualified,
    Import,
    Namespace,
    /// `@charset`, and `@layer` without a block: they may stand before an `@import`.
    Preamble,
    OtherAtRule,
    Junk,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Body {
    /// Here a `;` ends nothing but an at-rule.
    Rules,
    /// Declarations, and rules nested among them.
    Declarations,
}

/// Something left open, or closed without having been opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fault {
    pub offset: u32,
    pub flaw: Flaw,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Flaw {
    Comment,
    String,
    Url,
    Escape,
    Block,
    StrayCloser,
    /// A rule with neither a block nor a `;`.
    Rule,
}

impl Item {
    pub(crate) fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Up to and with its `{`, or all of it.
    pub(crate) fn head(&self) -> Range<usize> {
        self.start as usize..(if self.inside > 0 { self.inside } else { self.end }) as usize
    }

    /// Its head, without the `{` or `;`.
    pub(crate) fn words(&self) -> Range<usize> {
        self.start as usize..self.head().end - usize::from(self.inside > 0 || self.is_closed)
    }

    /// What lies between its braces.
    pub(crate) fn block(&self) -> Option<Range<usize>> {
        (self.inside > 0).then(|| self.inside as usize..self.end as usize - usize::from(self.is_closed))
    }

    pub(crate) fn is_rule(&self) -> bool {
        !matches!(self.kind, Kind::Declaration | Kind::Junk)
    }
}
