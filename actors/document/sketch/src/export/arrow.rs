//! The curve of a flow, as the canvas's `arrow.js` lays it.

use super::short;
use crate::Rect;

type Point = (f64, f64);

pub(super) struct Arrow([Point; 4]);

impl Arrow {
    /// From `source`, which is the frame `from` or a block in it, to the frame `to`.
    pub(super) fn between(source: Rect, from: Rect, to: Rect) -> Self {
        let gaps = [to.x - from.right(), from.x - to.right(), to.y - from.bottom(), from.y - to.bottom()];
        let widest = gaps.into_iter().fold(f64::MIN, f64::max);
        let (x, y) = source.centre();
        let level = |at: f64, start: f64, length: f64| at.clamp(start + length * 0.1, start + length * 0.9);
        let (along_x, along_y) = (level(x, to.x, to.width), level(y, to.y, to.height));
        // The direction in which it leaves, and that from which it arrives.
        let (start, out, end, back) = match gaps.iter().position(|gap| *gap == widest) {
            _ if from == to => ((source.right(), y), (1.0, 0.0), (to.right(), to.y + 24.0), (1.0, 0.0)),
            Some(0) => ((source.right(), y), (1.0, 0.0), (to.x, along_y), (-1.0, 0.0)),
            Some(1) => ((source.x, y), (-1.0, 0.0), (to.right(), along_y), (1.0, 0.0)),
            Some(2) => ((x, source.bottom()), (0.0, 1.0), (along_x, to.y), (0.0, -1.0)),
            _ => ((x, source.y), (0.0, -1.0), (along_x, to.bottom()), (0.0, 1.0)),
        };
        let reach = (f64::hypot(end.0 - start.0, end.1 - start.1) / 2.5).clamp(24.0, 160.0);
        let pulled = |(x, y): Point, (dx, dy): Point| (x + dx * reach, y + dy * reach);
        Self([start, pulled(start, out), pulled(end, back), end])
    }

    pub(super) fn middle(&self) -> Point {
        let [a, b, c, d] = self.0;
        ((a.0 + 3.0 * (b.0 + c.0) + d.0) / 8.0, (a.1 + 3.0 * (b.1 + c.1) + d.1) / 8.0)
    }

    pub(super) fn extent(&self) -> impl Iterator<Item = Rect> + use<> {
        self.0.into_iter().map(|(x, y)| Rect { x, y, width: 0.0, height: 0.0 })
    }

    /// SVG path data for the curve and its head.
    pub(super) fn path(&self) -> String {
        let [.., before, (x, y)] = self.0;
        let length = f64::hypot(before.0 - x, before.1 - y);
        let (dx, dy) = ((before.0 - x) / length, (before.1 - y) / length);
        let barb = |side: f64| (x + 11.0 * dx + side * dy, y + 11.0 * dy - side * dx);
        let written = |(x, y): Point| format!("{} {}", short(x), short(y));
        let [a, b, c, d] = self.0.map(written);
        format!("M{a}C{b} {c} {d}M{}L{d} {}", written(barb(7.0)), written(barb(-7.0)))
    }
}
