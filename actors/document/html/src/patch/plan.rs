//! Turns a batch into changes that do not collide, and says why the other patches fail.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use super::attribute::tags_of;
use super::request::Refusal;
use super::tree_edit::{Cut, Filling};
use super::warning::warnings;
use super::{Action, Effect, Fragment, Patch, PatchFailure, Position, TreeEdit};
use crate::{Document, Limits, NodeId, ParseError, Tree};

pub(super) struct Plan {
    /// In document order.
    pub changes: Vec<TreeEdit>,
    pub applied: Vec<usize>,
    pub failures: Vec<PatchFailure>,
    pub warnings: Vec<String>,
}

/// What planning any patch needs. Each family of actions adds its methods in its own file.
pub(super) struct Planner<'a> {
    pub page: &'a Document,
    pub tree: &'a Tree,
    pub line_end: OnceCell<Option<&'static str>>,
    /// The batch's fragments share one limit, as they are all held at once.
    nodes_left: Cell<usize>,
}

impl Plan {
    pub(super) fn new(page: &Document, patches: &[Patch]) -> Self {
        let (tree, nodes_left) = (page.written(), Cell::new(page.limits().max_nodes));
        let planner = Planner { page, tree, line_end: OnceCell::new(), nodes_left };
        let mut plan = Self { changes: vec![], applied: vec![], failures: vec![], warnings: vec![] };
        for (index, patch) in patches.iter().enumerate() {
            match planner.changes(index, patch).and_then(|new| plan.admit(new, patches, tree)) {
                Ok(new) => {
                    plan.warnings
                        .extend(warnings(tree, &new).map(|what| format!("{} {what}", patch.label(index))));
                    plan.changes.extend(new);
                    plan.applied.push(index);
                }
                Err(refusal) => plan.failures.push(refusal.of_patch(index)),
            }
        }

        let unsettled =
            plan.changes.extract_if(.., |change| matches!(change.effect, Effect::Reword)).collect();
        for mut change in planner.join_rewordings(unsettled) {
            match planner.settle_rewording(&mut change) {
                Ok(()) => plan.changes.push(change),
                Err(refusal) => {
                    let joined: Vec<usize> = change.cuts.iter().filter_map(|cut| cut.patch).collect();
                    plan.applied.retain(|index| !joined.contains(index));
                    plan.failures.extend(joined.into_iter().map(|index| refusal.clone().of_patch(index)));
                }
            }
        }
        plan.failures.sort_by_key(|failure| failure.index);
        plan.changes.sort_by_key(|change| change.order(tree));
        supply_tags(tree, &mut plan.changes);
        plan
    }

    fn admit(&self, new: Vec<TreeEdit>, patches: &[Patch], tree: &Tree) -> Result<Vec<TreeEdit>, Refusal> {
        let collides = |earlier: &&TreeEdit| new.iter().any(|change| change.overlaps(earlier));
        let Some(earlier) = self.changes.iter().find(collides) else { return Ok(new) };
        Err(Refusal::cannot_apply(format!(
            "the patches overlap: this one and {} change the same source, at line {}; merge the two, or send \
             this one in a later call",
            patches[earlier.patch].label(earlier.patch),
            tree.line_of(earlier.source.start),
        )))
    }
}

impl Planner<'_> {
    fn changes(&self, index: usize, patch: &Patch) -> Result<Vec<TreeEdit>, Refusal> {
        let target = self.target(patch)?;
        let insert = |position| self.insert(index, target, position, patch.content()?);
        let name = || patch.required("name", patch.name.as_deref());
        let change = match patch.action {
            Action::Replace => self.replace(index, target, patch.content()?),
            Action::Delete => Ok(self.remove(index, target, Effect::Delete)),
            Action::InsertBefore => insert(Position::Before),
            Action::InsertAfter => insert(Position::After),
            Action::Prepend => insert(Position::Prepend),
            Action::Append => insert(Position::Append),
            Action::ModifyStyle => self.modify_style(index, target, patch.content()?),
            Action::SetText => self.set_text(index, target, patch.content()?),
            Action::ReplaceText => {
                let old = patch.old_content.as_deref().filter(|old| !old.is_empty());
                self.reword(index, target, patch.required("old_content", old)?, patch.content()?)
            }
            Action::SetAttribute => self.set_attribute(index, target, name()?, patch.content()?),
            Action::RemoveAttribute => self.remove_attribute(index, target, name()?),
            Action::Move => {
                let destination = patch.required("destination", patch.destination.as_deref())?;
                let position = patch.required("position", patch.position)?;
                let arrival = self.carry(index, target, self.destination(destination)?, position)?;
                return Ok(vec![self.remove(index, target, Effect::Lift), arrival]);
            }
        };
        Ok(vec![change?])
    }

    /// Parses new markup as the content of `parent`.
    pub(super) fn fragment(&self, markup: &str, parent: NodeId) -> Result<Box<Fragment>, Refusal> {
        let limits = self.page.limits();
        let fragment =
            Fragment::parse(markup, self.tree, parent, Limits { max_nodes: self.nodes_left.get(), ..limits });
        let fragment = fragment.map_err(|error| {
            let why = match error {
                ParseError::TooManyNodes { .. } => "it makes too many nodes".to_owned(),
                error => error.to_string(),
            };
            Refusal::cannot_apply(format!("`content` cannot be parsed: {why}; send less, properly nested"))
        })?;
        self.nodes_left.update(|left| left.saturating_sub(fragment.nodes().count()));
        Ok(Box::new(fragment))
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
