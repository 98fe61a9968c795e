//! The margins, gaps and widths that put each node where it was drawn, and give way in a narrower window.
//!
//! Each function sets the `parent`'s part, and returns that of its nodes.

use super::{
    boxes::{SLACK, inset},
    layout::Node,
    nesting::Piece,
    style::{Style, When},
};
use crate::Rect;

/// A space up to this wide stays as it is in any window.
const SMALL: f64 = 24.0;
/// What a block keeps between itself and the edge, if it was not drawn touching it.
const GUTTER: f64 = 16.0;
/// The widest gap of a row gives way first, if it is at least this wide.
const ELASTIC: f64 = 48.0;
/// When its row wraps, a cell of at least this width fills its line.
const FILLS: f64 = 200.0;

#[derive(Clone, Copy)]
pub(super) struct Placer {
    pub(super) frame_width: f64,
}

impl Placer {
    /// A width that shrinks with the window.
    fn space(self, width: f64) -> String {
        match width <= SMALL {
            true => px(width),
            false => format!("min({width}px, {}vw)", (width / self.frame_width * 1e4).ceil() / 100.0),
        }
    }

    /// Nodes one above the other, in `area`.
    pub(super) fn stack(self, nodes: &[Node], area: Rect, parent: &mut Style) -> Vec<Style> {
        let (Some(first), Some(last)) = (nodes.first(), nodes.last()) else { return Vec::new() };
        let margins = nodes.iter().map(|node| (node.rect.x - area.x).min(area.right() - node.rect.right()));
        let side = margins.fold(SMALL.max((area.width / 8.0).floor()), f64::min).max(0.0);
        let top = (first.rect.y - area.y).max(0.0);
        let bottom = (area.bottom() - last.rect.bottom()).clamp(0.0, SMALL);
        if top + side + bottom > 0.0 {
            parent.always(format!("padding: {} {} {}", px(top), self.space(side), px(bottom)));
        }
        let gaps = gaps(nodes, |rect| (rect.y, rect.bottom()));
        let shared = shared_gap(&gaps).inspect(|gap| parent.always(format!("gap: {gap}px")));
        let place = |(node, gap): (&Node, f64)| {
            let mut style = across(node.rect, inset(area, side, 0.0), (GUTTER - side).max(0.0));
            if shared.is_none() && gap != 0.0 {
                style.always(format!("margin-top: {gap}px"));
            }
            style
        };
        nodes.iter().zip([0.0].into_iter().chain(gaps)).map(place).collect()
    }

    /// Nodes side by side, which fill `area`. `when` is when they do not wrap.
    pub(super) fn row(self, cells: &[Node], area: Rect, when: When, parent: &mut Style) -> Vec<Style> {
        let mut styles: Vec<_> = cells.iter().map(cell).collect();
        let gaps = gaps(cells, |rect| (rect.x, rect.right()));
        let widest = (0..gaps.len()).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]));
        match shared_gap(&gaps) {
            Some(gap) => parent.set(when, format!("gap: {}", self.space(gap))),
            None => {
                for (index, &gap) in gaps.iter().enumerate().filter(|(_, gap)| **gap != 0.0) {
                    if Some(index) == widest && gap >= ELASTIC {
                        styles[index].set(when, format!("margin-right: {GUTTER}px"));
                        styles[index + 1].set(when, "margin-left: auto");
                    } else {
                        styles[index + 1].set(when, format!("margin-left: {}", self.space(gap)));
                    }
                }
            }
        }
        let lowered = || cells.iter().map(|cell| cell.rect.y - area.y);
        let is_centred = cells.iter().all(|cell| (cell.rect.centre().1 - area.centre().1).abs() <= 1.0)
            && cells.iter().any(|cell| cell.rect.height == area.height);
        if is_centred && lowered().any(|by| by > 0.0) {
            parent.always("align-items: center");
        } else {
            for (style, by) in styles.iter_mut().zip(lowered()).filter(|(_, by)| *by > 0.0) {
                style.set(when, format!("margin-top: {by}px"));
            }
        }
        styles
    }
}

