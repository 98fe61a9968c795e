//! Finds the block that already stands for each part of a backdrop.
//!
//! The backdrop's records say how Trace left its blocks. A block without a record may have been traced too: by a
//! release that kept none, or from a backdrop that has been removed since.

use std::collections::HashSet;

use crate::{Backdrop, Element, FontSize, Outline, Rect, Sketch};

/// What rounding to hundredths can add to a measure, as a share of it and in pixels.
const SLACK_SHARE: f64 = 0.002;
const SLACK: f64 = 0.1;

#[derive(Clone, Copy)]
pub(crate) enum Match<'a> {
    /// A block as Trace left it. It may have been changed or deleted since.
    Record(&'a Element),
    /// A block that has no record, as it is now.
    Block(&'a Element),
}

impl<'a> Match<'a> {
    fn element(self) -> &'a Element {
        let (Self::Record(element) | Self::Block(element)) = self;
        element
    }
}

/// For each part its match, and then the records that are of no part.
pub(crate) fn pair<'a>(
    sketch: &'a Sketch,
    backdrop: &'a Backdrop,
    parts: &[Outline],
) -> (Vec<Option<Match<'a>>>, Vec<&'a Element>) {
    let records = backdrop.traced.iter().filter(|it| it.frame_id == backdrop.frame_id);
    let recorded: HashSet<_> = records.clone().map(|record| record.id).collect();
    // A deleted block's record stays in, or its part would take the block of another.
    let (live, deleted): (Vec<_>, Vec<_>) = records.partition(|it| sketch.get::<Element>(it.id).is_ok());
    let others = sketch.elements_of(backdrop.frame_id).into_iter().filter(|it| !recorded.contains(&it.id));
    let pool = live.into_iter().map(Match::Record).chain(others.map(Match::Block));
    let pool = pool.chain(deleted.into_iter().map(Match::Record)).collect();
    let mut pairing = Pairing { parts, pool, matches: vec![None; parts.len()], scale: 1.0 };

    pairing.take(|part, _, it| part.label == it.element().label && scale_of(part, it.element()).is_some());
    // The page may have been captured again after a change, and a block without a record may have been edited.
    pairing.scale = pairing.usual_scale();
    pairing.take(|part, _, it| matches!(it, Match::Record(it) if part.label == it.label));
    pairing.take(|_, place, it| matches!(it, Match::Record(it) if is_at(place, it.rect())));
    pairing.take(|part, _, it| !part.label.is_empty() && part.label == it.element().label);
    pairing
        .take(|part, place, it| is_at(place, it.element().rect()) || is_at(part.rect(), it.element().rect()));

    let record = |it| if let Match::Record(record) = it { Some(record) } else { None };
    (pairing.matches, pairing.pool.into_iter().filter_map(record).collect())
}

/// Whether the block is the part and nothing else, in a frame of some width.
pub(crate) fn is_as_traced(part: &Outline, block: &Element) -> bool {
    let has_its_type = |scale: f64| match (part.font_size, block.font_size) {
        (Some(size), Some(now)) => is_close(FontSize::nearest(size.get() * scale).get(), now.get()),
        (size, now) => size == now,
    };
    (&part.label, part.align, part.active) == (&block.label, block.align, block.active)
        && scale_of(part, block).is_some_and(has_its_type)
}

struct Pairing<'a, 'p> {
    parts: &'p [Outline],
    /// Of two that are equally near, the earlier is taken.
    pool: Vec<Match<'a>>,
    matches: Vec<Option<Match<'a>>>,
    /// How wide the frame was at the last trace, as a share of its width now.
    scale: f64,
}

impl Pairing<'_, '_> {
    /// Gives each unmatched part the nearest that `is_alike`, which is also told where the part then lay.
    fn take(&mut self, is_alike: impl Fn(&Outline, Rect, Match) -> bool) {
        let (parts, scale) = (self.parts, self.scale);
        let nearest = |pool: &[Match], index: usize| {
            let (part, place) = (&parts[index], times(parts[index].rect(), scale));
            let alike = pool
                .iter()
                .enumerate()
                .filter(|&(_, &it)| it.element().block_type == part.block_type && is_alike(part, place, it));
            alike
                .map(|(at, it)| (distance(place, it.element().rect()), at))
                .min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let unmatched = (0..parts.len()).filter(|&index| self.matches[index].is_none());
        let mut order: Vec<_> =
            unmatched.filter_map(|index| Some((nearest(&self.pool, index)?.0, index))).collect();
        // The surest choose first, so a part that is new takes no block from its neighbour.
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, index) in order {
            self.matches[index] = nearest(&self.pool, index).map(|(_, at)| self.pool.remove(at));
        }
    }

    /// The median over the matches so far.
    fn usual_scale(&self) -> f64 {
        let pairs = self.parts.iter().zip(&self.matches);
        let mut scales: Vec<_> = pairs.filter_map(|(part, it)| scale_of(part, (*it)?.element())).collect();
        scales.sort_by(f64::total_cmp);
        scales.get(scales.len() / 2).copied().unwrap_or(1.0)
    }
}

/// The factor that takes the part's box to the block's, if there is one.
fn scale_of(part: &Outline, block: &Element) -> Option<f64> {
    let (part, block) = (part.rect(), block.rect());
    let scale = (block.width + block.height) / (part.width + part.height);
    let mut pairs = measures(times(part, scale)).into_iter().zip(measures(block));
    pairs.all(|(a, b)| is_close(a, b)).then_some(scale)
}

/// They share a corner, or most of each.
fn is_at(a: Rect, b: Rect) -> bool {
    (is_close(a.x, b.x) && is_close(a.y, b.y)) || 2.0 * a.overlap(b) > a.area().max(b.area())
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= SLACK + SLACK_SHARE * a.abs()
}

fn distance(a: Rect, b: Rect) -> f64 {
    measures(a).into_iter().zip(measures(b)).map(|(a, b)| (a - b).abs()).sum()
}

fn measures(Rect { x, y, width, height }: Rect) -> [f64; 4] {
    [x, y, width, height]
}

fn times(rect: Rect, scale: f64) -> Rect {
    let [x, y, width, height] = measures(rect).map(|measure| measure * scale);
    Rect { x, y, width, height }
}
