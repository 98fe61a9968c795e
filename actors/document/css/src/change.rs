//! What an edit comes to in the text.

use std::ops::Range;

use crate::parse::{Body, Kind, parse};
use crate::{Rule, Sheet};

/// A range of the old text, and what takes its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cut {
    pub range: Range<usize>,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Change {
    /// In source order.
    pub(crate) cuts: Vec<Cut>,
    pub(crate) scope: Scope,
    pub(crate) slot: Slot,
}

/// A run of whole items around a change's cuts, which must mean the same alone as it does in place.
#[derive(Debug, Clone)]
pub(crate) struct Scope {
    pub range: Range<usize>,
    pub depth: u32,
    pub body: Body,
}

/// Orders the insertions that meet at one offset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slot {
    Within,
    After,
    Prepend,
    Before,
    Append,
}

impl Change {
    pub fn cuts(&self) -> &[Cut] {
        &self.cuts
    }
}

impl Sheet {
    pub fn append(&self, css: &str) -> Change {
        let end = self.text().len();
        self.write(None, end..end, css, Slot::Append)
    }

    /// Writes after the statements that must come first.
    pub fn prepend(&self, css: &str) -> Change {
        let imports = parse(css, Body::Rules, self.limits)
            .is_ok_and(|new| new.items.first().is_some_and(|first| first.kind == Kind::Import));
        let last = self.preamble().take_while(|item| !imports || item.kind != Kind::Namespace).last();
        let at = last.map_or(0, |item| item.span().end);
        self.write(None, at..at, css, Slot::Prepend)
    }

    /// Rewrites any part of the text, which need not follow the rules.
    pub fn reword(&self, range: Range<usize>, text: &str) -> Change {
        let items = self.items();
        let holds_it = |&index: &usize| {
            let block = items[index].block().filter(|_| items[index].is_closed);
            block.is_some_and(|block| block.start <= range.start && range.end <= block.end)
        };
        let parent = self.lineage(self.last_from(range.start)).find(holds_it);
        let mut scope = self.scope(parent, 0..self.text().len());
        let children = parent.map_or(0..items.len(), |index| index + 1..index + items[index].size as usize);
        scope.range = parent.and_then(|index| items[index].block()).unwrap_or(scope.range);

        // The scope runs from the end of the child before the range to the start of the one after it, so it
        // takes in the whole of any comment.
        let child_over = |last: Option<usize>| {
            self.lineage(last).find(|index| children.contains(index) && items[*index].depth == scope.depth)
        };
        let is_past = |&index: &usize| items[index].is_closed && items[index].span().end <= range.start;
        let first = child_over(self.last_from(range.start));
        let before = first.filter(is_past).or_else(|| child_over(first?.checked_sub(1)));
        let last = child_over(range.end.checked_sub(1).and_then(|offset| self.last_from(offset)));
        let after = last.map_or(children.start, |index| index + items[index].size as usize);
        scope.range = before.map_or(scope.range.start, |index| items[index].span().end)
            ..if after < children.end { items[after].span().start } else { scope.range.end };
        Change { cuts: vec![Cut { range, text: text.to_owned() }], scope, slot: Slot::Within }
    }

    fn write(&self, parent: Option<usize>, range: Range<usize>, css: &str, slot: Slot) -> Change {
        let scope = self.scope(parent, range.clone());
        Change { cuts: vec![Cut { range, text: css.to_owned() }], scope, slot }
    }

    fn scope(&self, parent: Option<usize>, range: Range<usize>) -> Scope {
        let parent = parent.map(|index| &self.items()[index]);
        let (depth, body) = parent.map_or((0, Body::Rules), |parent| (parent.depth + 1, parent.body));
        Scope { range, depth, body }
    }
}

impl Rule<'_> {
    /// The whitespace around the rule stays. With no `css`, this deletes it.
    pub fn replace(&self, css: &str) -> Change {
        self.sheet.write(self.parent(), self.span(), css, Slot::Within)
    }

    pub fn insert_before(&self, css: &str) -> Change {
        self.sheet.write(self.parent(), self.span().start..self.span().start, css, Slot::Before)
    }

    pub fn insert_after(&self, css: &str) -> Change {
        self.sheet.write(self.parent(), self.span().end..self.span().end, css, Slot::After)
    }

    pub(crate) fn scope(&self) -> Scope {
        self.sheet.scope(self.parent(), self.span())
    }

    fn parent(&self) -> Option<usize> {
        self.sheet.lineage(Some(self.index)).nth(1)
    }
}
