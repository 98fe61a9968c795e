//! A page's elements as they were laid out, and what of each can be seen.

use std::iter::successors;
use std::ops::{Index, Range};
use std::sync::Arc;

use super::Property::{self, Direction, Display, Opacity, OverflowX, OverflowY, Position, Transform};
use super::Style;
use crate::{Rect, Viewport};

/// An element or a pseudo-element.
#[derive(Debug, Default)]
pub(crate) struct Node {
    pub parent: Option<usize>,
    /// In lower case: `div`, `::before`.
    pub name: String,
    /// Its number in the source, unless a script or the parser made it.
    pub source: Option<u32>,
    /// `None` when it was not laid out.
    pub style: Option<Arc<Style>>,
    pub rect: Rect,
    /// The text directly in it, without white space, and the boxes of that text.
    pub text: String,
    pub lines: Vec<Rect>,
    /// An image's URL.
    pub picture: Option<Arc<str>>,
    /// The URL that it loads by an attribute, such as a script's `src`.
    pub address: Option<String>,
    /// The width and height that style sheets give it.
    pub asked_size: Option<String>,
    /// Its layer's place in painting order.
    pub order: i64,
    pub disabled: bool,

    // What follows is worked out from its ancestors.
    pub end: usize,
    /// The bounds on its box, and those on what it holds.
    pub outer: Bounds,
    pub inner: Bounds,
    pub opacity: f32,
    /// The fixed or sticky box that it is in.
    pub pinned_by: Option<usize>,
    pub irregular: bool,
    pub in_svg: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Bounds {
    /// No scrolling shows what lies outside this.
    pub clip: Rect,
    /// The innermost element that clips.
    pub clipper: Option<usize>,
    /// What lies outside this does not show as the page's boxes are scrolled now.
    pub port: Rect,
}

impl Node {
    pub(crate) fn value(&self, property: Property) -> &str {
        self.style.as_ref().map_or("", |style| &style[property])
    }

    /// Whether it would paint, if nothing clipped it.
    pub(crate) fn is_painted(&self) -> bool {
        self.value(Property::Visibility) == "visible" && self.opacity > 0.01
    }

    /// Whether it has text that is meant for the eye. A box of a pixel or less hides text on purpose.
    pub(crate) fn has_text(&self) -> bool {
        !self.lines.is_empty() && self.is_painted() && self.inner.clip.width.min(self.inner.clip.height) > 1.0
    }

    /// Whether the browser draws its content: a picture, a frame or a control.
    pub(crate) fn is_replaced(&self) -> bool {
        let name = self.name.as_str();
        matches!(name, "img" | "svg" | "canvas" | "video" | "iframe" | "object" | "embed") || self.is_field()
    }

    /// Whether its image or its background is the file at a URL's path.
    pub(crate) fn shows_picture(&self, path: &str) -> bool {
        self.picture.as_deref().is_some_and(|url| url.contains(path))
            || self.value(Property::BackgroundImage).contains(path)
    }

    pub(crate) fn is_field(&self) -> bool {
        matches!(self.name.as_str(), "input" | "select" | "textarea")
    }

    pub(crate) fn is_pseudo(&self) -> bool {
        self.name.starts_with("::")
    }

    /// Where it can be seen, after scrolling if need be. Empty if it is hidden.
    pub(crate) fn shown(&self) -> Rect {
        let text = Rect::around(self.lines.iter().copied()).intersect(self.inner.clip);
        let area = self.rect.intersect(self.outer.clip).union(text);
        if self.is_painted() && area.width.max(area.height) > 1.0 { area } else { Rect::default() }
    }

    /// Whether it puts anything of its own on the page.
    pub(crate) fn leaves_mark(&self) -> bool {
        let has_box = || self.style.as_ref().is_some_and(|style| style.paints_box());
        !self.shown().is_empty() && (self.has_text() || self.is_replaced() || self.in_svg || has_box())
    }

    /// The middle of each line, where the letters are. Lines' full boxes overlap in any tight heading.
    pub(crate) fn ink(&self) -> impl Iterator<Item = Rect> + Clone {
        self.lines.iter().map(|line| line.grow(0.0, -line.height * 0.25))
    }
}

pub(crate) struct Layout {
    /// In document order, starting with the root.
    pub nodes: Vec<Node>,
    pub height: f32,
    /// How far the window scrolls sideways.
    pub sideways: f32,
}

impl Index<usize> for Layout {
    type Output = Node;

