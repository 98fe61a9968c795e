//! A sketch in other forms. Whatever people wrote in it stays text in each.

mod arrow;
mod brief;
mod marks;
mod page;
mod svg;
mod wrap;

pub use self::{
    brief::brief,
    page::{MOST_PAGE_BYTES, Page, PageNote, Site, Spot, page, site},
    svg::{MOST_PICTURE_BYTES, Picture, picture},
};

use crate::kit::items;

/// Of a label's items, and of a table's rows and columns. The canvas draws no more.
const MOST_CELLS: usize = 40;

/// The items of a label that are shown.
fn few(label: &str) -> Vec<&str> {
    items(label).into_iter().filter(|item| !item.is_empty()).take(MOST_CELLS).collect()
}

/// A name as a file can have it on any system.
pub fn file_stem(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("-").to_lowercase();
    if stem.is_empty() { "sketch".into() } else { stem.chars().take(60).collect() }
}

/// Text for XML and HTML, between tags or in double quotes.
fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            // A page may go through a template engine later.
            '{' => safe.push_str("&#123;"),
            // XML has no way to write most of these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => safe.push(' '),
            _ => safe.push(letter),
        }
    }
    safe
}

/// A measure, with no more digits than can be seen.
fn short(number: f64) -> f64 {
    (number * 100.0).round() / 100.0 + 0.0
}

impl crate::Note {
    /// The intent and the note as one text.
    fn said(&self) -> String {
        let parts = [self.intent.trim(), self.note.trim()].into_iter().filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join(": ")
    }
}
