//! Text and pictures that are newly covered.

use std::collections::{BTreeMap, HashMap, HashSet};

use agentic_html_model::FindingKind;

use super::{Fault, and_others, by_cause};
use crate::Rect;
use crate::render::{Layout, Node, Property};
use crate::verify::scene::Scene;

/// Pieces are compared only within bands of the page this tall.
const BAND: f32 = 128.0;
/// Bounds the work on a page that piles everything in one place.
const MAX_PER_BAND: usize = 2000;
const MAX_BANDS: usize = 4096;
/// An overlap is at least this wide and tall, in pixels.
const MIN_SIDE: f32 = 3.0;

/// The most that any one node hides of another.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cover {
    by: usize,
    area: Rect,
    share: f32,
}

/// By the node that is covered.
pub(super) type Covers = BTreeMap<usize, Cover>;

/// A line of text, or a box that hides what is under it.
#[derive(Clone, Copy)]
struct Piece {
    node: usize,
    area: Rect,
    is_text: bool,
}

pub(super) fn check(scene: &Scene, [earlier, later]: &[Covers; 2]) -> Vec<Fault> {
    let Scene { before, after, .. } = scene;
    let hid_text: HashSet<_> =
        earlier.iter().filter(|(old, _)| before[**old].has_text()).map(|(_, it)| it.by).collect();
    let is_new = |node: usize, cover: &Cover| {
        let (old, old_cover) = (after.partner[node], after.partner[cover.by]);
        let was_covered =
            old.and_then(|old| earlier.get(&old)).is_some_and(|it| cover.share < it.share + 0.4);
        // It lay over the page before, and reflow has only put something else under it.
        let is_in_the_way = old_cover.is_some_and(|it| {
            hid_text.contains(&it) && (!after.targeted[cover.by] || before[it].rect == after[cover.by].rect)
        });
        // Words that arrive on a picture, or a picture that arrives behind them, are a caption.
        let is_caption =
            after[node].is_replaced() && (old.is_none() || old_cover.is_none() && after[cover.by].has_text());
        let looks_the_same = old.is_some_and(|old| {
            let (from, to) = (before[old].rect, after[node].rect);
            let source = cover.area.shift(from.x - to.x, from.y - to.y);
            from.same_size(to) && scene.difference(source, cover.area, 16).is_some_and(|share| share < 0.01)
        });
        !(was_covered
            || is_in_the_way
            || is_caption
            || scrolls_clear(scene, node, cover.by)
            || looks_the_same)
    };
    let covered = later.iter().map(|(&node, &cover)| (node, cover));
    let covered: Covers =
        covered.filter(|(node, cover)| !scene.is_restless(cover.by) && is_new(*node, cover)).collect();
    // Two texts that collide cover each other. Say it once, with the edited one on top.
    let rank = |node: usize| (after.targeted[node] && !after.expected[node], node);
    let is_echo = |node, by| rank(node) > rank(by) && covered.get(&by).is_some_and(|other| other.by == node);
    let told = covered.iter().filter(|&(&node, cover)| !after.expected[node] && !is_echo(node, cover.by));

    let fault = |(node, cover, count): (usize, Cover, usize)| {
        let (name, others) = (after.name(node), and_others(count));
        let message = match cover.by == node {
            true => format!("The lines of {name} now run into each other. Give it a larger line-height."),
            false => format!(
                "{name}{others} is now covered by {}. Check the position, size and margins of the two.",
                after.name(cover.by)
            ),
        };
        Fault { kind: FindingKind::Overlap, node, region: cover.area, message, count }
    };
    by_cause(scene, told.map(|(&node, &cover)| (node, cover)), |cover| cover.by).map(fault).collect()
}

/// Whether the cover is a bar that was always there, and from under which the node can be scrolled.
fn scrolls_clear(scene: &Scene, node: usize, cover: usize) -> bool {
    let Scene { before, after, .. } = scene;
    let pins = [node, cover].map(|node| after[node].pinned_by);
    let was_pinned = |&bar: &usize| after.partner[bar].is_some_and(|old| before[old].pinned_by.is_some());
    let window = scene.viewport().height() as f32;
    let can_scroll = |bar: usize| after[bar].rect.y > window / 2.0 && after.layout().height > window;
    let is_scrolled = after.canvas.render.focus.is_some();
    pins[0] != pins[1]
        && pins.into_iter().flatten().filter(was_pinned).any(|bar| is_scrolled || can_scroll(bar))
}