/// Nodes that fill `area` in any pattern. A grid line runs wherever one of them starts.
pub(super) fn grid(cells: &[Node], area: Rect, parent: &mut Style) -> Vec<Style> {
    let lines = |start: fn(Rect) -> f64, end: f64| {
        let mut lines: Vec<_> = cells.iter().map(|cell| start(cell.rect)).chain([end]).collect();
        lines.sort_by(f64::total_cmp);
        lines.dedup();
        lines
    };
    let (columns, rows) = (lines(|rect| rect.x, area.right()), lines(|rect| rect.y, area.bottom()));
    let tracks = |lines: &[f64], track: fn(f64) -> String| {
        lines.windows(2).map(|pair| track(pair[1] - pair[0])).collect::<Vec<_>>().join(" ")
    };
    parent.always(format!(
        "grid-template-columns: {}",
        tracks(&columns, |width| format!("minmax(0, {width}fr)"))
    ));
    parent.always(format!("grid-template-rows: {}", tracks(&rows, |it| format!("minmax({it}px, auto)"))));
    let place = |node: &Node| {
        let line = |lines: &[f64], at: f64| lines.partition_point(|&line| line < at) + 1;
        let (top, bottom) = (line(&rows, node.rect.y), line(&rows, node.rect.bottom()));
        let (left, right) = (line(&columns, node.rect.x), line(&columns, node.rect.right()));
        let mut style = cell(node);
        style.always(format!("grid-area: {top} / {left} / {bottom} / {right}"));
        style
    };
    cells.iter().map(place).collect()
}

/// A box that is out of the flow in `area`. It follows the nearest corner of its `host`, and stays in `area`.
pub(super) fn overlay(rect: Rect, area: Rect, host: Option<&Piece>) -> Style {
    let (mut style, width) = (Style::default(), rect.width);
    let share = ((rect.x - area.x) / (area.width - width).max(1.0) * 1e4).round() / 1e4;
    style.always(format!("top: {}", px(rect.y - area.y)));
    style.always(format!("left: max(0px, (100% - {width}px) * {share})"));
    style.always(format!("width: {width}px"));
    if let Some(host) = host {
        let from = |edge: &str, by: f64| {
            format!("anchor({edge}) {} {}px", if by < 0.0 { '-' } else { '+' }, by.abs())
        };
        let ((x, y), (middle_x, middle_y)) = (rect.centre(), host.rect.centre());
        let left = match x > middle_x {
            true => from("right", rect.x - host.rect.right()),
            false => from("left", rect.x - host.rect.x),
        };
        let top = match y > middle_y {
            true => from("bottom", rect.y - host.rect.bottom()),
            false => from("top", rect.y - host.rect.y),
        };
        style.set(When::Anchoring, format!("position-anchor: --{}", host.id()));
        style.set(When::Anchoring, format!("top: calc({top})"));
        style.set(When::Anchoring, format!("left: clamp(0px, {left}, 100% - {width}px)"));
    }
    style
}

/// A node's width and its side in a stack. It keeps up to `gutter` clear on both sides.
fn across(rect: Rect, area: Rect, gutter: f64) -> Style {
    let (mut style, width) = (Style::default(), rect.width);
    let (before, after) = (rect.x - area.x, area.right() - rect.right());
    if before + after <= 0.0 {
        return style;
    }
    let gutter = gutter.min(before).min(after).max(0.0);
    style.always(format!("width: {width}px"));
    if gutter > 0.0 {
        style.always(format!("max-width: calc(100% - {}px)", 2.0 * gutter));
    }
    if (before - after).abs() <= 1.0 {
        style.always("margin-inline: auto");
    } else if after <= 0.0 {
        style.always("margin-left: auto");
    } else {
        if gutter > 0.0 {
            style.always(format!("margin-left: {gutter}px"));
        }
        if before > gutter {
            let room = format!("100% - {}px", width + gutter);
            style.set(When::Wide, format!("margin-left: clamp({gutter}px, {room}, {before}px)"));
        }
    }
    style
}

fn cell(node: &Node) -> Style {
    let mut style = Style::default();
    style.always(format!("width: {}px", node.rect.width));
    if node.rect.width >= FILLS {
        style.set(When::Narrow, "flex-grow: 1");
    } else if node.rect.width <= 2.0 * SLACK {
        style.always("flex: none");
    }
    style
}

/// Between each node and the next. One is negative where they overlap a little.
fn gaps(nodes: &[Node], span: fn(Rect) -> (f64, f64)) -> Vec<f64> {
    nodes.windows(2).map(|pair| span(pair[1].rect).0 - span(pair[0].rect).1).collect()
}

/// The gap, if there are several and all are alike.
fn shared_gap(gaps: &[f64]) -> Option<f64> {
    let (&first, others) = gaps.split_first()?;
    (first > 0.0 && !others.is_empty() && others.iter().all(|&gap| gap == first)).then_some(first)
}

fn px(length: f64) -> String {
    if length == 0.0 { "0".into() } else { format!("{length}px") }
}
