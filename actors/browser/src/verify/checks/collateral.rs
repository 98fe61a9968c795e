//! Things outside the targets that changed their look.
//!
//! Pixels alone cannot say: text that moves by a fraction of a pixel is drawn anew. So a change of computed
//! style counts unless the pixels deny it, and a change of pixels counts only where nothing else explains it.

use agentic_html_model::FindingKind;

use super::{Fault, and_others, by_cause};
use crate::Rect;
use crate::render::{Node, Paints, Property};
use crate::verify::scene::{Scene, Side};

/// Resampling and neighbours' shadows stay within this much of a channel.
const TOLERANCE: u8 = 40;
const REDRAWN_SHARE: f32 = 0.08;
/// Each one that differs costs a walk of the page.
const MAX_REDRAWS: usize = 200;

pub(super) fn check(scene: &Scene) -> Vec<Fault> {
    let Scene { before, after, .. } = scene;
    let mut redraws = 0;
    let changed = after.layout().indices().filter(|&node| !after.targeted[node]).filter_map(|node| {
        let change = match after.partner[node] {
            Some(old) if before.targeted[old] => None,
            Some(old) if before[old].is_painted() && after[node].is_painted() => {
                restyled(scene, old, node).or_else(|| redrawn(scene, old, node, &mut redraws))
            }
            Some(old) if before[old].leaves_mark() => Some("it disappeared".to_owned()),
            _ => after[node].leaves_mark().then(|| "it appeared".to_owned()),
        };
        Some((node, change?))
    });
    let gone =
        before.layout().indices().filter(|&old| before.partner[old].is_none() && !before.targeted[old]);
    let emptied = gone.filter(|&old| before[old].leaves_mark()).filter_map(|old| {
        let host = before.layout().lineage(old).find_map(|old| before.partner[old])?;
        (!after.targeted[host]).then(|| (host, format!("it lost its {:.30}", before[old].name)))
    });

    let fault = |(node, change, count)| {
        let old_place = || after.partner.get(node).copied().flatten().map(|old| before.layout().extent(old));
        let region = Some(after.layout().extent(node)).filter(|area| !area.is_empty()).or_else(old_place);
        let message = format!(
            "{}{} is outside the edit, but {change}. Look for a rule that depends on its neighbours or a style \
             that leaks; if the change is meant, list it in expect.",
            after.name(node),
            and_others(count),
        );
        Fault { kind: FindingKind::Collateral, node, region: region.unwrap_or_default(), message, count }
    };
    by_cause(scene, changed.chain(emptied), String::clone).map(fault).collect()
}

/// How a node that both versions paint has changed its look, if it has.
pub(in crate::verify) fn restyled(scene: &Scene, old: usize, new: usize) -> Option<String> {
    let (was, is) = (&scene.before[old], &scene.after[new]);
    let mut changes = Vec::new();
    if was.style != is.style {
        let differing = Property::ALL.iter().filter(|&&property| was.value(property) != is.value(property));
        changes.extend(differing.filter(|&&property| shows(scene, old, new, property)).take(3).map(
            |&property| {
                format!(
                    "its {} went from {:.80} to {:.80}",
                    property.name(),
                    was.value(property),
                    is.value(property)
                )
            },
        ));
    }
    if was.asked_size != is.asked_size && !was.rect.same_size(is.rect) && has_visible_box(is) {
        let [from, to] = [was, is].map(|node| node.asked_size.as_deref().unwrap_or("auto"));
        changes.push(format!("its size went from {from:.40} to {to:.40}"));
    }
    // A marker or a counter that is renumbered has only made room.
    if changes.is_empty() && was.text != is.text && !is.is_pseudo() && (was.has_text() || is.has_text()) {
        changes.push("its text changed".to_owned());
    }
    if changes.is_empty() {
        return None;
    }
    let (from, to) = (scene.before.layout().extent(old), scene.after.layout().extent(new));
    // With a margin, for shadows and outlines.
    let same_pixels = || scene.difference(from.grow(4.0, 4.0), to.grow(4.0, 4.0), 0) == Some(0.0);
    let is_seen = !scene.after.seen(new).is_empty();
    let is_unchanged = from.is_empty() && to.is_empty() || is_seen && from.same_size(to) && same_pixels();
    (!is_unchanged).then(|| changes.join(" and "))
}

