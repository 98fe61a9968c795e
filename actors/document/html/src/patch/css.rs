//! Turns patches into changes to CSS, in a stylesheet or in a page's `<style>`.

use std::ops::Range;

use agentic_html_css::{Batch, Change, Overlap, Rule, Sheet, with_escapes};

use super::budget::{Budget, places};
use super::spelling::LineEnds;
use crate::Limits;
use crate::quote::occurrences;
use crate::request::{Action, FailureCode, Patch, PatchFailure, Refusal};
use crate::text::abridge;
use crate::tree::line_of;

/// What a batch comes to in a stylesheet.
#[derive(Default)]
pub(crate) struct SheetPlan {
    pub batch: Batch,
    pub applied: Vec<usize>,
    pub failures: Vec<PatchFailure>,
    pub warnings: Vec<String>,
}

impl SheetPlan {
    /// `locate` gives the offset in the sheet's text for a byte of its file.
    pub(crate) fn new(
        sheet: &Sheet,
        patches: &[Patch],
        limits: Limits,
        can_encode: &dyn Fn(char) -> bool,
        locate: impl Fn(usize) -> Option<usize>,
    ) -> Self {
        let (line_ends, budget) = (&LineEnds::of(sheet.text()), &Budget::new(limits));
        let line_of = &|offset| line_of(sheet.text(), offset);
        let planner = CssPlanner { sheet, line_ends, budget, can_encode, line_of };
        let mut plan = Self::default();
        for (index, patch) in patches.iter().enumerate() {
            let rule = patch.rule.map(|byte| locate(byte).ok_or_else(no_such_rule)).transpose();
            let added = rule.and_then(|rule| planner.changes(patch, rule)).and_then(|changes| {
                let is_idle = changes.iter().flat_map(Change::cuts).all(|cut| !cut.alters(sheet));
                planner.admit(&mut plan.batch, patches, index, changes).map(|()| is_idle)
            });
            match added {
                Ok(is_idle) => {
                    plan.applied.push(index);
                    let idle = || {
                        format!("{} changes nothing: the stylesheet is that way already", patch.label(index))
                    };
                    plan.warnings.extend(is_idle.then(idle));
                }
                Err(refusal) => plan.failures.push(refusal.of_patch(index)),
            }
        }
        plan
    }
}

pub(super) struct CssPlanner<'a> {
    pub sheet: &'a Sheet,
    pub line_ends: &'a LineEnds<'a>,
    pub budget: &'a Budget,
    pub can_encode: &'a dyn Fn(char) -> bool,
    /// The line of the file for an offset of the sheet.
    pub line_of: &'a dyn Fn(usize) -> usize,
}