    fn index(&self, node: usize) -> &Node {
        &self.nodes[node]
    }
}

impl Layout {
    pub(super) fn new(mut nodes: Vec<Node>, width: f32, height: f32, viewport: Viewport) -> Option<Self> {
        let window = Rect::new(0.0, 0.0, viewport.width() as f32, viewport.height() as f32);
        // The window takes its overflow from the root, or else from the body.
        let body = nodes.iter().position(|node| node.name == "body").unwrap_or(0);
        let root_is_plain = [OverflowX, OverflowY].map(|axis| nodes.first().map(|root| root.value(axis)));
        let donor = if root_is_plain == [Some("visible"); 2] { body } else { 0 };
        let [locked_x, locked_y] =
            [OverflowX, OverflowY].map(|axis| nodes.get(donor).is_some_and(|node| clips(node, axis)));
        let excess = (width - window.width).max(0.0);
        // A page written from right to left overflows to the left.
        let origin = if nodes.get(body)?.value(Direction) == "rtl" { excess } else { 0.0 };
        let (left, width) = if locked_x { (0.0, window.width) } else { (-origin, window.width + excess) };
        let height = if locked_y { window.height } else { height.max(window.height) };

        let within = |clip| Bounds { clip, clipper: None, port: clip };
        let (page, window) = (within(Rect::new(left, 0.0, width, height)), within(window));
        for index in 0..nodes.len() {
            let (earlier, rest) = nodes.split_at_mut(index);
            let node = &mut rest[0];
            node.inherit(index, earlier, page, window);
            node.inner = if index == 0 || index == donor { node.outer } else { node.bound_content(index) };
        }
        for index in (0..nodes.len()).rev() {
            nodes[index].end = nodes[index].end.max(index + 1);
            if let Some(parent) = nodes[index].parent {
                nodes[parent].end = nodes[parent].end.max(nodes[index].end);
            }
        }
        Some(Self { nodes, height, sideways: if locked_x { 0.0 } else { excess } })
    }

    pub(crate) fn indices(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    pub(crate) fn subtree(&self, node: usize) -> Range<usize> {
        node..self[node].end
    }

    /// The node, then its ancestors.
    pub(crate) fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        successors(Some(node), |&node| self[node].parent)
    }

    pub(crate) fn are_kin(&self, a: usize, b: usize) -> bool {
        self.subtree(a).contains(&b) || self.subtree(b).contains(&a)
    }

    pub(crate) fn find(&self, number: u32) -> Option<usize> {
        self.nodes.iter().position(|node| node.source == Some(number))
    }

    /// Around all that shows of a node and its content.
    pub(crate) fn extent(&self, node: usize) -> Rect {
        Rect::around(self.nodes[self.subtree(node)].iter().map(Node::shown))
    }

    pub(super) fn heap_size(&self) -> usize {
        /// A node's share of the styles and their strings.
        const SHARED: usize = 256;
        let own = |node: &Node| node.text.len() + size_of_val(&node.lines[..]);
        self.nodes.iter().map(|node| size_of::<Node>() + SHARED + own(node)).sum()
    }
}

impl Node {
    fn inherit(&mut self, index: usize, earlier: &[Node], page: Bounds, window: Bounds) {
        let parent = self.parent.map(|parent| &earlier[parent]);
        // Without a box it has its text's style, whose opacity and position are not its own.
        let style = self.style.as_deref().filter(|style| &style[Display] != "contents");
        let position = style.map_or("static", |style| &style[Position]);
        let mut ancestors = successors(parent, |node| node.parent.map(|parent| &earlier[parent]));
        let transformed = |node: &&Node| node.style.as_ref().is_some_and(|style| style.has(Transform));
        let positioned = |node: &&Node| !matches!(node.value(Position), "static" | "") || transformed(node);
        self.outer = match position {
            "fixed" => ancestors.find(transformed).map_or(window, |node| node.inner),
            "absolute" => ancestors.find(positioned).map_or(page, |node| node.inner),
            _ => parent.map_or(page, |node| node.inner),
        };
        self.opacity =
            parent.map_or(1.0, |node| node.opacity) * style.map_or(1.0, |style| style.number(Opacity));
        let pins = matches!(position, "fixed" | "sticky");
        self.pinned_by = parent.and_then(|node| node.pinned_by).or(pins.then_some(index));
        self.irregular = parent.is_some_and(|node| node.irregular) || style.is_some_and(Style::is_irregular);
        self.in_svg = parent.is_some_and(|node| node.in_svg || node.name == "svg");
        self.disabled |= parent.is_some_and(|node| node.disabled);
    }

    fn bound_content(&self, index: usize) -> Bounds {
        let mut bounds = self.outer;
        let display = self.value(Display);
        if matches!(display, "" | "inline" | "contents") || display.starts_with("table-row") || self.in_svg {
            return bounds;
        }
        let across = |from: Rect, to: Rect| Rect { x: from.x, width: from.width, ..to };
        let down = |from: Rect, to: Rect| Rect { y: from.y, height: from.height, ..to };
        type Along = fn(Rect, Rect) -> Rect;
        let axes: [(_, Along); 2] = [(OverflowX, across), (OverflowY, down)];
        let reachable = self.rect.intersect(self.outer.clip);
        for (axis, along) in axes.into_iter().filter(|&(axis, _)| self.value(axis) != "visible") {
            let slab = along(self.rect, Rect::EVERYWHERE);
            bounds.port = bounds.port.intersect(slab);
            if clips(self, axis) || reachable.is_empty() {
                bounds.clip = bounds.clip.intersect(slab);
                bounds.clipper = Some(index);
            } else {
                bounds.clip = along(Rect::EVERYWHERE, bounds.clip);
            }
        }
        bounds
    }
}

fn clips(node: &Node, axis: Property) -> bool {
    matches!(node.value(axis), "hidden" | "clip")
}
