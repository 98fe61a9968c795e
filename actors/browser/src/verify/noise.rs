//! What differs between two renders of one version, and so says nothing about an edit.

use std::collections::HashSet;
use std::sync::Arc;

use super::scene::pair;
use crate::Rect;
use crate::render::{Canvas, Node, Render};

/// The side of a square of the mask. What flickers in one place does so nearby the next time.
const CELL: usize = 16;

pub(super) struct Noise {
    /// Nodes whose style, text, size or children differed.
    pub nodes: HashSet<usize>,
    cells: HashSet<(usize, usize)>,
    /// How much of the captured page is masked.
    pub share: f32,
    pub retake: Arc<Render>,
}

impl Noise {
    pub(super) fn between(first: &Canvas, second: Arc<Render>) -> Self {
        let second = Canvas::new(second);
        let (one, other) = (&first.render.layout, &second.render.layout);
        let (forward, backward) = pair(one, other, Some);
        let mut nodes = HashSet::new();
        for node in one
            .indices()
            .filter(|&node| !forward[node].is_some_and(|twin| look_alike(&one[node], &other[twin])))
        {
            nodes.extend(
                [Some(node), one[node].parent.filter(|_| forward[node].is_none())].into_iter().flatten(),
            );
        }
        let extra = other.indices().filter(|&node| backward[node].is_none());
        nodes.extend(extra.filter_map(|node| backward[other[node].parent?]));

        let mut cells = HashSet::new();
        for y in first.grid(first.captured).1 {
            let pieces = first.row(y).chunks(CELL).zip(second.row(y).chunks(CELL));
            cells.extend(
                pieces.enumerate().filter(|(_, (a, b))| a != b).map(|(column, _)| (column, y / CELL)),
            );
        }
        let share = (cells.len() * CELL * CELL) as f32 / first.captured.area();
        let share = share.min(1.0);
        Self { nodes, cells, share, retake: second.render.clone() }
    }

    pub(super) fn touches(&self, area: Rect) -> bool {
        let side = CELL as f32;
        let cell =
            |&(column, row): &(usize, usize)| Rect::new(column as f32 * side, row as f32 * side, side, side);
        self.cells.iter().any(|place| cell(place).touches(area))
    }

    pub(super) fn masks(&self, x: usize, y: usize) -> bool {
        let near = |at: usize| at.saturating_sub(CELL / 2) / CELL..=(at + CELL / 2) / CELL;
        near(x).any(|column| near(y).any(|row| self.cells.contains(&(column, row))))
    }
}

/// Equal in all that a layout records but their place.
pub(super) fn look_alike(a: &Node, b: &Node) -> bool {
    a.style == b.style && a.text == b.text && a.picture == b.picture && a.rect.same_size(b.rect)
}
