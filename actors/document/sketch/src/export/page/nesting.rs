//! Finds what holds what, and what lies on top of something else.

use super::{
    boxes::{SLACK, clipped, collide, contains, inset, rounded},
    words,
};
use crate::{BlockType, Element, Rect};

/// Past this, a block lies on the one behind it rather than in it.
const DEEPEST: usize = 8;

/// A block, or the label of one that holds others.
pub(super) struct Piece<'a> {
    pub(super) element: &'a Element,
    pub(super) is_label: bool,
    /// As far as it lies in what holds it.
    pub(super) rect: Rect,
    /// From back to front.
    pub(super) inside: Vec<Piece<'a>>,
    pub(super) layer: Layer,
}

#[derive(Clone, Copy)]
pub(super) enum Layer {
    Flow,
    /// With the index of the earlier neighbour that it covers most, if it is to move with one.
    Over(Option<usize>),
    /// A label that blocks were drawn across.
    Under,
}

impl Piece<'_> {
    pub(super) fn id(&self) -> String {
        format!("{}{}", if self.is_label { "label-of-" } else { "" }, self.element.id)
    }

    /// What lies inside its border.
    pub(super) fn area(&self) -> Rect {
        use BlockType::{Card, Form, Modal, Navigation};
        let border = f64::from(u8::from(matches!(self.element.block_type, Card | Form | Modal | Navigation)));
        inset(self.rect, border, border)
    }

    fn can_hold(&self) -> bool {
        use BlockType::{Card, Chart, Footer, Form, Image, Map, Modal, Navigation, Section, Video};
        matches!(
            self.element.block_type,
            Card | Chart | Footer | Form | Image | Map | Modal | Navigation | Section | Video
        )
    }

    fn depth(&self) -> usize {
        self.inside.iter().map(|piece| piece.depth() + 1).max().unwrap_or(0)
    }

    /// A box that was drawn around blocks afterwards is meant to hold them. A dialog is meant to cover them.
    fn encloses(&self, earlier: &Self) -> bool {
        use BlockType::{Card, Form, Section};
        matches!(self.element.block_type, Card | Form | Section)
            && self.element.layer == earlier.element.layer
            && contains(self.area(), earlier.rect)
    }
}

/// The blocks that show in `frame`, each with the box that does.
pub(super) fn shown(elements: Vec<&Element>, frame: Rect) -> Vec<(&Element, Rect)> {
    let boxed = elements.into_iter().map(|element| (element, clipped(rounded(element.rect()), frame)));
    boxed.filter(|(_, rect)| rect.area() > 0.0).collect()
}

/// `blocks` go from back to front, and so does the result.
pub(super) fn nest<'a>(blocks: &[(&'a Element, Rect)]) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    for &(element, rect) in blocks {
        let piece = Piece { element, is_label: false, rect, inside: Vec::new(), layer: Layer::Flow };
        insert(&mut pieces, piece, 0);
    }
    finish(&mut pieces);
    pieces
}

fn insert<'a>(neighbours: &mut Vec<Piece<'a>>, mut piece: Piece<'a>, depth: usize) {
    let rect = piece.rect;
    let is_behind = |other: &Piece| collide(other.rect, rect);
    // Only the frontmost can take it in. In any other, it would end up behind that one.
    if let Some(holder) = neighbours.iter_mut().rfind(|other| is_behind(other))
        && depth < DEEPEST
        && holder.can_hold()
        && piece.element.block_type != BlockType::Modal
        && contains(inset(holder.rect, -SLACK, -SLACK), rect)
    {
        piece.rect = clipped(rect, holder.area());
        return insert(&mut holder.inside, piece, depth + 1);
    }
    let fits = |other: &Piece| piece.encloses(other) && depth + other.depth() < DEEPEST;
    if neighbours.iter().filter(|other| is_behind(other)).all(fits) {
        piece.inside = neighbours.extract_if(.., |other| is_behind(other)).collect();
    }
    neighbours.push(piece);
}

/// Gives each piece its layer and its label.
fn finish(pieces: &mut [Piece]) {
    for index in 0..pieces.len() {
        let rect = pieces[index].rect;
        let covered = (0..index).filter(|&earlier| collide(pieces[earlier].rect, rect));
        let host =
            covered.max_by(|&a, &b| rect.overlap(pieces[a].rect).total_cmp(&rect.overlap(pieces[b].rect)));
        let piece = &mut pieces[index];
        piece.layer = match (piece.element.block_type, host) {
            (BlockType::Modal, _) => Layer::Over(None),
            (_, Some(_)) => Layer::Over(host),
            (_, None) => Layer::Flow,
        };
        finish(&mut piece.inside);
        piece.inside.extend(label_of(piece));
    }
}

fn label_of<'a>(holder: &Piece<'a>) -> Option<Piece<'a>> {
    let places = words::places_for_label(holder.element, holder.area());
    let in_flow = || holder.inside.iter().filter(|piece| matches!(piece.layer, Layer::Flow));
    let (rect, layer) = match places.iter().find(|&&place| !in_flow().any(|it| collide(it.rect, place))) {
        Some(&free) => (free, Layer::Flow),
        None => (*places.last()?, Layer::Under),
    };
    Some(Piece { element: holder.element, is_label: true, rect, inside: Vec::new(), layer })
}