/// Whether a change in a property can be seen on this node.
fn shows(scene: &Scene, old: usize, new: usize, property: Property) -> bool {
    let (was, is) = (&scene.before[old], &scene.after[new]);
    let parent_width = |side: &Side, node: &Node| node.parent.map(|parent| side[parent].rect.width);
    match (property, property.paints()) {
        // It follows `color` unless it is set.
        (Property::TextFill, _) if was.value(Property::Color) != is.value(Property::Color) => false,
        // A percentage is reported in pixels, so it changes when the parent reflows.
        (Property::Padding, _) if parent_width(&scene.before, was) != parent_width(&scene.after, is) => false,
        (Property::ListStyle, _) => is.value(Property::Display) == "list-item",
        (Property::Transform, _) => shape_of(was) != shape_of(is),
        (Property::Rotate, _) | (_, Paints::Box | Paints::Everything) => true,
        (_, Paints::Text) => was.has_text() || is.has_text() || is.is_field(),
        (_, Paints::Edge(width)) => is.value(width) != "0px",
        (_, Paints::Spacing) => has_visible_box(is),
        (_, Paints::Shape) => is.in_svg,
        (_, Paints::Nothing) => false,
    }
}

fn has_visible_box(node: &Node) -> bool {
    node.is_replaced() || node.style.as_ref().is_some_and(|style| style.paints_box())
}

/// A transform's scale and turn, without its movement.
fn shape_of(node: &Node) -> Vec<&str> {
    let entries = node.value(Property::Transform).strip_prefix("matrix(").unwrap_or("1, 0, 0, 1");
    entries.split(", ").take(4).collect()
}

/// Catches what no recorded property accounts for: a canvas, a shared SVG symbol, a rare property.
fn redrawn(scene: &Scene, old: usize, new: usize, redraws: &mut usize) -> Option<String> {
    let Scene { before, after, .. } = scene;
    let (was, is) = (&before[old], &after[new]);
    let (from, to) = match (&was.lines[..], &is.lines[..]) {
        _ if is.is_replaced() => (was.rect, is.rect),
        ([from, ..], [to, ..]) if was.text == is.text && was.lines.len() == is.lines.len() => (*from, *to),
        _ => return None,
    };
    let on_same_phase = |a: f32, b: f32| ((a - b) - (a - b).round()).abs() < 0.01;
    let in_view = |side: &Side, node, area: Rect| side.seen(node).intersect(area).same_size(area);
    let is_comparable = from.same_size(to)
        && on_same_phase(from.x, to.x)
        && (on_same_phase(from.y, to.y) || !is.is_replaced())
        && in_view(before, old, from)
        && in_view(after, new, to);
    // A line of text snaps to a row of pixels, one way or the other.
    let differs = |down| scene.difference(from, to.shift(0.0, down), TOLERANCE) > Some(REDRAWN_SHARE);
    if !is_comparable || is.irregular || *redraws >= MAX_REDRAWS || ![0.0, -1.0, 1.0].into_iter().all(differs)
    {
        return None;
    }
    *redraws += 1;
    let has_moved = from != to;
    let is_its_own = stands_alone(before, old, from, has_moved) && stands_alone(after, new, to, has_moved);
    is_its_own.then(|| "it is drawn differently".to_owned())
}

/// Whether the pixels of an area are the node's own, on a ground that is the same wherever it goes.
fn stands_alone(side: &Side, node: usize, area: Rect, has_moved: bool) -> bool {
    let layout = side.layout();
    let holds_target = layout.subtree(node).any(|inner| side.targeted[inner]);
    let plain_ground = layout.lineage(node).skip(1).map(|outer| &layout[outer]).all(|outer| {
        let Some(style) = outer.style.as_ref().filter(|style| style.paints_box()) else { return true };
        let is_uneven = style.has(Property::BackgroundImage);
        !is_uneven && outer.rect.intersect(area).same_size(area)
    });
    let intrudes = |other: usize| {
        let marks = || match &layout[other] {
            inline if inline.value(Property::Display) == "inline" && !inline.is_replaced() => {
                inline.ink().any(|it| it.touches(area))
            }
            block => block.shown().touches(area),
        };
        !layout.are_kin(node, other) && layout[other].leaves_mark() && marks()
    };
    let is_scaled = layout.lineage(node).any(|outer| shape_of(&layout[outer]) != ["1", "0", "0", "1"]);
    let is_resampled = is_scaled && has_moved;
    !holds_target && !is_resampled && plain_ground && !layout.indices().any(intrudes)
}
