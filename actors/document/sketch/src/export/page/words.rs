//! How much room a block's words take. The paddings here are those of `page.css`.
//!
//! A block has its drawn height as a least height, so it grows with what is written in it later. Only one whose
//! words may not fit is held to that height, and only at the frame's width, where the sketch cuts them too.

use super::{
    boxes::{clipped, inset, rounded},
    style::{Style, When},
};
use crate::{
    Align, BlockType, Element, FontSize, Rect,
    export::{
        MOST_CELLS, few, short,
        wrap::{LINE_HEIGHT, width, wrap},
    },
    kit::{items, spelling},
};

const BODY_SIZE: f64 = 15.0;
/// On each side of an item in a bar.
const ITEM_PADDING: f64 = 14.0;
const ROW_HEIGHT: f64 = 40.0;
/// A narrower block has no room for its padding.
const LEAST_PADDED: f64 = 40.0;

pub(super) fn size_of(element: &Element) -> f64 {
    element.font_size.map_or(element.block_type.recipe().font_size, FontSize::get)
}

/// Its label. What would be nameless without one says what it is.
pub(super) fn words_of(element: &Element) -> &str {
    match (element.label.trim(), element.block_type) {
        ("", BlockType::Heading) => "Heading",
        ("", BlockType::Button) => "Button",
        ("", BlockType::Link) => "Link",
        (label, _) => label,
    }
}

pub(super) fn entries_of(element: &Element) -> impl Iterator<Item = &str> {
    few(&element.label).into_iter()
}

/// A table's cells, row by row.
pub(super) fn rows_of(element: &Element) -> Vec<Vec<&str>> {
    let cells = |line| items(line).into_iter().take(MOST_CELLS).collect();
    element.label.trim().lines().take(MOST_CELLS).map(cells).collect()
}

/// Whether its label is a row of links.
pub(super) fn is_bar(block_type: BlockType) -> bool {
    use BlockType::{Breadcrumb, Footer, Navigation, Pagination, Tabs};
    matches!(block_type, Breadcrumb | Footer | Navigation | Pagination | Tabs)
}

/// Whether its label is a title above what it holds.
pub(super) fn is_panel(block_type: BlockType) -> bool {
    matches!(block_type, BlockType::Card | BlockType::Form | BlockType::Modal | BlockType::Section)
}

