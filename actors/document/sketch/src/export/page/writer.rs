//! Walks a frame's structure, and writes its markup and its rules.

use std::collections::HashSet;

use super::{
    blocks::{Markup, Setting, is_picture, markup},
    layout::{Group, Node, Shape, arrange, landmarks},
    lines::wrapped,
    nesting::{Layer, Piece},
    placing::{Placer, grid, overlay},
    style::{Rules, Style, When},
    ways::{Files, Ways},
    words::{fit, is_bar, is_panel, size_of},
};
use crate::{BlockType, ItemId, Rect};

/// The lines of the body, and of the rules.
pub(super) fn write(
    pieces: &[Piece],
    frame: Rect,
    title: Option<ItemId>,
    ways: &Ways,
    files: &Files,
) -> [Vec<String>; 2] {
    let mut writer = Writer {
        placer: Placer { frame_width: frame.width },
        title,
        ways,
        files,
        rules: Rules::default(),
        hosts: HashSet::new(),
        groups: 0,
        forms: 0,
    };
    let (mut body, mut wrapping) = (Style::default(), Style::default());
    wrapping.set(When::Narrow, "display: flex; flex-wrap: wrap; gap: 16px");
    writer.rules.add(".row, .grid", wrapping);
    body.always(format!("max-width: {}px; min-height: {}px", frame.width, frame.height));
    let nodes = landmarks(arrange(in_flow(pieces)), frame);
    let lines = writer.holder("body", body, &nodes, pieces, frame);
    [lines, writer.rules.lines(frame.width)]
}

fn in_flow<'a>(pieces: &'a [Piece<'a>]) -> Vec<&'a Piece<'a>> {
    pieces.iter().filter(|piece| matches!(piece.layer, Layer::Flow)).collect()
}

struct Writer<'a> {
    placer: Placer,
    title: Option<ItemId>,
    ways: &'a Ways<'a>,
    files: &'a Files,
    rules: Rules,
    /// The blocks that an overlay follows.
    hosts: HashSet<ItemId>,
    groups: usize,
    /// How many forms are open.
    forms: usize,
}

impl Writer<'_> {
    /// What an element holds: `nodes`, and then those of `pieces` that are out of the flow.
    fn holder(
        &mut self,
        selector: &str,
        mut style: Style,
        nodes: &[Node],
        pieces: &[Piece],
        area: Rect,
    ) -> Vec<String> {
        let lifted = pieces.iter().filter_map(|piece| match piece.layer {
            Layer::Flow => None,
            Layer::Over(host) => Some((piece, host.map(|index| &pieces[index]))),
            Layer::Under => Some((piece, None)),
        });
        let lifted: Vec<_> = lifted.collect();
        self.hosts.extend(lifted.iter().filter_map(|(_, host)| Some(host.as_ref()?.element.id)));
        let styles = self.placer.stack(nodes, area, &mut style);
        self.rules.add(selector, style);
        let mut lines = self.nodes(nodes, styles);
        for (piece, host) in lifted {
            lines.extend(self.piece(piece, overlay(piece.rect, area, host)));
        }
        lines
    }

    fn nodes(&mut self, nodes: &[Node], styles: Vec<Style>) -> Vec<String> {
        let write = |(node, style): (&Node, Style)| match &node.shape {
            Shape::Piece(piece) => self.piece(piece, style),
            Shape::Group(group, nodes) => self.group(*group, nodes, node.rect, style),
        };
        nodes.iter().zip(styles).flat_map(write).collect()
    }

    fn group(&mut self, group: Group, nodes: &[Node], area: Rect, mut style: Style) -> Vec<String> {
        if group == Group::Main {
            style.always(format!("min-height: {}px", area.height));
        }
        let (name, styles) = match group {
            Group::Header => ("header", self.placer.stack(nodes, area, &mut style)),
            Group::Main => ("main", self.placer.stack(nodes, area, &mut style)),
            Group::Stack => ("stack", self.placer.stack(nodes, area, &mut style)),
            Group::Row => ("row", self.placer.row(nodes, area, When::Wide, &mut style)),
            Group::Line => ("line", self.placer.row(nodes, area, When::Always, &mut style)),
            Group::Grid => ("grid", grid(nodes, area, &mut style)),
        };
        let (selector, opening) = if matches!(group, Group::Header | Group::Main) {
            (name.to_owned(), name.to_owned())
        } else {
            self.groups += 1;
            let id = format!("{name}-{}", self.groups);
            (format!("#{id}"), format!("div id=\"{id}\" class=\"{name}\""))
        };
        self.rules.add(&selector, style);
        wrapped(&opening, self.nodes(nodes, styles))
    }

    fn piece(&mut self, piece: &Piece, mut style: Style) -> Vec<String> {
        let Piece { element, rect, is_label, .. } = *piece;
        let (id, kind, mut markup) = (piece.id(), element.block_type, self.markup(piece));
        let selector = format!("#{id}");
        if !is_label && self.hosts.contains(&element.id) {
            style.set(When::Anchoring, format!("anchor-name: --{id}"));
        }
        if !is_label && (is_bar(kind) || is_panel(kind) || !piece.inside.is_empty()) {
            style.always(format!("min-height: {}px", rect.height));
            let opens_a_form = usize::from(kind == BlockType::Form);
            self.forms += opens_a_form;
            let nodes = arrange(in_flow(&piece.inside));
            let inside = self.holder(&selector, style, &nodes, &piece.inside, piece.area());
            markup.content.get_or_insert_default().extend(inside);
            self.forms -= opens_a_form;
        } else if is_picture(kind) {
            style.always(format!("aspect-ratio: {} / {}", rect.width, rect.height));
            if element.font_size.is_some() {
                style.always(format!("font-size: {}px", size_of(element)));
            }
            self.rules.add(&selector, style);
        } else {
            fit(element, rect, &mut style);
            self.rules.add(&selector, style);
        }
        markup.lines(Some(&id))
    }

    fn markup(&self, piece: &Piece) -> Markup {
        let block = piece.element.id;
        let (names, click) = (self.ways.names(block), self.ways.click(block, self.files));
        let setting = Setting { is_title: self.title == Some(block), is_in_form: self.forms > 0 };
        let mut markup = markup(piece, setting, click.zip(names.as_deref()));
        if piece.inside.iter().any(|inner| !matches!(inner.layer, Layer::Flow)) {
            markup.classes.push("layered");
        }
        match piece.layer {
            Layer::Flow => {}
            Layer::Over(_) => markup.classes.push("overlay"),
            Layer::Under => markup.classes.push("underlay"),
        }
        match names {
            Some(names) if !piece.is_label => markup.with("data-leads-to", &names),
            _ => markup,
        }
    }
}