pub(super) fn covers(layout: &Layout) -> Covers {
    let mut bands: HashMap<i32, Vec<Piece>> = HashMap::new();
    let band_of = |y: f32| (y / BAND).floor() as i32;
    for piece in layout.indices().flat_map(|node| pieces(node, &layout[node])) {
        for band in (band_of(piece.area.y)..=band_of(piece.area.bottom())).take(MAX_BANDS) {
            bands.entry(band).or_default().push(piece);
        }
    }
    let mut hidden: BTreeMap<(usize, usize), (Rect, f32)> = BTreeMap::new();
    for (&band, pieces) in &bands {
        let pieces = &pieces[..pieces.len().min(MAX_PER_BAND)];
        for (index, under) in
            pieces.iter().enumerate().filter(|(_, it)| it.is_text || layout[it.node].is_replaced())
        {
            for (_, over) in pieces.iter().enumerate().filter(|&(other, _)| other != index) {
                let area = under.area.intersect(over.area);
                // A pair that shares several bands is counted in the first.
                if area.width.min(area.height) >= MIN_SIDE
                    && band_of(area.y) == band
                    && hides(layout, over, under)
                {
                    let (around, size) = hidden.entry((under.node, over.node)).or_default();
                    (*around, *size) = (around.union(area), *size + area.area());
                }
            }
        }
    }
    let mut covers = Covers::new();
    for ((node, by), (area, size)) in hidden {
        let is_picture = layout[node].is_replaced();
        let share = size
            / if is_picture { layout[node].rect.area() } else { layout[node].ink().map(Rect::area).sum() };
        if (!is_picture || share >= 0.05) && covers.get(&node).is_none_or(|known| known.share < share) {
            covers.insert(node, Cover { by, area, share });
        }
    }
    covers
}

fn pieces(index: usize, node: &Node) -> Vec<Piece> {
    let Some(style) = node.style.as_ref().filter(|_| node.is_painted() && !node.irregular && !node.in_svg)
    else {
        return Vec::new();
    };
    let piece = |area: Rect, is_text| Piece { node: index, area, is_text };
    // Up to the tops of capitals, with which a line of smaller text can collide.
    let lines = node.ink().filter(|_| node.has_text()).map(|line| line.grow(0.0, line.height * 0.1));
    let lines = lines.map(|line| piece(line.intersect(node.inner.port), true));
    let is_filled = style.has(Property::BackgroundImage) || node.is_replaced();
    let is_opaque = node.opacity * if is_filled { 1.0 } else { style.background_alpha() } >= 0.4;
    // The bounds of an inline box that wraps take in its neighbours.
    let is_block = node.is_replaced() || &style[Property::Display] != "inline";
    let block = (is_opaque && is_block).then(|| piece(node.rect.intersect(node.outer.port), false));
    lines.chain(block).filter(|piece| !piece.area.is_empty()).collect()
}

fn hides(layout: &Layout, over: &Piece, under: &Piece) -> bool {
    let (top, bottom) = (&layout[over.node], &layout[under.node]);
    if over.is_text && under.is_text {
        // Either way up, neither can be read. Pieces of one line may touch.
        return (over.node != under.node || over.area.y != under.area.y) && !is_composed(layout, over, under);
    }
    if top.order != bottom.order {
        return top.order > bottom.order;
    }
    // Within a layer, blocks' backgrounds go under all text. What is painted as a unit goes in its turn.
    let is_unit = |node: usize| {
        let is_item = |parent: usize| {
            ["flex", "grid"].iter().any(|it| layout[parent].value(Property::Display).ends_with(it))
        };
        layout[node].value(Property::Display).starts_with("inline")
            || layout[node].parent.is_some_and(is_item)
    };
    let mut apart = layout.lineage(over.node).take_while(|&outer| !layout.are_kin(outer, under.node));
    over.node > under.node && (over.is_text || top.is_replaced() || apart.any(is_unit))
}

/// Whether two texts are set together on purpose: stacked icons, or letters that are kerned, as in a logo.
fn is_composed(layout: &Layout, over: &Piece, under: &Piece) -> bool {
    let [top, bottom] = [over, under].map(|piece| &layout[piece.node]);
    let is_icon = |node: &Node| node.is_pseudo() && !node.text.chars().any(char::is_alphanumeric);
    let shared = over.area.intersect(under.area).width;
    let is_kerned = over.node != under.node
        && layout.are_kin(over.node, under.node)
        && shared < over.area.height.max(under.area.height) / 2.0
        && shared < over.area.width.min(under.area.width) * 0.75;
    is_icon(top) && is_icon(bottom) || is_kerned
}
