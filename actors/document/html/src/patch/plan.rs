//! Turns a batch into changes that do not collide, and says why the other patches fail.

use std::ops::Range;

use super::attribute::{self, tags_of};
use super::embedded::Styles;
use super::planner::Planner;
use super::warning::warnings;
use super::{reword, riders, structure, target};
use crate::request::{Action, Patch, PatchFailure, Position, Refusal};
use crate::tree_edit::{Cut, Effect, Filling, TreeEdit};
use crate::{Document, NodeId, Tree};

#[derive(Default)]
pub(super) struct Plan {
    /// In the order of the intended tree.
    pub changes: Vec<TreeEdit>,
    pub applied: Vec<usize>,
    pub failures: Vec<PatchFailure>,
    pub warnings: Vec<String>,
    pub styles: Styles,
}

impl Plan {
    pub(super) fn new(page: &Document, patches: &[Patch]) -> Self {
        let mut barred = Vec::new();
        loop {
            match Self::without(page, patches, barred) {
                Ok(plan) => return plan,
                Err(more) => barred = more,
            }
        }
    }

    /// A rewording can fail only once the whole batch is known. Its patch may have made other changes by
    /// then, so the error lists it with those that were barred already, for another try.
    fn without(
        page: &Document,
        patches: &[Patch],
        mut barred: Vec<PatchFailure>,
    ) -> Result<Self, Vec<PatchFailure>> {
        let (planner, tree) = (Planner::new(page), page.written());
        let mut plan = Self::default();
        for index in (0..patches.len()).filter(|&index| barred.iter().all(|failure| failure.index != index)) {
            match plan.add(&planner, patches, index) {
                Ok(()) => plan.applied.push(index),
                Err(refusal) => plan.failures.push(refusal.of_patch(index)),
            }
        }

        // Rule patches stood here one by one, to be checked for overlaps. Their `<style>` knows their order.
        plan.changes.retain(|change| patches[change.patch].rule.is_none());
        plan.changes.extend(plan.styles.changes(tree));
        let unsettled =
            plan.changes.extract_if(.., |change| matches!(change.effect, Effect::Reword)).collect();
        let known = barred.len();
        for mut change in reword::join_rewordings(unsettled) {
            match reword::settle_rewording(&planner, &mut change) {
                Ok(()) => plan.changes.push(change),
                Err(refusal) => {
                    let joined = change.cuts.iter().filter_map(|cut| cut.patch).chain([change.patch]);
                    barred.extend(joined.map(|index| refusal.clone().of_patch(index)));
                }
            }
        }
        if barred.len() > known {
            barred.sort_by_key(|failure| failure.index);
            barred.dedup_by_key(|failure| failure.index);
            return Err(barred);
        }
        plan.failures.extend(barred);
        plan.failures.sort_by_key(|failure| failure.index);
        plan.changes.sort_by_key(|change| change.order(tree));
        supply_tags(tree, &mut plan.changes);
        riders::seat(&mut plan.changes);
        Ok(plan)
    }

    fn add(&mut self, planner: &Planner, patches: &[Patch], index: usize) -> Result<(), Refusal> {
        let (patch, tree) = (&patches[index], planner.tree);
        let earlier = &self.changes;
        let check = |new: &[TreeEdit]| {
            let collides = |earlier: &&TreeEdit| new.iter().any(|change| change.overlaps(earlier));
            earlier.iter().find(collides).map_or(Ok(()), |earlier| {
                let label = patches[earlier.patch].label(earlier.patch);
                Err(Refusal::overlap(&label, tree.line_of(earlier.source.start)))
            })
        };
        let new = match patch.rule {
            Some(rule) => self.styles.add(planner, patches, index, rule, check)?,
            None => changes_for(planner, index, patch).and_then(|new| check(&new).map(|()| new))?,
        };
        self.warnings.extend(warnings(tree, &new).map(|what| format!("{} {what}", patch.label(index))));
        self.changes.extend(new);
        Ok(())
    }
}

fn changes_for(planner: &Planner, index: usize, patch: &Patch) -> Result<Vec<TreeEdit>, Refusal> {
    let targets = target::targets(planner, patch)?;
    let each =
        |change: &dyn Fn(NodeId) -> Result<TreeEdit, Refusal>| targets.iter().copied().map(change).collect();
    let insert =
        |position| each(&|target| structure::insert(planner, index, target, position, patch.content()?));
    let name = || patch.required("name", patch.name.as_deref());
    match patch.action {
        Action::Replace => each(&|target| structure::replace(planner, index, target, patch.content()?)),
        Action::Delete => each(&|target| Ok(structure::remove(planner.tree, index, target, Effect::Delete))),
        Action::InsertBefore => insert(Position::Before),
        Action::InsertAfter => insert(Position::After),
        Action::Prepend => insert(Position::Prepend),
        Action::Append => insert(Position::Append),
        Action::ModifyStyle => {
            each(&|target| attribute::modify_style(planner, index, target, patch.content()?))
        }
        Action::SetText => each(&|target| structure::set_text(planner, index, target, patch.content()?)),
        Action::ReplaceText => reword::reword(planner, index, patch, &targets),
        Action::SetAttribute => {
            each(&|target| attribute::set_attribute(planner, index, target, name()?, patch.content()?))
        }
        Action::RemoveAttribute => {
            each(&|target| attribute::remove_attribute(planner.tree, index, target, name()?))
        }
        Action::Move => {
            let destination = patch.required("destination", patch.destination.as_deref())?;
            let position = patch.required("position", patch.position)?;
            let destination = target::destination(planner, destination)?;
            let mut changes: Vec<_> =
                each(&|target| Ok(structure::remove(planner.tree, index, target, Effect::Lift)))?;
            changes.extend(each(&|target| {
                structure::carry(planner.tree, index, target, destination, position)
            })?);
            Ok(changes)
        }
    }
}

/// Writes the tags that changes need and the source lacks, once however many need them: a start tag around
/// the attributes of an implied element, and `<g>…</g>` around the content of `<g/>`.
fn supply_tags(tree: &Tree, changes: &mut [TreeEdit]) {
    let in_need = |change: &TreeEdit| match change.effect {
        Effect::Attribute { .. } => {
            tags_of(tree, change.anchor).next().is_none().then_some((change.anchor, true))
        }
        _ => tree.is_closed_by_start_tag(change.parent).then_some((change.parent, false)),
    };
    for group in changes.chunk_by_mut(|a, b| in_need(a) == in_need(b)) {
        let Some((element, needs_start_tag)) = in_need(&group[0]) else { continue };
        let mut writers =
            group.iter().filter(|change| change.cuts.iter().any(|cut| cut.alters(tree.source())));
        let Some(first) = writers.next() else { continue };
        let patch = writers.next().is_none().then_some(first.patch);
        let (name, Range { start, end }) = (tree.name(element), tree.span(element));
        let [opening, closing] = match needs_start_tag {
            true => [(start..start, format!("<{name}")), (start..start, ">".to_owned())],
            false => [(end - "/>".len()..end - ">".len(), String::new()), (end..end, format!("</{name}>"))],
        }
        .map(|(range, text)| Cut { patch, range, filling: Filling::Text(text) });
        group[0].cuts.insert(0, opening);
        group[group.len() - 1].cuts.push(closing);
    }
}
