//! A frame as a page: semantic elements in normal flow, each with its block's id.

mod blocks;
mod layout;

use self::{
    blocks::{Markup, markup, wrapped},
    layout::{Node, arrange},
};
use super::escaped;
use crate::{Align, BlockType, Element, FontSize, Frame, ItemId, Note, Rect, Sketch, kit::spelling};

const STYLE: &str = include_str!("page.css");

pub struct Page {
    pub html: String,
    pub notes: Vec<PageNote>,
}

pub struct PageNote {
    /// `None` for the page as a whole.
    pub selector: Option<String>,
    pub comment: String,
}

pub fn page(sketch: &Sketch, frame: &Frame) -> Page {
    let elements = sketch.elements_of(frame.id);
    let notes = sketch.notes_of(frame.id).map(|(_, note)| PageNote {
        selector: subject_of(note, &elements).map(|id| format!("#{id}")),
        comment: note.said(),
    });
    let notes = notes.filter(|note| !note.comment.is_empty()).collect();

    let mut writer =
        Writer { sketch, frame, title: title_of(&elements), rules: Vec::new(), groups: 0, forms: 0 };
    let (area, mut nodes) = (Rect { x: 0.0, y: 0.0, ..frame.rect() }, arrange(elements));
    let is = |node: &Node, wanted| matches!(node, Node::Block(element, _) if element.block_type == wanted);
    let footer = nodes.pop_if(|last| is(last, BlockType::Footer));
    let starts_with_a_bar = nodes.first().is_some_and(|first| match first {
        Node::Row(cells) => cells.iter().any(|cell| is(cell, BlockType::Navigation)),
        block => is(block, BlockType::Navigation),
    });
    let (header, main) = nodes.split_at(starts_with_a_bar.into());
    let body = [
        wrapped("header", writer.stack(header, area)),
        wrapped("main", writer.stack(main, area)),
        writer.stack(footer.as_slice(), area),
    ];

    let width = format!(":root {{ --page-width: {}px; }}", area.width.round());
    let style = [width].into_iter().chain(STYLE.lines().map(str::to_owned)).chain(writer.rules);
    let head = [
        "<meta charset=\"utf-8\">".to_owned(),
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">".to_owned(),
        format!("<title>{}</title>", escaped(&frame.name)),
    ];
    let head = wrapped("head", head.into_iter().chain(wrapped("style", style))).join("\n");
    let body: String = body.concat().iter().map(|line| format!("  {line}\n")).collect();
    Page {
        html: format!("<!doctype html>\n<html lang=\"en\">\n{head}\n<body>\n{body}</body>\n</html>\n"),
        notes,
    }
}

/// The note's own block, or else the one that its area fits best.
fn subject_of(note: &Note, elements: &[&Element]) -> Option<ItemId> {
    let area = note.bounds.rect();
    let fit = |element: &Element| {
        let shared = area.overlap(element.rect());
        shared / (area.area() + element.rect().area() - shared)
    };
    let touched = elements.iter().filter(|element| fit(element) > 0.0);
    note.element_id.or_else(|| touched.max_by(|a, b| fit(a).total_cmp(&fit(b))).map(|element| element.id))
}

/// The largest heading, and of equals the highest.
fn title_of(elements: &[&Element]) -> Option<ItemId> {
    let size = |it: &Element| it.font_size.map_or(it.block_type.recipe().font_size, FontSize::get);
    let headings = elements.iter().filter(|element| element.block_type == BlockType::Heading);
    headings.max_by(|a, b| size(a).total_cmp(&size(b)).then(b.y.get().total_cmp(&a.y.get()))).map(|it| it.id)
}

struct Writer<'a> {
    sketch: &'a Sketch,
    frame: &'a Frame,
    title: Option<ItemId>,
    rules: Vec<String>,
    groups: usize,
    /// How many forms are open.
    forms: usize,
}

