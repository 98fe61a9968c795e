//! Turns a batch into changes that do not collide, and says why the other patches fail.

use std::cell::{Cell, OnceCell};

use super::request::Refusal;
use super::{Action, Change, Effect, Fragment, Patch, PatchFailure, Position};
use crate::{Document, Limits, NodeId, ParseError, Tree};

pub(super) struct Plan {
    /// In document order.
    pub changes: Vec<Change>,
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
                    let warnings =
                        planner.warnings(&new).map(|what| format!("{} {what}", patch.label(index)));
                    plan.warnings.extend(warnings);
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
                    plan.applied.retain(|&index| change.cuts.iter().all(|cut| cut.patch != index));
                    plan.failures.extend(change.cuts.iter().map(|cut| refusal.clone().of_patch(cut.patch)));
                }
            }
        }
        plan.failures.sort_by_key(|failure| failure.index);
        plan.changes.sort_by_key(|change| change.order(tree));
        plan
    }

    fn admit(&self, new: Vec<Change>, patches: &[Patch], tree: &Tree) -> Result<Vec<Change>, Refusal> {
        let collides = |earlier: &&Change| new.iter().any(|change| change.overlaps(earlier, tree));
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
    fn changes(&self, index: usize, patch: &Patch) -> Result<Vec<Change>, Refusal> {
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
            Action::RemoveAttribute => Ok(self.remove_attribute(index, target, name()?)),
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

    /// What the author of these changes may not expect of them.
    fn warnings(&self, changes: &[Change]) -> impl Iterator<Item = String> {
        let tree = self.tree;
        let is_idle = changes.iter().flat_map(|change| &change.cuts).all(|cut| !cut.alters(tree.source()));
        let swallower = changes.iter().find(|change| {
            let (element, inside) = (change.anchor, tree.inner_span(change.anchor));
            tree.node(element).self_closing
                && !tree.html_name(element).is_empty()
                && change.nodes.contains(&(element.index() + 1))
                && !matches!(change.effect, Effect::Reword)
                && !tree.source()[inside].trim_ascii().is_empty()
        });
        let swallowed = swallower.map(|change| {
            let (name, span) = (tree.name(change.anchor), tree.span(change.anchor));
            format!(
                "also takes what follows `<{name}/>`, from line {} to line {}: in HTML `/>` closes nothing, so \
                 that is the element's content",
                tree.line_of(span.start),
                tree.line_of(span.end),
            )
        });
        is_idle
            .then(|| "changes nothing: the page is that way already".to_owned())
            .into_iter()
            .chain(swallowed)
    }
}
