//! Frames as pages: semantic elements in normal flow, each with its block's id and where that was drawn.
//!
//! `nesting` finds what holds what, `layout` cuts that into rows and stacks, and `writer` writes it out, with
//! the markup of `blocks` and the measures of `placing` and `words`.

mod blocks;
mod boxes;
mod layout;
mod lines;
mod nesting;
mod notes;
mod placing;
mod style;
mod ways;
mod words;
mod writer;

use std::collections::HashSet;

pub use self::notes::{PageNote, Spot};
use self::{
    lines::wrapped,
    ways::{Files, Ways},
    words::size_of,
};
use super::{escaped, file_stem};
use crate::{BlockType, Element, Frame, ItemId, Rect, Sketch};

/// Markup can be many times the size of the labels that it is written for.
pub const MOST_PAGE_BYTES: usize = 16 << 20;
const STYLE: &str = include_str!("page.css");
const FRONT_PAGE: &str = "index.html";
const STYLESHEET: &str = "style.css";

pub struct Page {
    /// The name of its file.
    pub path: String,
    pub html: String,
    /// The window in which its blocks lie where they were drawn.
    pub window: Rect,
    pub notes: Vec<PageNote>,
}

pub struct Site {
    pub front: Page,
    pub others: Vec<Page>,
    /// The name and the text of the one that they share.
    pub stylesheet: (&'static str, &'static str),
}

/// A page that needs no other file.
pub fn page(sketch: &Sketch, frame: &Frame) -> Page {
    write(sketch, frame, &Files::new())
}

/// A page for `start` and for each frame that its flows lead on to, with those flows as links.
pub fn site(sketch: &Sketch, start: &Frame) -> Site {
    let mut frames = vec![start];
    let (mut files, mut taken) =
        (Files::from([(start.id, FRONT_PAGE.to_owned())]), HashSet::from([FRONT_PAGE.to_owned()]));
    let mut visited = 0;
    while let Some(&frame) = frames.get(visited) {
        for target in Ways::of(sketch, frame, &blocks_of(sketch, frame)).targets() {
            files.entry(target.id).or_insert_with(|| {
                frames.push(target);
                free_name(&target.name, &mut taken)
            });
        }
        visited += 1;
    }
    let others = frames[1..].iter().map(|frame| write(sketch, frame, &files)).collect();
    Site { front: write(sketch, start, &files), others, stylesheet: (STYLESHEET, STYLE) }
}

fn free_name(frame: &str, taken: &mut HashSet<String>) -> String {
    let stem = file_stem(frame);
    let (mut name, mut number) = (format!("{stem}.html"), 1);
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{stem}-{number}.html");
    }
    name
}

fn window_of(frame: &Frame) -> Rect {
    boxes::rounded(Rect { x: 0.0, y: 0.0, ..frame.rect() })
}

fn blocks_of<'a>(sketch: &'a Sketch, frame: &Frame) -> Vec<(&'a Element, Rect)> {
    nesting::shown(sketch.elements_of(frame.id), window_of(frame))
}

/// `files` names the pages of its site, if it is part of one.
fn write(sketch: &Sketch, frame: &Frame, files: &Files) -> Page {
    let (window, blocks) = (window_of(frame), blocks_of(sketch, frame));
    let ways = Ways::of(sketch, frame, &blocks);
    let [mut body, rules] = writer::write(&nesting::nest(&blocks), window, title_of(&blocks), &ways, files);
    body.extend(ways.menus(files));

    let mut head = vec![
        "<meta charset=\"utf-8\">".to_owned(),
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">".to_owned(),
        format!("<title>{}</title>", escaped(&frame.name)),
    ];
    let path = match files.get(&frame.id) {
        Some(path) => {
            head.push(format!("<link rel=\"stylesheet\" href=\"{STYLESHEET}\">"));
            head.extend(wrapped("style", rules));
            path.clone()
        }
        None => {
            head.extend(wrapped("style", STYLE.lines().map(str::to_owned).chain(rules)));
            format!("{}.html", file_stem(&frame.name))
        }
    };
    let parts = [wrapped("head", head), wrapped("body", body)].concat().join("\n");
    let notes = sketch.notes_of(frame.id).filter_map(|(_, note)| notes::place(note, &blocks, window));
    let html = format!("<!doctype html>\n<html lang=\"en\">\n{parts}\n</html>\n");
    Page { path, html, window, notes: notes.collect() }
}

/// The largest heading, and of equals the highest.
fn title_of(blocks: &[(&Element, Rect)]) -> Option<ItemId> {
    let headings = blocks.iter().filter(|(element, _)| element.block_type == BlockType::Heading);
    let largest = headings.max_by(|a, b| size_of(a.0).total_cmp(&size_of(b.0)).then(b.1.y.total_cmp(&a.1.y)));
    largest.map(|(element, _)| element.id)
}
