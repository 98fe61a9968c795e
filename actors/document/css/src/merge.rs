//! Merges declarations into a rule, in that rule's own layout.

use std::ops::Range;

use crate::change::Slot;
use crate::parse::{Body, Item, Kind, parse};
use crate::style::{Declaration, List, StyleError, additions};
use crate::tokens::{Tokens, ends_in_escape, is_trivia, trimmed};
use crate::{Change, Cut, Rule};

/// Merging compares every old declaration with every new one.
const MAX_PAIRS: usize = 4_000_000;

impl Rule<'_> {
    /// Merges as [`crate::merge_inline`] does, except that a value changes where it stands if it wins there.
    pub fn merge(&self, declarations: &str) -> Result<Change, StyleError> {
        let text = self.sheet.text();
        let block = self.item().block().filter(|_| self.item().body == Body::Declarations);
        let block = block.ok_or(StyleError::HoldsNoDeclarations)?;
        let wanted = List::parse(declarations);
        let changes = wanted.changes()?;
        let items: Vec<&Item> = self.children().filter(|item| item.kind == Kind::Declaration).collect();
        if items.len() * changes.len() > MAX_PAIRS {
            return Err(StyleError::TooMany);
        }
        let old: Vec<Declaration> =
            items.iter().map(|item| Declaration::plain(&text[item.words()])).collect();

        // This cut changes nothing, but makes any two merges into one rule overlap.
        let mut cuts = vec![Cut { range: block.start - 1..block.start, text: "{".to_owned() }];
        if let Some(added) = additions(&old.iter().collect::<Vec<_>>(), &changes)? {
            let mut goes: Vec<bool> =
                old.iter().map(|old| changes.iter().any(|new| new.same_property(old))).collect();
            let mut appended = Vec::new();
            for addition in added {
                let new = addition.declaration;
                let is_alone = changes.iter().filter(|other| other.competes_with(new)).count() == 1;
                let last_rival = old.iter().rposition(|old| old.competes_with(new));
                match last_rival.filter(|&index| is_alone && old[index].same_property(new)) {
                    Some(index) => {
                        goes[index] = false;
                        cuts.push(new_value(text, items[index], &old[index], new, addition.is_promoted));
                    }
                    None => appended.push(addition.text()),
                }
            }
            let going = items.iter().zip(&goes).filter(|(_, goes)| **goes).map(|(item, _)| item.span());
            cuts.extend(going.map(|span| Cut {
                range: span.start - space_before(text, span.start).len()..span.end,
                text: String::new(),
            }));
            if !appended.is_empty() {
                cuts.push(match items.last() {
                    Some(last) => after(text, last, goes.last() == Some(&true), &block, &appended),
                    None => self.first_in(&block, &appended),
                });
            }
            cuts.sort_by_key(|cut| (cut.range.start, cut.range.end));
            self.check_count(&cuts, goes.iter().filter(|goes| !**goes).count() + appended.len())?;
        }
        Ok(Change { cuts, scope: self.scope(), slot: Slot::Within })
    }

    /// The first declarations of a rule that has none.
    fn first_in(&self, block: &Range<usize>, declarations: &[String]) -> Cut {
        let text = self.sheet.text();
        let inside = &text[block.clone()];
        let space = &inside[..inside.len() - inside.trim_ascii_start().len()];
        let gap = match space.contains('\n') && space == inside {
            // All there is to go by is the indent of the closing brace.
            true => format!("{}  ", last_line(space)),
            false => last_line(space).to_owned(),
        };
        let text = declarations.iter().map(|declaration| format!("{gap}{declaration};")).collect();
        Cut { range: block.start..block.start, text }
    }

    /// Something that the rule leaves open would swallow what is written after it.
    fn check_count(&self, cuts: &[Cut], expected: usize) -> Result<(), StyleError> {
        let (text, Range { start: mut at, end }) = (self.sheet.text(), self.span());
        let mut merged = String::new();
        for cut in cuts {
            merged.extend([&text[at..cut.range.start], &cut.text]);
            at = cut.range.end;
        }
        merged.push_str(&text[at..end]);
        let is_own = |item: &&Item| item.depth == 1 && item.kind != Kind::Junk;
        let nested = self.children().filter(|item| item.is_rule()).count();
        match parse(&merged, self.scope().body, self.sheet.limits) {
            Ok(parsed) if parsed.items.iter().filter(is_own).count() < expected + nested => {
                Err(StyleError::RuleLeftOpen)
            }
            // A limit is for the gate to report.
            _ => Ok(()),
        }
    }
}

/// The name, the colon, comments around the value and an `!important` keep their spelling.
fn new_value(text: &str, item: &Item, old: &Declaration, new: &Declaration, is_promoted: bool) -> Cut {
    let start = item.span().start + old.value_start;
    let space = if ends_in_escape(new.value) { " " } else { "" };
    let priority = if (new.important || is_promoted) && !old.important { " !important" } else { "" };
    let end = start
        + old.value.len()
        + usize::from(ends_in_escape(old.value) && start + old.value.len() < item.words().end);
    Cut { range: trimmed(text, start..end), text: [new.value, space, priority].concat() }
}

/// New declarations after the last old one, laid out as that is.
fn after(text: &str, last: &Item, it_goes: bool, block: &Range<usize>, declarations: &[String]) -> Cut {
    let Range { start, end } = last.span();
    let gap = match last_line(space_before(text, start)) {
        "" if start == block.start && text[start..end].contains(": ") => " ",
        gap => gap,
    };
    let list = format!("{gap}{}", declarations.join(&format!(";{gap}")));
    let (at, text) = match last.is_closed {
        true => (past_remark(&text[..block.end], end), format!("{list};")),
        false if it_goes => (end, list),
        false => (end, format!(";{list}")),
    };
    Cut { range: at..at, text }
}

/// A comment that ends a declaration's line belongs to that declaration.
fn past_remark(text: &str, from: usize) -> usize {
    let mut trivia = Tokens::at(text, from).take_while(|(token, _)| is_trivia(token));
    let ends_line =
        |span: &Range<usize>| !text[span.clone()].starts_with('/') && text[span.clone()].contains('\n');
    trivia.find(|(_, span)| ends_line(span)).map_or(from, |(_, span)| span.start)
}

fn space_before(text: &str, offset: usize) -> &str {
    &text[text[..offset].trim_ascii_end().len()..offset]
}

/// Whitespace without its blank lines.
fn last_line(space: &str) -> &str {
    let Some(at) = space.rfind('\n') else { return space };
    &space[at - usize::from(space[..at].ends_with('\r'))..]
}
