//! NO_DANGEROUS_NODE: code that the new page has and the old one had not, or had only in an inert form.
//!
//! It is looked for in the reparsed tree, since removing source can make markup as well as adding it can.

use std::collections::BTreeMap;
use std::iter::once;
use std::ops::Range;

use super::hazard::{Hazard, has_directive, hazards};
use super::{Allowance, Attempt, Batch, MAX_PROBLEMS, server_code};
use crate::compare::Fresh;
use crate::tag::TagReader;
use crate::text::abridge;
use crate::tree_edit::{Effect, TreeEdit};
use crate::{Document, NodeId, Tree};

/// Attributes that tell a framework to leave the directives in an element alone.
const SHIELDS: [&str; 5] = ["x-ignore", "v-pre", "ng-non-bindable", "hx-disable", "data-hx-disable"];

pub(super) struct Danger {
    /// In the new page's text.
    pub place: Range<usize>,
    what: String,
}

impl Danger {
    fn of(hazard: Hazard, tree: &Tree) -> Self {
        let (source, span) = (tree.source().as_bytes(), tree.span(hazard.element));
        let attribute = hazard.attribute.zip(tree.start_tag(hazard.element)).and_then(|(name, tag)| {
            let mut written = TagReader::new(source, tag.start);
            written.find(|written| source[written.name.clone()].eq_ignore_ascii_case(name.as_bytes()))
        });
        let place = attribute.map_or(span, |attribute| attribute.name.start..attribute.end);
        Self { place, what: format!("adds, changes or activates {}", hazard.what) }
    }

    pub(super) fn describe(&self, culprit: &str, new: &Document) -> String {
        format!(
            "{culprit} {}, at line {} of the result. Code cannot be added or changed this way: get the effect \
             with markup and CSS, or edit the file with your own tools and call record_edit.",
            self.what,
            new.tree().line_of(self.place.start)
        )
    }
}

pub(super) fn dangers(batch: &Batch, new: &Document, attempt: &Attempt) -> Vec<String> {
    let (before, after) = (batch.old.written(), new.written());
    let mut found = Vec::new();
    // Where the tree is the intended one only the fresh elements can differ, and each target answers for its own.
    for fresh in attempt.comparison.iter().flat_map(|fresh| fresh.chunk_by(|a, b| a.change == b.change)) {
        found.extend(dangers_of(before, &batch.changes[fresh[0].change], after, fresh));
    }
    if found.is_empty() {
        let reaches_further =
            attempt.comparison.is_err() || batch.changes.iter().any(|change| has_reach(before, change));
        found = if reaches_further {
            anywhere(before, after, |_| false)
        } else {
            new_server_code(before, after, |_| false)
        };
    }
    let describe = |danger: &Danger| {
        danger.describe(&batch.label(batch.nearest_patch(new, &attempt.edit, danger.place.clone())), new)
    };
    found.iter().take(MAX_PROBLEMS + 1).map(describe).collect()
}

fn dangers_of(before: &Tree, change: &TreeEdit, after: &Tree, fresh: &[Fresh]) -> Vec<Danger> {
    let held = match change.effect {
        Effect::Attribute { .. } => change.anchor.index()..change.anchor.index() + 1,
        _ => change.nodes.clone(),
    };
    let held = || held.clone().filter_map(|index| before.node_at(index));
    let written = || fresh.iter().map(|fresh| fresh.element);
    let mut found = new_hazards(before, held(), after, written(), |_| false);
    if held().any(|id| is_shield(before, id)) {
        found.extend(unshielded(before, held(), after, written()));
    }
    found
}

/// Whether a change can alter what an element does without rewriting it.
fn has_reach(tree: &Tree, change: &TreeEdit) -> bool {
    let mut holders = once(change.parent).chain(tree.ancestors(change.parent));
    let mut touched = once(change.anchor).chain(change.nodes.clone().filter_map(|index| tree.node_at(index)));
    matches!(change.effect, Effect::Lift)
        || holders.any(|id| matches!(tree.name(id), "script" | "noscript"))
        || touched.any(|id| is_policy(tree, id))
}

/// Compares whole pages. `is_excused` passes over a place in the new one.
pub(super) fn anywhere(
    before: &Tree,
    after: &Tree,
    is_excused: impl Fn(&Range<usize>) -> bool,
) -> Vec<Danger> {
    let all = |tree: &Tree| tree.stored_subtree(NodeId::DOCUMENT);
    let mut found = new_hazards(before, all(before), after, all(after), &is_excused);
    found.extend(new_server_code(before, after, &is_excused));
    let others =
        unshielded(before, all(before), after, all(after)).into_iter().chain(lost_policy(before, after));
    found.extend(others.filter(|danger| !is_excused(&danger.place)));
    found
}