impl Writer<'_> {
    /// Nodes one above the other, in `area`.
    fn stack(&mut self, nodes: &[Node], area: Rect) -> Vec<String> {
        let mut lines = Vec::new();
        for node in nodes {
            let rect = node.rect();
            let (before, after) = (rect.x - area.x, area.right() - rect.right());
            let side = match (before - after) / area.width {
                _ if rect.width > 0.8 * area.width => None,
                ..-0.04 => Some("start"),
                0.04.. if after < before / 3.0 => Some("end"),
                0.04.. => Some("start"),
                _ => Some("center"),
            };
            let placing = side.map(|side| format!("align-self: {side}; {}", width_of(node)));
            lines.extend(self.node(node, Vec::from_iter(placing)));
        }
        lines
    }

    /// Columns share a wide window as they share the frame, and wrap in a narrow one.
    fn row(&mut self, cells: &[Node], width: f64) -> Vec<String> {
        let (mut lines, mut reached) = (Vec::new(), None);
        for cell in cells {
            let rect = cell.rect();
            let mut placing = vec![match cell {
                Node::Block(element, _) if keeps_its_size(element) => width_of(cell),
                _ => format!("flex: {} 1 {}px; min-width: 0", rect.width.round(), (rect.width * 0.6).round()),
            }];
            if reached.replace(rect.right()).is_some_and(|reached| rect.x - reached > width / 5.0) {
                placing = vec![format!("margin-left: auto; {}", width_of(cell))];
            }
            lines.extend(self.node(cell, placing));
        }
        lines
    }

    fn node(&mut self, node: &Node, placing: Vec<String>) -> Vec<String> {
        let (class, lines) = match node {
            Node::Block(element, inside) => return self.block(element, inside, placing),
            Node::Row(cells) if node.rect().height > 120.0 => {
                ("row columns", self.row(cells, node.rect().width))
            }
            Node::Row(cells) => ("row", self.row(cells, node.rect().width)),
            Node::Stack(nodes) => ("stack", self.stack(nodes, node.rect())),
        };
        self.groups += 1;
        let id = format!("group-{}", self.groups);
        self.rule(&id, &placing);
        wrapped(&format!("div id=\"{id}\" class=\"{class}\""), lines)
    }

    fn block(&mut self, element: &Element, inside: &[Node], mut style: Vec<String>) -> Vec<String> {
        let heading = if self.title == Some(element.id) { "h1" } else { "h2" };
        let Markup { mut tag, mut attributes, content } = markup(element, heading);
        if tag == "form" && self.forms > 0 {
            tag = "fieldset";
        }
        let flow = self.sketch.flows_from(self.frame.id).find(|flow| flow.element_id == Some(element.id));
        if let Some(target) = flow.and_then(|flow| self.sketch.get::<Frame>(flow.to_frame_id).ok()) {
            attributes += &format!(" data-leads-to=\"{}\"", escaped(&target.name));
        }
        if attributes.contains(" role=\"img\"") {
            let Rect { width, height, .. } = element.rect();
            style.push(format!("aspect-ratio: {} / {}", width.round(), height.round()));
        }
        style.extend(element.font_size.map(|size| format!("font-size: {}px", size.get())));
        style.extend(
            element.align.filter(|it| *it != Align::Left).map(|it| format!("text-align: {}", spelling(it))),
        );
        self.rule(&element.id.to_string(), &style);

        let opening = format!("{tag} id=\"{}\"{attributes}", element.id);
        let Some(mut content) = content else { return vec![format!("<{opening}>")] };
        let opens_a_form = usize::from(tag == "form");
        self.forms += opens_a_form;
        content.extend(self.stack(inside, element.rect()));
        self.forms -= opens_a_form;
        match &content[..] {
            [] | [_] => vec![format!("<{opening}>{}</{tag}>", content.concat())],
            _ => wrapped(&opening, content),
        }
    }

    fn rule(&mut self, id: &str, declarations: &[String]) {
        if !declarations.is_empty() {
            self.rules.push(format!("#{id} {{ {}; }}", declarations.join("; ")));
        }
    }
}

fn keeps_its_size(element: &Element) -> bool {
    use BlockType::{Avatar, Badge, Button, Icon, Link};
    matches!(element.block_type, Avatar | Badge | Button | Icon | Link)
}

fn width_of(node: &Node) -> String {
    use BlockType::{Badge, Button, Checkbox, Link, Radio, Toggle};
    // The browser's font may need more room than the sketch gave a few words.
    let is_words = matches!(node, Node::Block(it, _) if matches!(it.block_type, Badge | Button | Checkbox | Link | Radio | Toggle));
    format!("{}: min(100%, {}px)", if is_words { "min-width" } else { "width" }, node.rect().width.round())
}
