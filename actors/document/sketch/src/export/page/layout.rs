//! Finds the structure that a frame's boxes suggest: what holds what, and the rows and columns.

use crate::{BlockType, Element, Rect};

/// Past this, blocks are simply listed from top to bottom.
const DEEPEST: usize = 12;
/// Boxes that overlap by no more than this are still side by side.
const SLACK: f64 = 4.0;

pub(super) enum Node<'a> {
    /// With what lies inside it, from top to bottom.
    Block(&'a Element, Vec<Node<'a>>),
    Row(Vec<Node<'a>>),
    Stack(Vec<Node<'a>>),
}

impl Node<'_> {
    pub(super) fn rect(&self) -> Rect {
        match self {
            Self::Block(element, _) => element.rect(),
            Self::Row(nodes) | Self::Stack(nodes) => {
                Rect::around(nodes.iter().map(Self::rect)).unwrap_or_default()
            }
        }
    }
}

/// From top to bottom.
pub(super) fn arrange(mut elements: Vec<&Element>) -> Vec<Node<'_>> {
    elements.sort_by(|a, b| b.rect().area().total_cmp(&a.rect().area()));
    nest(elements, 0)
}

fn holds(outer: &Element, inner: &Element) -> bool {
    use BlockType::{Card, Footer, Form, Modal, Navigation, Section};
    matches!(outer.block_type, Card | Footer | Form | Modal | Navigation | Section)
        && outer.rect().overlap(inner.rect()) >= 0.8 * inner.rect().area()
}

/// `elements` has the largest first.
fn nest(elements: Vec<&Element>, depth: usize) -> Vec<Node<'_>> {
    let mut families: Vec<(&Element, Vec<&Element>)> = Vec::new();
    for element in elements {
        match families.iter_mut().rfind(|(outer, _)| depth < DEEPEST && holds(outer, element)) {
            Some((_, inside)) => inside.push(element),
            None => families.push((element, Vec::new())),
        }
    }
    let blocks = families.into_iter().map(|(outer, inside)| Node::Block(outer, nest(inside, depth + 1)));
    rows(blocks.collect(), depth)
}

fn rows(nodes: Vec<Node<'_>>, depth: usize) -> Vec<Node<'_>> {
    let bands = divide(nodes, |rect| (rect.y, rect.bottom())).into_iter();
    bands.flat_map(|band| if depth < DEEPEST { row(band, depth + 1) } else { band }).collect()
}

/// One row of columns, or the band's own blocks if no line runs between them.
fn row(band: Vec<Node<'_>>, depth: usize) -> Vec<Node<'_>> {
    let mut columns = divide(band, |rect| (rect.x, rect.right()));
    if let [only] = &mut columns[..] {
        only.sort_by(|a, b| a.rect().y.total_cmp(&b.rect().y));
        return std::mem::take(only);
    }
    let column = |nodes| match <[Node; 1]>::try_from(rows(nodes, depth)) {
        Ok([only]) => only,
        Err(several) => Node::Stack(several),
    };
    vec![Node::Row(columns.into_iter().map(column).collect())]
}

/// Cuts wherever no box spans the cut.
fn divide(mut nodes: Vec<Node<'_>>, span: fn(Rect) -> (f64, f64)) -> Vec<Vec<Node<'_>>> {
    nodes.sort_by(|a, b| span(a.rect()).0.total_cmp(&span(b.rect()).0));
    let (mut groups, mut reached) = (Vec::<Vec<_>>::new(), f64::MIN);
    for node in nodes {
        let (start, end) = span(node.rect());
        match groups.last_mut().filter(|_| start < reached - SLACK) {
            Some(group) => group.push(node),
            None => groups.push(vec![node]),
        }
        reached = reached.max(end);
    }
    groups
}
