//! The ways in which an edit can do harm. Each check reports only what is new in the later version.

mod broken;
mod collateral;
mod contrast;
mod crushed;
mod overflow;
mod overlap;

use std::collections::HashMap;
use std::hash::Hash;

use agentic_html_model::FindingKind;

use super::scene::Scene;
use crate::Rect;
pub(super) use collateral::restyled;

/// Of each kind, in one scene. An agent fixes the first few and looks again.
const MAX_FAULTS: usize = 5;

/// A finding as a check sees it.
pub(super) struct Fault {
    pub kind: FindingKind,
    /// In the later version.
    pub node: usize,
    pub region: Rect,
    pub message: String,
    /// How many nodes it stands for.
    pub count: usize,
}

pub(super) fn run(scene: &Scene) -> Vec<Fault> {
    let covers = [&scene.before, &scene.after].map(|side| overlap::covers(side.layout()));
    // What broke is the likely cause of the rest, so it comes first.
    let mut faults = broken::check(scene);
    faults.extend(collateral::check(scene));
    faults.extend(crushed::check(scene));
    faults.extend(overflow::sideways(scene));
    faults.extend(overflow::clipped(scene));
    faults.extend(overlap::check(scene, &covers));
    faults.extend(contrast::check(scene, &covers));
    faults
}

/// The first of each group with one cause, and the group's size. Nodes that differ by chance are left out.
fn by_cause<T, K: Eq + Hash>(
    scene: &Scene,
    found: impl Iterator<Item = (usize, T)>,
    cause: impl Fn(&T) -> K,
) -> impl Iterator<Item = (usize, T, usize)> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for (node, detail) in found.filter(|&(node, _)| !scene.is_restless(node)) {
        let place = *places.entry(cause(&detail)).or_insert(groups.len());
        if place == groups.len() {
            groups.push((node, detail, 0));
        }
        groups[place].2 += 1;
    }
    groups.into_iter().take(MAX_FAULTS)
}

/// To follow the name of a group's first node.
fn and_others(count: usize) -> String {
    if count > 1 { format!(" (and {} more)", count - 1) } else { String::new() }
}
