//! Follows one of the kit's recipes, as the canvas's `marks.js` does.

use super::{
    MOST_CELLS, escaped, few, short,
    wrap::{LINE_HEIGHT, width, wrap},
};
use crate::{
    Align, Rect,
    kit::{Figure, Mark, When, items},
};

const ITEM_PADDING: f64 = 28.0;
const ROW_HEIGHT: f64 = 40.0;

/// What a recipe is followed for: a whole block, or one of its cells.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) area: Rect,
    pub(super) label: &'a str,
    pub(super) size: f64,
    pub(super) align: Option<Align>,
    /// Among cells, the first is.
    pub(super) active: bool,
}

pub(super) fn draw(marks: &[Mark], subject: Subject) -> String {
    let applies = |mark: &&Mark| mark.when.is_none_or(|when| (when == When::Active) == subject.active);
    marks.iter().filter(applies).map(|mark| draw_one(mark, subject)).collect()
}

fn draw_one(mark: &Mark, subject: Subject) -> String {
    let (paint, align) = (&mark.paint, subject.align.or(mark.align).unwrap_or(Align::Left));
    let inside = |area| Subject { area, align: None, ..subject };
    let cells = match &mark.figure {
        Figure::Box(places) => return rectangle(places.rect(subject.area), paint, mark.round),
        Figure::Line(places) => {
            let points = places.points(subject.area).into_iter();
            let points: Vec<_> = points.map(|(x, y)| format!("{},{}", short(x), short(y))).collect();
            return format!("<polyline class=\"{paint}\" points=\"{}\"/>", points.join(" "));
        }
        Figure::Text(places) => return text(mark, inside(places.rect(subject.area)), align),
        Figure::Across(places) => across(inside(places.rect(subject.area)), align),
        Figure::Down(places) => down(inside(places.rect(subject.area))),
        Figure::Grid(places) => grid(inside(places.rect(subject.area))),
    };
    cells.into_iter().map(|cell| draw(&mark.marks, cell)).collect()
}

pub(super) fn rectangle(area: Rect, paint: &str, round: f64) -> String {
    let round = round.min(area.width.min(area.height) / 2.0);
    let [x, y, width, height, round] = [area.x, area.y, area.width, area.height, round].map(short);
    format!(
        "<rect class=\"{paint}\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{round}\"/>"
    )
}

fn text(mark: &Mark, Subject { area, label, size, .. }: Subject, align: Align) -> String {
    let lines = wrap(label, [area.width, area.height], size, mark.bold);
    let step = size * LINE_HEIGHT;
    let top = if mark.top { area.y } else { area.centre().1 - step * lines.len() as f64 / 2.0 };
    let (x, anchor) = match align {
        Align::Left => (area.x, ""),
        Align::Center => (area.centre().0, " middle"),
        Align::Right => (area.right(), " end"),
    };
    let class = format!("{}{anchor}{}", mark.paint, if mark.bold { " bold" } else { "" });
    let drawn = lines.iter().enumerate().filter(|(_, line)| !line.is_empty());
    drawn.map(|(row, line)| line_of_text(line, (x, top + step * row as f64 + size), size, &class)).collect()
}

/// `at` is on the baseline.
pub(super) fn line_of_text(line: &str, at: (f64, f64), size: f64, class: &str) -> String {
    let (x, y, line) = (short(at.0), short(at.1), escaped(line));
    format!("<text class=\"{class}\" x=\"{x}\" y=\"{y}\" font-size=\"{size}\">{line}</text>")
}

fn across(whole: Subject, align: Align) -> Vec<Subject> {
    let (labels, area) = (few(whole.label), whole.area);
    let words: f64 = labels.iter().map(|label| width(label, whole.size, true)).sum();
    let padding = ((area.width - words) / labels.len() as f64).clamp(0.0, ITEM_PADDING);
    let (scale, spare) = ((area.width / words).min(1.0), area.width - words - padding * labels.len() as f64);
    let mut x = area.x
        + match align {
            Align::Left => 0.0,
            Align::Center => spare.max(0.0) / 2.0,
            Align::Right => spare.max(0.0),
        };
    let cell = |(index, label)| {
        let area = Rect { x, width: width(label, whole.size, true) * scale + padding, ..area };
        x = area.right();
        Subject { area, label, active: index == 0, ..whole }
    };
    labels.into_iter().enumerate().map(cell).collect()
}

fn down(whole: Subject) -> Vec<Subject> {
    let labels = few(whole.label);
    let height = whole.area.height / labels.len() as f64;
    let cell = |(row, label)| {
        let area = Rect { y: whole.area.y + height * row as f64, height, ..whole.area };
        Subject { area, label, active: row == 0, ..whole }
    };
    labels.into_iter().enumerate().map(cell).collect()
}

fn grid(whole: Subject) -> Vec<Subject> {
    let lines: Vec<_> = whole.label.trim().split('\n').map(items).collect();
    let rows = lines.len().max((whole.area.height / ROW_HEIGHT) as usize).min(MOST_CELLS);
    let columns = lines.iter().map(Vec::len).max().unwrap_or(1).min(MOST_CELLS);
    let (width, height) = (whole.area.width / columns as f64, whole.area.height / rows as f64);
    let cell = |index: usize| {
        let (row, column) = (index / columns, index % columns);
        let area =
            Rect { x: width * column as f64, y: height * row as f64, width, height }.within(whole.area);
        let label = lines.get(row).and_then(|cells| cells.get(column)).copied().unwrap_or_default();
        Subject { area, label, active: row == 0, ..whole }
    };
    (0..rows * columns).map(cell).collect()
}
