//! Judges an edit to CSS. What the sheet already had never counts against it.
//!
//! The scope of each change is parsed alone, before and after. It must gain no fault and no code, and the whole
//! sheet must read it the same way. Every item that no cut touches must be where it was.

mod bounds;
mod danger;
mod region;

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use self::bounds::{Absorbed, displaced};
use self::region::{Region, regions};
use crate::parse::{Fault, Flaw};
use crate::tokens::excerpt;
use crate::{Batch, Sheet};

/// More problems of one kind than this are not worded.
const MAX_PROBLEMS: usize = 4;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Verdict {
    /// New blocks, strings, comments and URLs that are left open, and closers that close nothing.
    pub unbalanced: Vec<Problem>,
    /// New script URLs, `expression()` and `</style`.
    pub dangerous: Vec<Problem>,
    /// Rules and declarations that a browser would not read as they are meant.
    pub out_of_bounds: Vec<Problem>,
    /// How many items outside the edit would be read differently.
    pub disturbed: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub patch: usize,
    /// The place in the old text.
    pub offset: usize,
    /// Whole sentences, with the remedy.
    pub message: String,
}

/// The text at `old` became the text at `new`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub patch: usize,
}

impl Batch {
    /// `new` is the sheet that [`Self::apply`] gives the text of.
    pub fn judge(&self, old: &Sheet, new: &Sheet) -> Verdict {
        let (replacements, regions) = regions(self, old, new);
        let moved = displaced(old, new, &replacements, Absorbed::Counts);
        let misread = regions.iter().filter_map(|region| bounds::misread(region, old, new));
        let others = moved.iter().map(|&index| bounds::disturbance(old, index, &replacements));
        let exposed = bounds::exposed(old, new, &replacements);
        Verdict {
            unbalanced: regions
                .iter()
                .flat_map(|region| unbalanced(region, new))
                .take(MAX_PROBLEMS)
                .collect(),
            dangerous: danger::added(old, new, &regions, &replacements),
            out_of_bounds: misread.chain(others).chain(exposed).take(MAX_PROBLEMS).collect(),
            disturbed: moved.len(),
        }
    }
}

/// Judges earlier text put back. It is not new, so all that counts is what it does to the rest.
pub fn judge_restoration(old: &Sheet, new: &Sheet, replacements: &[Replacement]) -> Verdict {
    let moved = displaced(old, new, replacements, Absorbed::IsExcused);
    let others = moved.iter().map(|&index| bounds::disturbance(old, index, replacements));
    Verdict {
        unbalanced: Vec::new(),
        dangerous: danger::woken(old, new, replacements),
        out_of_bounds: others.take(MAX_PROBLEMS).collect(),
        disturbed: moved.len(),
    }
}

/// The region's first new fault. Later ones mostly follow from it.
fn unbalanced(region: &Region, new: &Sheet) -> Option<Problem> {
    let mut had = Allowance::of(region.before.faults.iter().map(|fault| fault.flaw));
    let faults = region.after.faults.iter().filter(|fault| !had.excuses(&fault.flaw));
    let &Fault { offset, flaw } = faults.min_by_key(|fault| fault.flaw)?;
    let rest = &new.text()[region.new.start + offset as usize..region.new.end];
    let source = excerpt(rest.lines().next().unwrap_or_default());
    let message = match flaw {
        Flaw::Comment => format!("the comment `{source}` is not closed. Add `*/`."),
        Flaw::String => format!("the string `{source}` is not closed on its line. Add its closing quote."),
        Flaw::Url => format!("`{source}` is not a whole URL. Close it, and put the address in quotes."),
        Flaw::Escape => format!("`{source}` ends in a backslash, which escapes what follows. Remove it."),
        Flaw::Block => format!("`{source}` opens a block or bracket that is not closed. Close it."),
        Flaw::StrayCloser => format!("the first bracket of `{source}` closes nothing. Remove it."),
        Flaw::Rule => format!(
            "`{source}` is not a whole rule. Write a selector with its block, or end an at-rule with `;`."
        ),
    };
    Some(Problem { patch: region.patch, offset: region.old.start, message })
}

/// What the old text had. Each thing in it excuses one like it in the new text.
struct Allowance<Key>(HashMap<Key, usize>);

impl<Key: Hash + Eq> Allowance<Key> {
    fn of(keys: impl IntoIterator<Item = Key>) -> Self {
        let mut counts = HashMap::new();
        keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        Self(counts)
    }

    fn excuses(&mut self, key: &Key) -> bool {
        self.0.get_mut(key).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }
}

/// The replacement closest to an offset of the side that `side` picks.
fn nearest(
    replacements: &[Replacement],
    offset: usize,
    side: impl Fn(&Replacement) -> &Range<usize>,
) -> Option<&Replacement> {
    // Text is disturbed by what comes before it far more often than by what follows.
    replacements.iter().rfind(|replacement| side(replacement).start <= offset).or(replacements.first())
}
