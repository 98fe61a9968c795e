//! Bars, pictures and fields that the layout has squeezed to nothing. Text would overflow, but these just go.

use agentic_html_model::FindingKind;

use super::{Fault, and_others, by_cause};
use crate::render::{Layout, Node, Property};
use crate::verify::scene::Scene;

/// In pixels, a box this long is hard to miss, and one this short is hard to see.
const PLAIN: f32 = 16.0;
const SLIVER: f32 = 4.0;

pub(super) fn check(scene: &Scene) -> Vec<Fault> {
    let Scene { before, after, .. } = scene;
    let crushed = after.layout().indices().filter_map(|node| {
        let old = after.partner[node]?;
        let (was, is) = (&before[old], &after[node]);
        // An edit may mean to make a bar short, but not to lose it.
        let least = if after.targeted[node] { 0.5 } else { SLIVER };
        let lost_width = was.rect.width >= PLAIN && is.rect.width < least;
        let lost_height = was.rect.width >= PLAIN && was.rect.height >= SLIVER && is.rect.height < 0.5;
        let is_the_same_thing = was.picture == is.picture && was.end - old == is.end - node;
        let counts = (lost_width || lost_height)
            && is_the_same_thing
            && is.is_painted()
            && is_figure(before.layout(), old)
            && is_figure(after.layout(), node)
            && !was.shown().is_empty()
            && !after.expected[node]
            && !after.layout().lineage(node).any(|outer| is_folded(&after[outer]));
        counts.then_some((node, old))
    });
    let fault = |(node, old, count): (usize, usize, usize)| {
        let (from, to) = (before[old].rect, after[node].rect);
        let message = format!(
            "{}{} is squeezed from {:.0}×{:.0} px to {:.0}×{:.0}. Give it a size of its own, or leave it more room.",
            after.name(node),
            and_others(count),
            from.width,
            from.height,
            to.width,
            to.height,
        );
        let kind = if after.targeted[node] { FindingKind::Overflow } else { FindingKind::Collateral };
        Fault { kind, node, region: from.shift(to.x - from.x, to.y - from.y), message, count }
    };
    by_cause(scene, crushed, |_| ()).map(fault).collect()
}

/// Whether its box is all there is to see of it.
fn is_figure(layout: &Layout, index: usize) -> bool {
    let node = &layout[index];
    let is_filled = |node: &&Node| node.style.as_ref().is_some_and(|style| style.background_alpha() > 0.0);
    let ground = layout.lineage(index).skip(1).map(|outer| &layout[outer]).find(is_filled);
    let ground = ground.map_or("rgb(255, 255, 255)", |it| it.value(Property::Background));
    let stands_out = is_filled(&node) && node.value(Property::Background) != ground
        || node.style.as_ref().is_some_and(|style| style.has(Property::BackgroundImage));
    let is_drawn = node.is_replaced() || matches!(node.name.as_str(), "progress" | "meter");
    is_drawn || stands_out && !node.in_svg && layout.subtree(index).all(|inner| !layout[inner].has_text())
}

/// Whether a style asks for it to have no size.
fn is_folded(node: &Node) -> bool {
    let transform = node.value(Property::Transform);
    node.asked_size.as_deref().is_some_and(|size| size.split(" by ").any(|side| side == "0"))
        || transform.starts_with("matrix(0, 0,")
        || transform.starts_with("matrix(1, 0, 0, 0,")
}
