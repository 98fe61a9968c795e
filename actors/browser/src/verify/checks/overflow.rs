//! A page that newly scrolls sideways, and text that is newly cut off.

use std::collections::HashSet;

use agentic_html_model::FindingKind;

use super::{Fault, and_others, by_cause};
use crate::Rect;
use crate::render::Node;
use crate::verify::scene::Scene;

/// About a third of a letter, in square pixels.
const NOTICEABLE_LOSS: f32 = 24.0;

pub(super) fn sideways(scene: &Scene) -> Option<Fault> {
    let Scene { before, after, .. } = scene;
    let (was, is, width) =
        (before.layout().sideways, after.layout().sideways, scene.viewport().width() as f32);
    // A page that scrolled already has the fault, unless something that fitted now reaches much further.
    if is <= if was > 1.0 { was + width / 4.0 } else { 1.0 } {
        return None;
    }
    let reach = |node: &Node| {
        let area = node.shown().intersect(node.outer.port);
        if area.is_empty() { 0.0 } else { (area.right() - width).max(-area.x) }
    };
    let fitted = |node: usize| after.partner[node].is_none_or(|old| reach(&before[old]) <= 1.0);
    let culprits =
        after.layout().indices().filter(|&node| reach(&after[node]) > was.max(1.0) && fitted(node));
    let culprit = culprits.min_by_key(|&node| !after.targeted[node]);
    // What cannot be seen widens the page too, and so does a margin.
    let unseen = || {
        let mut nodes = after.layout().indices();
        nodes.find(|&node| {
            (after[node].rect.intersect(after[node].outer.port).right() - width - is).abs() < 1.0
        })
    };
    let suspect = || (was <= 1.0).then(|| unseen().unwrap_or_else(|| after.first_target()));
    let node = culprit.or_else(suspect).filter(|&node| !scene.is_restless(node))?;
    let message = format!(
        "The page now scrolls {is:.0} px sideways at {}: {} reaches past the window's edge. Let it wrap, or \
         give it a max-width of 100%.",
        scene.viewport(),
        after.name(node),
    );
    Some(Fault { kind: FindingKind::Overflow, node, region: after[node].shown(), message, count: 1 })
}

pub(super) fn clipped(scene: &Scene) -> Vec<Fault> {
    let Scene { before, after, .. } = scene;
    let cut_before = before.layout().nodes.iter().filter(|node| lost_share(node).is_some());
    let cutters: HashSet<_> = cut_before.filter_map(|node| before.partner[node.inner.clipper?]).collect();
    let newly_cut = after.layout().indices().filter_map(|node| {
        let (share, clipper) = (lost_share(&after[node])?, after[node].inner.clipper);
        let earlier = after.partner[node].map(|old| &before[old]).filter(|old| old.has_text());
        let (is_target, is_all_lost) = (after.targeted[node], share > 0.999);
        // A carousel hides a new slide as it did the others.
        let as_usual = clipper.is_some_and(|it| cutters.contains(&it))
            && (!is_target || is_all_lost && earlier.is_none());
        let is_put_away = is_target && is_all_lost && clipper.is_none() && after[node].rect.x < -1000.0;
        let is_old = earlier.is_some_and(|old| lost_share(old).is_some());
        (!is_old && !as_usual && !is_put_away).then_some((node, (clipper, share)))
    });
    let fault = |(node, (clipper, share), count): (usize, (Option<usize>, f32), usize)| {
        let by =
            clipper.map_or("the edge of the page".to_owned(), |it| format!("the box of {}", after.name(it)));
        let message = format!(
            "{:.0}% of the text in {}{} is now cut off by {by}. Give it more room, let it wrap, or shorten it.",
            (share * 100.0).ceil(),
            after.name(node),
            and_others(count),
        );
        let region = Rect::around(after[node].lines.iter().copied());
        Fault { kind: FindingKind::Overflow, node, region, message, count }
    };
    by_cause(scene, newly_cut, |&(clipper, _)| clipper).map(fault).collect()
}

/// How much of a node's text no scrolling can reach, if that is enough to notice.
fn lost_share(node: &Node) -> Option<f32> {
    let lost: f32 = node.ink().map(|line| line.area() - line.intersect(node.inner.clip).area()).sum();
    let counts = lost > NOTICEABLE_LOSS && node.has_text() && !node.irregular && !node.in_svg;
    counts.then(|| lost / node.ink().map(Rect::area).sum::<f32>())
}
