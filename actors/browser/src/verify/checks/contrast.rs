//! Text that newly falls below WCAG AA.
//!
//! The text's colour comes from its style, since thin strokes never reach it on screen. The ground comes from
//! the pixels, so that pictures, gradients and layers all count.

use std::collections::HashMap;

use agentic_html_model::FindingKind;

use super::overlap::Covers;
use super::{Fault, and_others, by_cause};
use crate::Rect;
use crate::render::{Color, Property};
use crate::verify::scene::{Scene, Side};
use agentic_html_picture::Rgb;

const MAX_SAMPLES_PER_LINE: f32 = 1500.0;
/// Letters and their soft edges leave at least this much of a line's box to the ground.
const GROUND_SHARE: f32 = 0.3;
/// Short of AA for small text, but enough for large.
const LEGIBLE: f32 = 3.0;

#[derive(Clone, Copy)]
struct Reading {
    text: Color,
    ground: Color,
    ratio: f32,
    required: f32,
    /// Plain text on a plain ground, which reads the same wherever it moves.
    is_exact: bool,
    line: Rect,
}

impl Reading {
    fn fails(&self) -> bool {
        self.ratio < self.required
    }

    fn is_newly_worse_than(&self, earlier: &Self) -> bool {
        let share = self.ratio / earlier.ratio;
        match earlier.fails() {
            true => share < 0.67,
            false => share < 0.85 || self.is_exact && earlier.is_exact,
        }
    }
}

pub(super) fn check(scene: &Scene, [earlier_covers, covers]: &[Covers; 2]) -> Vec<Fault> {
    let Scene { before, after, .. } = scene;
    let read_earlier = |old: usize| read(before, old).filter(|_| !earlier_covers.contains_key(&old));
    let is_recolored = |old: usize, color: &str| before[old].value(Property::TextFill) != color;
    // For each colour, how the page used it to fall short.
    let mut habits: HashMap<&str, Vec<Reading>> = HashMap::new();
    let failing = after.layout().indices().filter(|node| !covers.contains_key(node)).filter_map(|node| {
        let reading = read(after, node).filter(Reading::fails)?;
        let old = after.partner[node].filter(|&old| before[old].has_text());
        let color = after[node].value(Property::TextFill);
        let mut is_habit = || {
            let alike =
                before.layout().indices().filter(|&old| before[old].value(Property::TextFill) == color);
            let faults = || alike.filter_map(read_earlier).filter(Reading::fails).collect();
            habits.entry(color).or_insert_with(faults).iter().any(|habit| reading.ratio >= habit.ratio * 0.9)
        };
        let is_new = match old.and_then(read_earlier) {
            // A menu's item that is no longer the current one looks like the others.
            Some(earlier) if reading.ratio >= LEGIBLE && old.is_some_and(|old| is_recolored(old, color)) => {
                reading.is_newly_worse_than(&earlier) && !is_habit()
            }
            Some(earlier) => reading.is_newly_worse_than(&earlier),
            // It was out of view or covered, and nothing was done to it.
            None if old.is_some() && !after.targeted[node] => false,
            None => !is_habit(),
        };
        is_new.then_some((node, reading))
    });
    let fault = |(node, Reading { text, ground, ratio, required, line, .. }, count)| {
        let message = format!(
            "The text of {}{} is now {text} on {ground}, a contrast of {:.2}:1 where WCAG AA asks for \
             {required}:1. Change one of the two colours.",
            after.name(node),
            and_others(count),
            (ratio * 100.0_f32).floor() / 100.0,
        );
        Fault { kind: FindingKind::Contrast, node, region: line, message, count }
    };
    by_cause(scene, failing, |reading| reading.text.to_string()).map(fault).collect()
}

