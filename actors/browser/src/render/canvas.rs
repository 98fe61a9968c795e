//! A render's pixels by their place in the page. Tiles are decoded when first read.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Render;
use crate::{Image, Rect};
use agentic_html_picture::{Bitmap, Rgb};

pub(crate) struct Canvas {
    pub render: Arc<Render>,
    pub captured: Rect,
    decoded: Vec<OnceLock<Option<Arc<Bitmap>>>>,
}

impl Canvas {
    pub(crate) fn new(render: Arc<Render>) -> Self {
        Self {
            captured: render.captured(),
            decoded: render.tiles.iter().map(|_| OnceLock::new()).collect(),
            render,
        }
    }

    /// Empty where nothing was captured.
    pub(crate) fn row(&self, y: usize) -> &[Rgb] {
        let row = || {
            let index = self.render.tiles.iter().rposition(|tile| tile.top <= y)?;
            let tile = &self.render.tiles[index];
            self.decoded[index].get_or_init(|| tile.pixels()).as_ref()?.row(y - tile.top)
        };
        row().unwrap_or_default()
    }

    /// The columns and rows of the captured part of an area.
    pub(crate) fn grid(&self, area: Rect) -> (Range<usize>, Range<usize>) {
        let area = area.snapped().intersect(self.captured);
        if area.is_empty() {
            return (0..0, 0..0);
        }
        (area.x as usize..area.right() as usize, area.y as usize..area.bottom() as usize)
    }

    /// The captured pixels of an area, row by row.
    pub(crate) fn rows(&self, area: Rect) -> impl Iterator<Item = &[Rgb]> {
        let (columns, rows) = self.grid(area);
        rows.filter_map(move |y| self.row(y).get(columns.clone()))
    }

    /// `None` if none of the area was captured.
    pub(crate) fn crop(&self, area: Rect) -> Option<Image> {
        let rows: Vec<_> = self.rows(area).collect();
        Some(Bitmap { width: rows.first()?.len(), height: rows.len(), pixels: rows.concat() }.encode())
    }
}
