//! Sums on boxes, in whole pixels.

use crate::Rect;

/// People draw by eye. An edge that strays this far into another box does not lie on it.
pub(super) const SLACK: f64 = 4.0;

pub(super) fn rounded(rect: Rect) -> Rect {
    Rect::between(rect.x.round(), rect.y.round(), rect.right().round(), rect.bottom().round())
}

/// The part of `rect` that lies in `bounds`. It has no area if none does.
pub(super) fn clipped(rect: Rect, bounds: Rect) -> Rect {
    let (right, bottom) = (rect.right().min(bounds.right()), rect.bottom().min(bounds.bottom()));
    Rect::between(rect.x.max(bounds.x), rect.y.max(bounds.y), right, bottom)
}

pub(super) fn inset(rect: Rect, across: f64, down: f64) -> Rect {
    Rect::between(rect.x + across, rect.y + down, rect.right() - across, rect.bottom() - down)
}

/// The box without its slack.
pub(super) fn core(rect: Rect) -> Rect {
    inset(rect, SLACK.min(rect.width / 4.0), SLACK.min(rect.height / 4.0))
}

pub(super) fn collide(a: Rect, b: Rect) -> bool {
    core(a).overlap(core(b)) > 0.0
}

pub(super) fn contains(outer: Rect, inner: Rect) -> bool {
    clipped(inner, outer) == inner
}