/// Where the label of a bar or a panel can go, the roomiest place first.
pub(super) fn places_for_label(element: &Element, area: Rect) -> Vec<Rect> {
    let (size, label) = (size_of(element), element.label.trim());
    let line = size * LINE_HEIGHT;
    let narrowed = |room: Rect, width: f64, usual: Align| {
        let width = width.ceil().min(room.width);
        let share = match element.align.unwrap_or(usual) {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        Rect { x: room.x + (room.width - width) * share, width, ..room }
    };
    let places = if is_bar(element.block_type) && entries_of(element).next().is_some() {
        let width = entries_of(element).map(|item| widest(item, size, true) + 2.0 * ITEM_PADDING).sum();
        let is_footer = element.block_type == BlockType::Footer;
        let words = narrowed(area, width, if is_footer { Align::Center } else { Align::Left });
        vec![area, words, inset(words, 0.0, ((area.height - line) / 2.0 - 1.0).max(0.0))]
    } else if is_panel(element.block_type) && !label.is_empty() {
        let room = inset(area, 15f64.min(area.width / 8.0), 13f64.min(area.height / 4.0));
        let room = Rect { height: height(label, room, size, true).ceil(), ..room };
        vec![room, narrowed(room, widest(label, size, true), Align::Left)]
    } else {
        Vec::new()
    };
    places.into_iter().map(|place| clipped(rounded(place), area)).collect()
}

/// Sets the type and the height of a block that holds no others, or of a label.
pub(super) fn fit(element: &Element, rect: Rect, style: &mut Style) {
    use BlockType::*;
    let (size, kind) = (size_of(element), element.block_type);
    style.always(format!("min-height: {}px", rect.height));
    if kind == Divider {
        return;
    }
    if size != BODY_SIZE {
        style.always(format!("font-size: {size}px"));
    }
    if let Some(align) = element.align {
        let property = if is_bar(kind) { "justify-content" } else { "text-align" };
        style.always(format!("{property}: {}", spelling(align)));
    }
    if rect.width < LEAST_PADDED && matches!(kind, Alert | Button | Input | List | Search | Select | Textarea)
    {
        style.always("padding-inline: 0");
    }
    // Words wrap, but a letter does not, and a sliver at the frame's edge would widen the page.
    if rect.width < LEAST_PADDED + 2.0 * size && kind != Table {
        style.always("overflow-x: clip");
    }
    let line = size * LINE_HEIGHT;
    let cut = match kind {
        Input | Search | Select => (line + 4.0 > rect.height).then(String::new),
        Textarea => (line + 24.0 > rect.height).then(|| "padding-block: 0; ".into()),
        List | Table => {
            let needed =
                if kind == List { list_height(element, rect) } else { fit_table(element, rect, style) };
            if needed > rect.height {
                style.set(When::AsDrawn, format!("height: {}px; overflow: auto", rect.height));
            }
            None
        }
        _ if is_bar(kind) => fit_bar(element, rect, style),
        _ => cut_words(element, rect),
    };
    if let Some(how) = cut {
        style.set(When::AsDrawn, format!("{how}height: {}px; overflow: hidden", rect.height));
    }
}

/// The declarations that keep its words to whole lines, if they may not fit.
fn cut_words(element: &Element, rect: Rect) -> Option<String> {
    use BlockType::*;
    let (size, kind, words) = (size_of(element), element.block_type, words_of(element));
    // What its padding and its control take across and down, and the height of that control.
    let (across, down, control) = match kind {
        Button => (10.0, 2.0, 0.0),
        Alert => (24.0, 0.0, 0.0),
        Checkbox | Radio => (28.0, 0.0, 18.0),
        Toggle => (42.0, 0.0, 18.0),
        Slider => (0.0, 20.0, 20.0),
        Progress => (0.0, 8.0, 8.0),
        _ => (0.0, 0.0, 0.0),
    };
    let room = inset(rect, across / 2.0, down / 2.0);
    let is_bold = matches!(kind, Heading | Button | Badge) || is_panel(kind);
    if control <= rect.height && (words.is_empty() || height(words, room, size, is_bold) <= room.height) {
        return None;
    }
    let lines = (room.height / (size * LINE_HEIGHT) + 0.35).floor().max(1.0);
    let clamp = match matches!(kind, Heading | Text | Link) || is_panel(kind) {
        true => format!("display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: {lines}; "),
        false => String::new(),
    };
    Some(format!("{clamp}line-height: {}px; ", short(room.height / lines)))
}

/// Its items move closer before they are cut.
fn fit_bar(element: &Element, rect: Rect, style: &mut Style) -> Option<String> {
    let size = size_of(element);
    let words: f64 = entries_of(element).map(|item| widest(item, size, true)).sum();
    let padding = ((rect.width - words) / entries_of(element).count() as f64 / 2.0).floor();
    if padding < ITEM_PADDING {
        style.always(format!("--item-padding: {}px", padding.max(4.0)));
    }
    (padding < 4.0 || size * LINE_HEIGHT > rect.height)
        .then(|| "flex-wrap: nowrap; white-space: nowrap; ".into())
}

fn list_height(element: &Element, rect: Rect) -> f64 {
    entries_of(element).map(|item| height(item, inset(rect, 9.0, 0.0), size_of(element), false)).sum()
}

/// Sets the height of its rows, and returns that of the whole.
fn fit_table(element: &Element, rect: Rect, style: &mut Style) -> f64 {
    let (inner, size) = (inset(rect, 1.0, 1.0), size_of(element));
    let rows = rows_of(element);
    let columns = rows.iter().map(Vec::len).max().unwrap_or(1) as f64;
    let drawn_rows = (rect.height / ROW_HEIGHT).floor().max(rows.len() as f64).max(1.0);
    let row_height = (inner.height / drawn_rows).floor();
    style.always(format!("--row-height: {row_height}px"));
    let cell = inset(Rect { width: inner.width / columns, ..inner }, 8.0, 0.0);
    let tallest = |(index, cells): (usize, &Vec<&str>)| {
        cells
            .iter()
            .map(|words| height(words, cell, size, index == 0).ceil() + 1.0)
            .fold(row_height, f64::max)
    };
    rows.iter().enumerate().map(tallest).sum::<f64>() + 2.0
}

/// How much wider than our estimate the browser may set these words. Other scripts bring other fonts.
fn allowance(words: &str) -> f64 {
    let foreign = words.chars().filter(|letter| !letter.is_ascii()).count();
    1.15 + 0.45 * foreign as f64 / words.chars().count().max(1) as f64
}

fn widest(words: &str, size: f64, bold: bool) -> f64 {
    width(words, size, bold) * allowance(words)
}

/// At the most, when wrapped in `room`. Lines that are far past its bottom are not counted.
fn height(words: &str, room: Rect, size: f64, bold: bool) -> f64 {
    let line = size * LINE_HEIGHT;
    wrap(words, [room.width / allowance(words), room.height + 2.0 * line], size, bold).len() as f64 * line
}