/// The worst line of a node's text. `None` where WCAG does not apply, or the pixels cannot say.
fn read(side: &Side, index: usize) -> Option<Reading> {
    let (layout, node) = (side.layout(), &side[index]);
    if !node.has_text() || node.disabled || node.irregular || !node.text.chars().any(char::is_alphanumeric) {
        return None;
    }
    let style = node.style.as_ref()?;
    let styles = || layout.lineage(index).filter_map(|outer| layout[outer].style.as_ref());
    let is_altered =
        node.opacity < 1.0 || styles().any(|it| it.has(Property::Filter) || it.has(Property::Blend));
    let color = Color::parse(&style[if node.in_svg { Property::Fill } else { Property::TextFill }])?
        .faded(node.opacity);
    let is_cut_out = color.alpha < 0.5 && styles().any(|it| it[Property::BackgroundClip].contains("text"));
    let size = style.number(Property::FontSize);
    let is_large = size >= 24.0 || size >= 18.66 && style.number(Property::FontWeight) >= 700.0;
    let required = if is_large { 3.0 } else { 4.5 };

    let read_line = |&line: &Rect| {
        let area = line.intersect(node.inner.port).intersect(side.canvas.captured);
        let area = Some(area).filter(|_| area.height > line.height / 2.0 && area.width >= 4.0)?;
        if is_cut_out {
            let (text, ground) = cut_out(side, area)?;
            return Some(Reading {
                text,
                ground,
                ratio: text.contrast(ground),
                required,
                is_exact: false,
                line,
            });
        }
        let samples = sample(side, area);
        let (ground, share) = ground(&samples, color)?;
        let mut text = color.over(ground);
        if is_altered {
            // An effect on a group changes text and ground alike, so trust the boldest pixel if it is bolder.
            let seen = samples.iter().map(|&(pixel, _)| Color::from(pixel)).chain([text]);
            text = seen.max_by(|a, b| a.contrast(ground).total_cmp(&b.contrast(ground)))?;
        }
        let is_exact = share >= GROUND_SHARE && !is_altered;
        Some(Reading { text, ground, ratio: text.contrast(ground), required, is_exact, line })
    };
    node.lines.iter().filter_map(read_line).min_by(|a, b| a.ratio.total_cmp(&b.ratio))
}

/// The text and ground of a line whose letters are cut out of a background, and so have no colour in their style.
/// It is read a letter or two at a time, and is as good as the best of its worst quarter.
fn cut_out(side: &Side, area: Rect) -> Option<(Color, Color)> {
    let count = (area.width / area.height).floor().max(1.0);
    let width = area.width / count;
    let read = |index: usize| {
        let samples = sample(side, Rect { x: area.x + index as f32 * width, width, ..area });
        // A line's box is taller than its letters, so its first row is all ground.
        let edge = sample(side, Rect { x: area.x + index as f32 * width, width, height: 1.0, ..area });
        let ground = Color::from(edge.iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0);
        let colors = samples.iter().map(|&(pixel, _)| Color::from(pixel));
        Some((colors.max_by(|a, b| a.contrast(ground).total_cmp(&b.contrast(ground)))?, ground))
    };
    let mut parts: Vec<_> = (0..count as usize).filter_map(read).collect();
    parts.sort_by(|a, b| a.0.contrast(a.1).total_cmp(&b.0.contrast(b.1)));
    parts.get(parts.len() / 4).copied()
}

/// The colours in an area, each with its share.
fn sample(side: &Side, area: Rect) -> Vec<(Rgb, f32)> {
    let step = (area.area() / MAX_SAMPLES_PER_LINE) as usize + 1;
    let mut pixels: Vec<Rgb> =
        side.canvas.rows(area).flat_map(|row| row.iter().step_by(step)).copied().collect();
    pixels.sort_unstable_by_key(|&[red, green, blue]| u32::from_le_bytes([red, green, blue, 0]));
    pixels.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f32 / pixels.len() as f32)).collect()
}

/// The colour behind the text, and its share of the line.
fn ground(samples: &[(Rgb, f32)], text: Color) -> Option<(Color, f32)> {
    // Most lines are on one colour, which fills far more of them than letters can.
    if let Some(&(pixel, share)) = samples.iter().find(|&&(_, share)| share > 1.0 - GROUND_SHARE) {
        return Some((pixel.into(), share));
    }
    // The letters' own pixels are those least in contrast with them.
    let rate = |&(pixel, share): &(Rgb, f32)| (text.over(pixel.into()).contrast(pixel.into()), pixel, share);
    let mut rated: Vec<_> = samples.iter().map(rate).collect();
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut passed = 0.0;
    let (_, pixel, share) = rated.into_iter().find(|&(.., share)| {
        passed += share;
        passed >= GROUND_SHARE
    })?;
    Some((pixel.into(), share))
}
