//! Builds an outline from tags and statements in source order, however badly they nest.

use std::ops::Range;

use crate::outline::{Outline, Part, Role, Tag, Usage};
use crate::spelling::Spelling;

/// Deeper than this, nothing more is opened. It bounds every recursion over parts.
const MAX_DEPTH: usize = 200;

pub(super) struct Builder<'a> {
    pub source: &'a str,
    pub outline: Outline,
    top_level: Vec<Part>,
    open: Vec<Frame>,
}

struct Frame {
    /// What its end is called.
    name: String,
    /// Whether a tag opened it, and not a statement.
    is_tag: bool,
    opened: Opened,
    start: usize,
    branches: Vec<Vec<Part>>,
    has_default: bool,
    /// How many of the frames around it end with it.
    wrappers: usize,
    parts: Vec<Part>,
}

/// What becomes of the content.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Opened {
    Tag(usize),
    /// A component's content, which it puts where it likes.
    Slotted(usize),
    Inline,
    Choice,
    /// One more branch of the choice just before it, as Vue's `v-else` is.
    Alternative {
        is_last: bool,
    },
    Repeat,
    /// A fragment that is shown here, unless something else is.
    Block,
    /// A fragment that is shown elsewhere.
    Definition,
    /// Shown if no content is given.
    Fallback,
    Dropped,
}