impl CssPlanner<'_> {
    /// `rule` is where the patch's rule starts in the sheet's text.
    pub(super) fn changes(&self, patch: &Patch, rule: Option<usize>) -> Result<Vec<Change>, Refusal> {
        if !patch.selector.is_empty() {
            return Err(Refusal::cannot_apply(
                "`selector` names an element of a page; for CSS leave it out, and send a `rule` from get_styles or a \
                 stylesheet's `path` alone",
            ));
        }
        let rule =
            rule.map(|start| self.sheet.rule_starting_at(start).ok_or_else(no_such_rule)).transpose()?;
        if patch.action == Action::ReplaceText {
            return self.reword(patch, rule.map_or(0..self.sheet.text().len(), |rule| rule.span()));
        }
        if patch.all {
            return Err(Refusal::cannot_apply("in CSS, `all` goes only with replace_text; leave it out"));
        }
        if let Some(rule) = rule {
            self.check_guard(patch, rule)?;
        }
        let (content, action) = (|| patch.content().map(|css| self.spell(css)), patch.action.as_str());
        Ok(vec![match (rule, patch.action) {
            (Some(rule), Action::ModifyStyle) => {
                rule.merge(&content()?).map_err(|error| Refusal::cannot_apply(error.to_string()))?
            }
            (Some(rule), Action::Replace) => rule.replace(&content()?),
            (Some(rule), Action::Delete) => rule.replace(""),
            (Some(rule), Action::InsertBefore) => rule.insert_before(&content()?),
            (Some(rule), Action::InsertAfter) => rule.insert_after(&content()?),
            (None, Action::Prepend) => self.sheet.prepend(&content()?),
            (None, Action::Append) => self.sheet.append(&content()?),
            (Some(_), _) => {
                return Err(Refusal::cannot_apply(format!(
                    "{action} does not apply to a rule; use modify_style, replace, delete, insert_before, \
                     insert_after or replace_text"
                )));
            }
            (None, _) => {
                return Err(Refusal::cannot_apply(format!(
                    "{action} does not apply to a whole stylesheet; use append, prepend or replace_text, or send a \
                     `rule` from get_styles"
                )));
            }
        }])
    }

    pub(super) fn admit(
        &self,
        batch: &mut Batch,
        patches: &[Patch],
        index: usize,
        changes: Vec<Change>,
    ) -> Result<(), Refusal> {
        let refusal = |Overlap { patch, offset }| {
            Refusal::overlap(&patches[patch].label(patch), (self.line_of)(offset))
        };
        batch.admit(index, changes).map_err(refusal)
    }

    /// With the file's line ends, and only characters that it can hold.
    fn spell(&self, css: &str) -> String {
        with_escapes(&self.line_ends.apply(css), self.can_encode).into_owned()
    }

    fn check_guard(&self, patch: &Patch, rule: Rule) -> Result<(), Refusal> {
        if patch.old_content.as_deref().is_none_or(|old| rule.reads_as(old)) {
            return Ok(());
        }
        let (line, now) = ((self.line_of)(rule.span().start), abridge(rule.source(), 200));
        let reason = format!(
            "the rule at line {line} is now `{now}`, which is not `old_content`; ask get_styles again"
        );
        Err(Refusal::new(FailureCode::ContentMismatch, reason))
    }

    fn reword(&self, patch: &Patch, within: Range<usize>) -> Result<Vec<Change>, Refusal> {
        let (given, new, source) =
            (patch.old_text()?, self.spell(patch.content()?), &self.sheet.text()[within.clone()]);
        let spellings = [&*self.line_ends.apply(given), given, &self.spell(given)].map(str::to_owned);
        let old = spellings.iter().find(|old| source.contains(*old)).map_or(given, String::as_str);
        let found: Vec<_> = if patch.all {
            places(source, old).collect()
        } else {
            occurrences(source, old).take(2).collect()
        };
        if patch.all {
            self.budget.spend(found.len(), &new)?;
        }
        let (place, line) = (if patch.rule.is_some() { "rule" } else { "stylesheet" }, |at| {
            (self.line_of)(within.start + at)
        });
        let reason = match (&found[..], patch.count) {
            ([], _) => format!(
                "`old_content` does not occur in the {place}; copy it exactly, with its spaces and case"
            ),
            ([first, second], _) if !patch.all => format!(
                "`old_content` occurs more than once in the {place}, at lines {} and {}; add enough of the source \
                 around it to tell which, in `content` too, or send `all`",
                line(first.start),
                line(second.start),
            ),
            (_, Some(count)) if count != found.len() => {
                format!(
                    "`old_content` occurs {} times in the {place}, and `count` is {count}; read it again",
                    found.len()
                )
            }
            _ => {
                let change = |at: Range<usize>| {
                    self.sheet.reword(within.start + at.start..within.start + at.end, &new)
                };
                return Ok(found.into_iter().map(change).collect());
            }
        };
        Err(Refusal::new(FailureCode::ContentMismatch, reason))
    }
}

pub(super) fn no_such_rule() -> Refusal {
    Refusal::new(
        FailureCode::AnchorNotFound,
        "`rule` names no rule in this version; take a current one from get_styles",
    )
}
