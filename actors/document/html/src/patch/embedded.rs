//! Patches to the rules in a page's `<style>` elements. To the page, they reword that element's text.

use std::ops::Range;

use agentic_html_css::{self as css, Batch, Change, Sheet};

use super::css::{CssPlanner, no_such_rule};
use super::planner::Planner;
use crate::gate::StyleProblems;
use crate::request::{Patch, Refusal};
use crate::rules::{css_limits, css_span};
use crate::tree_edit::{Cut, Effect, Slot, TreeEdit};
use crate::{NodeId, Tree};

/// The `<style>` elements that a batch names rules in.
#[derive(Default)]
pub(super) struct Styles(Vec<Style>);

struct Style {
    element: NodeId,
    /// Where the sheet's text lies in the page's.
    span: Range<usize>,
    sheet: Sheet,
    batch: Batch,
}

impl Styles {
    /// Adds the patch to the rule at a byte of the page, if `check` accepts what it does to the page.
    pub(super) fn add(
        &mut self,
        page: &Planner,
        patches: &[Patch],
        index: usize,
        byte: usize,
        check: impl Fn(&[TreeEdit]) -> Result<(), Refusal>,
    ) -> Result<Vec<TreeEdit>, Refusal> {
        let offset = page.page.text_offset(byte.min(page.page.bytes().len()));
        if page.page.byte_offset(offset) != byte {
            return Err(no_such_rule());
        }
        let style = self.around(page, offset)?;
        let planner = CssPlanner {
            sheet: &style.sheet,
            line_ends: &page.line_ends,
            budget: &page.budget,
            can_encode: &|c| page.page.can_encode(c),
            line_of: &|offset| page.tree.line_of(style.span.start + offset),
        };
        let changes = planner.changes(&patches[index], Some(offset - style.span.start))?;
        let cuts = changes.iter().flat_map(Change::cuts).map(|cut| (index, cut));
        let new: Vec<_> = style.rewording(page.tree, cuts).into_iter().collect();
        check(&new)?;
        planner.admit(&mut style.batch, patches, index, changes)?;
        Ok(new)
    }

    fn around(&mut self, page: &Planner, offset: usize) -> Result<&mut Style, Refusal> {
        if let Some(known) = self.0.iter().position(|style| style.span.contains(&offset)) {
            return Ok(&mut self.0[known]);
        }
        let tree = page.tree;
        let holds_it = |&id: &NodeId| tree.inner_span(id).contains(&offset) && tree.name(id) == "style";
        let element = tree.stored_subtree(NodeId::DOCUMENT).find(holds_it).ok_or_else(no_such_rule)?;
        let span = css_span(tree, element).ok_or_else(no_such_rule)?;
        let sheet = Sheet::parse(tree.source()[span.clone()].to_owned(), css_limits(page.page.limits()))
            .map_err(|error| Refusal::cannot_apply(format!("{error}; use replace_text on the <style>")))?;
        Ok(self.0.push_mut(Style { element, span, sheet, batch: Batch::default() }))
    }

    /// One change for each element, with the cuts of all its patches.
    pub(super) fn changes(&self, tree: &Tree) -> Vec<TreeEdit> {
        self.0.iter().filter_map(|style| style.rewording(tree, style.batch.cuts(&style.sheet))).collect()
    }

    pub(super) fn judge(&self, tree: &Tree, patches: &[Patch]) -> StyleProblems {
        let mut problems = StyleProblems::default();
        for Style { span, sheet, batch, .. } in &self.0 {
            let (label, line) =
                (|patch: usize| patches[patch].label(patch), |at| tree.line_of(span.start + at));
            match sheet.reparse(batch.apply(sheet)) {
                Ok(new) => problems.add(batch.judge(sheet, &new), label, line),
                Err(error) => {
                    problems.out_of_bounds.push(format!("at line {}, {error}. Send less.", line(0)));
                }
            }
        }
        problems
    }
}

impl Style {
    fn rewording<'a>(
        &self,
        tree: &Tree,
        cuts: impl Iterator<Item = (usize, &'a css::Cut)>,
    ) -> Option<TreeEdit> {
        let (element, start) = (self.element, self.span.start);
        let in_page = |(patch, cut): (usize, &css::Cut)| {
            Cut::new(patch, start + cut.range.start..start + cut.range.end, &cut.text)
        };
        let cuts: Vec<Cut> = cuts.map(in_page).collect();
        Some(TreeEdit {
            patch: cuts.first()?.patch?,
            anchor: element,
            parent: element,
            nodes: element.index() + 1..tree.subtree_end(element),
            source: self.span.clone(),
            effect: Effect::Reword,
            slot: Slot::Within,
            cuts,
        })
    }
}