fn new_hazards(
    before: &Tree,
    held: impl Iterator<Item = NodeId>,
    after: &Tree,
    written: impl Iterator<Item = NodeId>,
    is_excused: impl Fn(&Range<usize>) -> bool,
) -> Vec<Danger> {
    let mut found = hazards(after, written);
    found.retain(|hazard| !is_excused(&after.span(hazard.element)));
    if !found.is_empty() {
        let mut had = Allowance::of(hazards(before, held).into_iter().map(|hazard| hazard.identity));
        found.retain(|hazard| !had.excuses(&hazard.identity) && !had.excuses(&hazard.identity.unconfined()));
    }
    found.into_iter().take(MAX_PROBLEMS + 1).map(|hazard| Danger::of(hazard, after)).collect()
}

fn new_server_code(before: &Tree, after: &Tree, is_excused: impl Fn(&Range<usize>) -> bool) -> Vec<Danger> {
    let (old, new) = (before.source(), after.source());
    let mut blocks = server_code::blocks(new);
    if !blocks.is_empty() {
        let mut had = Allowance::of(server_code::blocks(old).into_iter().map(|block| &old[block]));
        blocks.retain(|block| !is_excused(block) && !had.excuses(&&new[block.clone()]));
    }
    let danger = |place: Range<usize>| Danger {
        what: format!("adds or changes the server-side code `{}`", abridge(&new[place.clone()], 40)),
        place,
    };
    blocks.into_iter().take(MAX_PROBLEMS + 1).map(danger).collect()
}

/// Code that stays as it was, but loses the attribute or plain `<template>` that kept it from running.
fn unshielded(
    before: &Tree,
    held: impl Iterator<Item = NodeId>,
    after: &Tree,
    written: impl Iterator<Item = NodeId>,
) -> Option<Danger> {
    let mut shielded =
        Allowance::of(code_under(before, held, true).into_iter().map(|hazard| hazard.identity));
    if shielded.0.is_empty() {
        return None;
    }
    let written: Vec<NodeId> = written.collect();
    code_under(after, written.iter().copied(), true)
        .iter()
        .for_each(|still| _ = shielded.excuses(&still.identity));
    let bare = code_under(after, written.into_iter(), false)
        .into_iter()
        .find(|bare| shielded.excuses(&bare.identity));
    bare.map(|hazard| Danger::of(hazard, after))
}

/// The hazards in and under these nodes that lie under a shield, or those that do not.
fn code_under(tree: &Tree, nodes: impl Iterator<Item = NodeId>, shielded: bool) -> Vec<Hazard> {
    let mut roots: Vec<NodeId> = nodes.collect();
    roots.dedup_by(|inner, root| tree.contains(*root, *inner));
    let mut shield_end = 0;
    let chosen = roots.into_iter().flat_map(|root| tree.stored_subtree(root)).filter(|&id| {
        if id.index() >= shield_end && is_shield(tree, id) {
            shield_end = tree.subtree_end(id);
        }
        (id.index() < shield_end) == shielded
    });
    hazards(tree, chosen)
}

fn is_shield(tree: &Tree, id: NodeId) -> bool {
    tree.attributes(id).any(|attribute| SHIELDS.contains(&attribute.name))
        || (tree.is_template(id) && tree.attribute(id, "shadowrootmode").is_none())
}

fn is_policy(tree: &Tree, id: NodeId) -> bool {
    has_directive(tree, id, "content-security-policy")
}

/// Code that a policy governed, and governs no longer: the policy is gone, changed, or comes after it.
fn lost_policy(before: &Tree, after: &Tree) -> Option<Danger> {
    let old = policies(before);
    if old.is_empty() {
        return None;
    }
    let (new, had, has) =
        (policies(after), hazards(before, before.elements()), hazards(after, after.elements()));
    let ungoverned = |code: &[Hazard], policy: NodeId| code.partition_point(|hazard| hazard.element < policy);
    let hazard = old.iter().find_map(|(content, &policy)| {
        let now = new.get(content).map_or(has.len(), |&policy| ungoverned(&has, policy));
        has[..now].last().filter(|_| now > ungoverned(&had, policy))
    })?;
    let what = format!("frees {} from the page's Content-Security-Policy", hazard.what);
    Some(Danger { place: after.span(hazard.element), what })
}

/// Each policy in force, with the first element that states it.
fn policies(tree: &Tree) -> BTreeMap<Option<&str>, NodeId> {
    let in_force = |&id: &NodeId| is_policy(tree, id) && tree.name(tree.node(id).parent) == "head";
    tree.stored_subtree(NodeId::DOCUMENT)
        .rev()
        .filter(in_force)
        .map(|id| (tree.attribute(id, "content"), id))
        .collect()
}