impl<'a> Builder<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, outline: Outline::default(), top_level: Vec::new(), open: Vec::new() }
    }

    pub(super) fn finish(mut self) -> Outline {
        self.close_down_to(0, self.source.len());
        self.outline.fragments.push(self.top_level);
        self.outline
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.open.len() >= MAX_DEPTH
    }

    pub(super) fn current_tag(&self) -> Option<usize> {
        self.open.iter().rev().find_map(|frame| match frame.opened {
            Opened::Tag(tag) | Opened::Slotted(tag) => Some(tag),
            _ => None,
        })
    }

    /// The innermost thing that is open, if a tag opened it.
    pub(super) fn innermost_name(&self) -> Option<&str> {
        self.open.last().filter(|frame| frame.is_tag).map(|frame| &*frame.name)
    }

    pub(super) fn parts(&mut self) -> &mut Vec<Part> {
        self.open.last_mut().map_or(&mut self.top_level, |frame| &mut frame.parts)
    }

    pub(super) fn push(&mut self, part: Part) {
        self.parts().push(part);
    }

    pub(super) fn push_text(&mut self, range: Range<usize>, spelling: Spelling) {
        let tag = self.current_tag();
        if let Some(phrase) = self.outline.add_phrase(self.source, range, spelling, Usage::Content, tag) {
            self.push(Part::Phrase(phrase));
        }
    }

    pub(super) fn add_tag(&mut self, tag: Tag) -> usize {
        let (parent, end) = (self.current_tag(), tag.start_tag.end);
        self.outline.tags.push(Tag { parent, end, ..tag });
        self.outline.tags.len() - 1
    }

    pub(super) fn open_tag(&mut self, name: &str, opened: Opened, start: usize) {
        self.open_frame(name, true, opened, start);
    }

    pub(super) fn open_statement(&mut self, name: &str, opened: Opened, start: usize) {
        self.open_frame(name, false, opened, start);
    }

    fn open_frame(&mut self, name: &str, is_tag: bool, opened: Opened, start: usize) {
        if self.is_full() {
            self.outline.faults += 1;
            return;
        }
        let (name, branches, parts) = (name.to_owned(), Vec::new(), Vec::new());
        self.open.push(Frame {
            name,
            is_tag,
            opened,
            start,
            branches,
            has_default: false,
            wrappers: 0,
            parts,
        });
    }

    /// Makes the innermost frame's end also that of so many around it.
    pub(super) fn close_together(&mut self, wrappers: usize) {
        if let Some(frame) = self.open.last_mut() {
            frame.wrappers = wrappers;
        }
    }

    /// An end tag does not reach out of a statement.
    pub(super) fn close_tag(&mut self, name: &str, end: usize) {
        let mut reachable = self.open.iter().rev().take_while(|frame| frame.is_tag);
        match reachable.position(|frame| frame.name.eq_ignore_ascii_case(name)) {
            Some(inner) => self.close_at(self.open.len() - 1 - inner, end),
            None => self.outline.faults += 1,
        }
    }

    pub(super) fn close_statement(&mut self, name: &str, end: usize) {
        if let Some(depth) = self.open.iter().rposition(|frame| !frame.is_tag && frame.name == name) {
            self.close_at(depth, end);
        }
    }

    /// Begins the next branch of the innermost statement. `else` is the default one.
    pub(super) fn branch(&mut self, is_default: bool, at: usize) {
        let Some(depth) = self.open.iter().rposition(|frame| !frame.is_tag) else { return };
        self.close_down_to(depth + 1, at);
        let frame = &mut self.open[depth];
        frame.branches.push(std::mem::take(&mut frame.parts));
        frame.has_default |= is_default;
    }

    /// Closes the frame at `depth`, and so those inside it.
    pub(super) fn close_at(&mut self, depth: usize, end: usize) {
        self.close_down_to(depth + 1, end);
        if self.open.len() > depth {
            self.close_innermost(end);
        }
    }

    /// What is left open goes on in another branch or file, with content that cannot be known here.
    fn close_down_to(&mut self, depth: usize, end: usize) {
        while self.open.len() > depth {
            self.push(Part::Hole(end));
            self.close_innermost(end);
        }
    }

    fn close_innermost(&mut self, end: usize) {
        let Some(Frame { opened, start, mut branches, has_default, wrappers, parts, .. }) = self.open.pop()
        else {
            return;
        };
        branches.push(parts);
        match opened {
            Opened::Tag(tag) => {
                let mut parts = self.with_implied_body(tag, branches.concat());
                if matches!(self.outline.tags[tag].role, Role::Component | Role::Dynamic) {
                    // It shows its slots as often as it likes. Named ones are optional, and so in any order.
                    parts = vec![Part::Repeat(parts)];
                }
                (self.outline.tags[tag].parts, self.outline.tags[tag].end) = (parts, end);
                self.push(Part::Tag(tag));
            }
            Opened::Inline => self.parts().extend(branches.concat()),
            Opened::Choice => {
                branches.extend((!has_default).then(Vec::new));
                self.push(Part::Choice(branches));
            }
            Opened::Alternative { is_last } => match self.parts().last_mut() {
                Some(Part::Choice(earlier)) => {
                    earlier.pop_if(|nothing| nothing.is_empty());
                    earlier.extend(branches);
                    earlier.extend((!is_last).then(Vec::new));
                }
                _ => self.push(Part::Choice(vec![branches.concat(), Vec::new()])),
            },
            Opened::Repeat => self.push(Part::Repeat(vec![Part::Choice(branches)])),
            Opened::Fallback => self.push(Part::Choice(vec![branches.concat(), vec![Part::Text]])),
            Opened::Definition => self.outline.fragments.extend(branches),
            Opened::Block | Opened::Slotted(_) => {
                if let Opened::Slotted(tag) = opened {
                    self.outline.tags[tag].end = end;
                }
                self.outline.fragments.extend(branches);
                self.push(Part::Hole(start));
            }
            Opened::Dropped => {}
        }
        for _ in 0..wrappers {
            self.close_innermost(end);
        }
    }

    /// The parser puts a table's own rows in a `tbody`.
    fn with_implied_body(&mut self, table: usize, mut parts: Vec<Part>) -> Vec<Part> {
        let tags = &self.outline.tags;
        let has_row = |part: &Part| {
            let mut found = false;
            Part::visit(std::slice::from_ref(part), &mut |leaf| {
                found |= matches!(*leaf, Part::Tag(row) if tags[row].name == "tr")
                    || matches!(leaf, Part::Hole(_));
            });
            found
        };
        if tags[table].name == "table"
            && let (Some(first), Some(last)) =
                (parts.iter().position(has_row), parts.iter().rposition(has_row))
        {
            let (start_tag, body) = (tags[table].start_tag.clone(), Part::Tag(tags.len()));
            let rows = parts.splice(first..=last, [body.clone()]).collect::<Vec<_>>();
            // Rows that a script makes get none.
            parts[first] = Part::Choice(vec![vec![body], rows.clone()]);
            let (name, end, parent) = ("tbody".to_owned(), start_tag.end, Some(table));
            let implied =
                Tag { name, role: Role::Implied, start_tag, end, parent, parts: rows, ..Tag::default() };
            self.outline.tags.push(implied);
        }
        parts
    }
}
