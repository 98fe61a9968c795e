//! The pictures that go with a verdict.

use std::panic::resume_unwind;
use std::thread;

use agentic_html_model::{Evidence, View};

use super::scene::{Scene, Side, differs};
use super::whereabouts;
use crate::{Image, Rect};
use agentic_html_picture::{Bitmap, Rgb};

/// Models scale down anything much taller.
const MAX_HEIGHT: f32 = 1500.0;
const CROP_MARGIN: f32 = 24.0;
const CHANGED: Rgb = [224, 0, 32];

/// A region that goes with a node of one side, and the place that answers to it on the other.
fn both_places(scene: &Scene, side: &Side, node: usize, region: Rect) -> [Rect; 2] {
    let other = scene.opposite(side);
    // If the node has no other self, go by what comes before it.
    let twin = |near: usize| Some((side[near].rect, other[side.partner[near]?].rect));
    let anchor =
        (0..=node).rev().filter_map(twin).find(|(here, there)| !here.is_empty() && !there.is_empty());
    let there = anchor.map_or(region, |(here, there)| region.shift(0.0, there.y - here.y));
    if scene.is_later(side) { [there, region] } else { [region, there] }
}

pub(super) fn crop(scene: &Scene, side: &Side, node: usize, region: Rect) -> Option<Evidence<Image>> {
    let other = scene.opposite(side);
    let mut places = both_places(scene, side, node, region);
    // A target that changed its width is shown whole both times.
    let wider = side.partner[node].map(|twin| other.layout().extent(twin)).filter(|_| side.targeted[node]);
    for place in &mut places {
        let across = wider.unwrap_or_default().union(*place);
        *place = Rect { x: across.x, width: across.width, ..*place }.grow(CROP_MARGIN, CROP_MARGIN);
        place.height = place.height.min(MAX_HEIGHT);
    }
    crop_both(scene, places)
}

fn crop_both(scene: &Scene, [earlier, later]: [Rect; 2]) -> Option<Evidence<Image>> {
    Some(Evidence { before: scene.before.canvas.crop(earlier)?, after: scene.after.canvas.crop(later)? })
}

/// A window on the edit, or else on `fallback`.
pub(super) fn view(scene: &Scene, fallback: Option<Rect>) -> Option<View<Image>> {
    let viewport = scene.viewport();
    let target = whereabouts::subject(scene);
    let subject = target.map(|(.., area)| area).or(fallback).unwrap_or_default();

    let page = scene.before.canvas.captured.union(scene.after.canvas.captured);
    let height = (subject.height + 200.0).max(viewport.height() as f32).min(MAX_HEIGHT);
    let top = subject.y - ((height - subject.height) / 2.0).max(100.0);
    let top = top.min(page.bottom() - height).max(page.y).round();
    let region = Rect { y: top, height, ..page }.intersect(scene.after.canvas.captured).snapped();
    // The browsers are done by now, and the caller waits for this alone.
    thread::scope(|scope| {
        let difference = scope.spawn(|| difference_image(scene, region));
        Some(View {
            path: String::new(),
            viewport: viewport.into(),
            region: region.into(),
            whole: crop_both(scene, [Rect { y: top, height, ..page }, region])?,
            crop: target.and_then(|(side, node, area)| crop(scene, side, node, area)),
            difference: difference.join().unwrap_or_else(|panic| resume_unwind(panic))?,
        })
    })
}

fn difference_image(scene: &Scene, region: Rect) -> Option<Image> {
    let Scene { before, after, .. } = scene;
    let (columns, rows) = after.canvas.grid(region);
    let width = Some(columns.len()).filter(|&width| width > 0)?;
    // How far back to look for each pixel: as far as the innermost box around it has moved.
    let mut moves = vec![(0, 0); width * rows.len()];
    for node in after.layout().indices() {
        let Some(old) = after.partner[node] else { continue };
        let (from, to) = (before[old].rect.snapped(), after[node].rect.snapped());
        let (inside, lines) = after.canvas.grid(after.seen(node).intersect(region));
        for start in lines.map(|y| (y - rows.start) * width) {
            moves[start..][inside.start - columns.start..inside.end - columns.start]
                .fill(((from.x - to.x) as i32, (from.y - to.y) as i32));
        }
    }
    let mut pixels = Vec::with_capacity(moves.len());
    for (y, moves) in rows.clone().zip(moves.chunks(width)) {
        let mut earlier = (0, before.canvas.row(y));
        for ((x, &pixel), &(across, down)) in
            columns.clone().zip(after.canvas.row(y).get(columns.clone())?).zip(moves)
        {
            if down != earlier.0 {
                earlier = (down, before.canvas.row(y.saturating_add_signed(down as isize)));
            }
            let was = earlier.1.get(x.saturating_add_signed(across as isize));
            let is_same = was.is_some_and(|&was| was == pixel || !differs(was, pixel, 2));
            let is_masked = || scene.noise.get().is_some_and(|noise| noise.masks(x, y));
            pixels.push(if is_same || is_masked() { [191 + pixel[1] / 4; 3] } else { CHANGED });
        }
    }
    Some(Bitmap { width, height: rows.len(), pixels }.encode())
}
