//! Where on the page an edit is. A variable, a script or a picture may reach anything, so the renders must say.

use super::checks::restyled;
use super::intent::{Aim, Target};
use super::scene::{Scene, Side};
use crate::Rect;
use crate::render::Property;

/// Whether a node of one side has changed in some way.
type Sign = fn(&Scene, &Side, usize) -> bool;

/// What the pictures of the edit should show: markup that was edited, or else what changed its look.
pub(super) fn subject(scene: &Scene) -> Option<(&Side, usize, Rect)> {
    let mut targets: Vec<_> = scene.intent.targets.iter().collect();
    targets.sort_by_key(|target| !target.should_show());
    let is_markup = |target: &&&Target| target.should_show() && !matches!(target.aim, Aim::Rules(_));
    let changed = || {
        let (side, node) = first_change(scene, |side, node| !side.seen(node).is_empty())?;
        Some((side, node, side.layout().extent(node)))
    };
    let edited = targets.iter().filter(is_markup).find_map(|target| scene.place(target));
    edited.or_else(changed).or_else(|| targets.iter().find_map(|target| scene.place(target)))
}

/// What changed out of view, when nothing in view did.
pub(super) fn missed_change(scene: &Scene) -> Option<Target> {
    if !scene.has_same_pixels() || scene.has_same_layout() {
        return None;
    }
    let is_missed = |side: &Side, node| scene.is_later(side) && side.seen(node).is_empty();
    let (side, node) = first_change(scene, is_missed)?;
    Some(Target { elements: vec![scene.intent.element(side.element(node))], aim: Aim::Structure })
}

/// Among the targets, by the plainest sign. What the caller expected to change comes first.
fn first_change(scene: &Scene, admits: impl Fn(&Side, usize) -> bool) -> Option<(&Side, usize)> {
    let signs: [(&Side, Sign); 5] = [
        (&scene.after, is_restyled),
        (&scene.after, is_alone),
        (&scene.before, is_alone),
        (&scene.after, is_repainted),
        (&scene.after, has_moved),
    ];
    [true, false].into_iter().find_map(|is_expected| {
        signs.into_iter().find_map(|(side, sign)| {
            let is_candidate = |&node: &usize| {
                side.targeted[node] && side.expected[node] == is_expected && side[node].leaves_mark()
            };
            let mut nodes = side.layout().indices().filter(is_candidate);
            Some((side, nodes.find(|&node| admits(side, node) && sign(scene, side, node))?))
        })
    })
}

fn is_restyled(scene: &Scene, side: &Side, node: usize) -> bool {
    side.partner[node]
        .is_some_and(|old| scene.before[old].is_painted() && restyled(scene, old, node).is_some())
}

/// It has appeared, or disappeared.
fn is_alone(scene: &Scene, side: &Side, node: usize) -> bool {
    side.partner[node].is_none_or(|twin| !scene.opposite(side)[twin].leaves_mark())
}

fn is_repainted(scene: &Scene, side: &Side, node: usize) -> bool {
    let is_picture = side[node].is_replaced() || side[node].value(Property::BackgroundImage).contains("url(");
    let differs = |old: usize| scene.difference(scene.before[old].rect, side[node].rect, 0) > Some(0.0);
    is_picture && side.partner[node].is_some_and(differs)
}

fn has_moved(scene: &Scene, side: &Side, node: usize) -> bool {
    let is = &side[node];
    // A box that holds others grows with them.
    let is_innermost = is.has_text() || is.end == node + 1;
    let was = side.partner[node].map(|old| &scene.before[old]);
    is_innermost && was.is_some_and(|was| was.rect != is.rect || was.lines != is.lines)
}
