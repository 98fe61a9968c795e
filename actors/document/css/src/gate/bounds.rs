//! NO_OUT_OF_BOUNDS: new items are read as they were written, and all others as before.

use super::region::Region;
use super::{Problem, Replacement, nearest};
use crate::Sheet;
use crate::parse::{Flaw, Item, Kind};
use crate::tokens::excerpt;

/// What to make of an item that becomes the end of a rewritten one, as `.b {` does of `.a, .b {`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Absorbed {
    Counts,
    IsExcused,
}

/// A sheet's items, and which of its `@import` and `@namespace` rules stand where they work.
struct Reading<'a> {
    items: &'a [Item],
    preamble_end: u32,
}

impl<'a> Reading<'a> {
    fn of(sheet: &'a Sheet) -> Self {
        Self { items: sheet.items(), preamble_end: sheet.preamble().last().map_or(0, |item| item.end) }
    }

    fn ignores(&self, item: &Item) -> bool {
        matches!(item.kind, Kind::Import | Kind::Namespace) && item.start >= self.preamble_end
    }

    fn role(&self, item: &Item) -> (Kind, u32, bool) {
        (item.kind, item.depth, self.ignores(item))
    }
}

/// The old items, by index, that no replacement touches and that the new sheet does not have in their place.
///
/// Only their starts are compared. From the same start, the same text in the same role reads the same.
pub(super) fn displaced(
    old: &Sheet,
    new: &Sheet,
    replacements: &[Replacement],
    absorbed: Absorbed,
) -> Vec<usize> {
    let (old, new) = (Reading::of(old), Reading::of(new));
    let (mut passed, mut next, mut found) = (0, 0, Vec::new());
    for (index, item) in old.items.iter().enumerate() {
        let head = item.head();
        while replacements.get(passed).is_some_and(|replacement| replacement.old.end <= head.start) {
            passed += 1;
        }
        if item.kind == Kind::Junk || replacements.get(passed).is_some_and(|next| next.old.start < head.end) {
            continue;
        }
        let last = replacements[..passed].last();
        let start = last.map_or(head.start, |last| last.new.end + (head.start - last.old.end));
        while new.items.get(next).is_some_and(|item| (item.start as usize) < start) {
            next += 1;
        }
        let is_there = |now: &Item| now.start as usize == start && new.role(now) == old.role(item);
        let is_absorbed = || {
            let host = new.items[..next].last().map(Item::head).zip(last);
            host.is_some_and(|(host, last)| host.start <= last.new.end && start < host.end)
        };
        if !(new.items.get(next).is_some_and(is_there) || absorbed == Absorbed::IsExcused && is_absorbed()) {
            found.push(index);
        }
    }
    found
}

pub(super) fn disturbance(old: &Sheet, index: usize, replacements: &[Replacement]) -> Problem {
    let item = &old.items()[index];
    let (offset, source) = (item.span().start, excerpt(&old.text()[item.words()]));
    let message = match item.kind {
        Kind::Import | Kind::Namespace if Reading::of(old).ignores(item) => {
            format!("`{source}` does nothing where it stands, and would begin to work. Delete it as well.")
        }
        Kind::Import | Kind::Namespace => {
            format!(
                "`{source}` would stop working, as no rule may come before it. Write after it, as prepend does."
            )
        }
        _ => format!("`{source}` would no longer be read as it is now. Keep the edit from running into it."),
    };
    Problem { patch: nearest(replacements, offset, |at| &at.old).map_or(0, |at| at.patch), offset, message }
}

/// The first item that the edit makes out of text that it does not touch, as by taking a comment's ends away.
pub(super) fn exposed(old: &Sheet, new: &Sheet, replacements: &[Replacement]) -> Option<Problem> {
    let reverse =
        |at: &Replacement| Replacement { old: at.new.clone(), new: at.old.clone(), patch: at.patch };
    let reversed: Vec<Replacement> = replacements.iter().map(reverse).collect();
    let item = &new.items()[*displaced(new, old, &reversed, Absorbed::IsExcused).first()?];
    let culprit = nearest(replacements, item.span().start, |at| &at.new)?;
    let source = excerpt(&new.text()[item.words()]);
    let message =
        format!("`{source}` would be read in a new way, though no patch writes it. Include it in the edit.");
    Some(Problem { patch: culprit.patch, offset: culprit.old.start, message })
}

/// The first item of a region that the whole sheet reads differently, or ignores.
pub(super) fn misread(region: &Region, old: &Sheet, new: &Sheet) -> Option<Problem> {
    let in_place = |sheet: &Sheet, base: usize, alone: &Item| {
        let start = base + alone.span().start;
        let found = sheet.items()[sheet.last_from(start)?];
        let role = (found.span().start, found.kind, found.depth);
        (role == (start, alone.kind, region.depth + alone.depth)).then_some(found)
    };
    let ignored = |sheet: &Sheet, base: usize, items: &[Item]| -> Vec<Item> {
        let mut statements =
            items.iter().filter(|item| matches!(item.kind, Kind::Import | Kind::Namespace)).peekable();
        let Some(reading) = statements.peek().map(|_| Reading::of(sheet)) else { return Vec::new() };
        statements
            .filter_map(|item| in_place(sheet, base, item))
            .filter(|item| reading.ignores(item))
            .collect()
    };

    let lost = region.after.items.iter().find(|item| in_place(new, region.new.start, item).is_none());
    if let Some(item) = lost {
        let source = excerpt(&new.text()[region.new.clone()][item.words()]);
        // What is left open at the end of a sheet is the last of its faults.
        let left_open = old.parsed.faults.iter().rfind(|fault| (fault.offset as usize) < region.old.start);
        let (offset, cause) = match left_open.filter(|_| region.old.end == old.text().len()) {
            Some(fault) if fault.flaw == Flaw::Comment => {
                (fault.offset as usize, "the comment left open here")
            }
            Some(fault) => (fault.offset as usize, "what is left open here"),
            None => (region.old.start, "what is beside it"),
        };
        let message =
            format!("`{source}` would become part of {cause}. Close that first, with replace_text.");
        return Some(Problem { patch: region.patch, offset, message });
    }
    let had = ignored(old, region.old.start, &region.before.items).len();
    let item = ignored(new, region.new.start, &region.after.items).into_iter().nth(had)?;
    let source = excerpt(&new.text()[item.words()]);
    let message =
        format!("`{source}` would do nothing there, as it must come before every rule. Use prepend.");
    Some(Problem { patch: region.patch, offset: region.old.start, message })
}
