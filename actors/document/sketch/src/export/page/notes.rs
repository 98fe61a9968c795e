//! Where a frame's notes go on its page.

use crate::{Element, Note, Rect};

const MOST_SPOTS: usize = 20;

pub struct PageNote {
    pub comment: String,
    /// The blocks that it is on, the one that it fits best first. Without any, it is on the page.
    pub spots: Vec<Spot>,
    /// Set if it marks an area, rather than one block.
    pub area: Option<Rect>,
}

/// A block on a page that is as wide as its frame.
pub struct Spot {
    pub selector: String,
    pub rect: Rect,
}

/// `None` if it says nothing. `blocks` are those on the page.
pub(super) fn place(note: &Note, blocks: &[(&Element, Rect)], frame: Rect) -> Option<PageNote> {
    let comment = Some(note.said()).filter(|comment| !comment.is_empty())?;
    let spot = |&(element, rect): &(&Element, Rect)| Spot { selector: format!("#{}", element.id), rect };
    if let Some(own) = note.element_id {
        let spots = blocks.iter().filter(|(element, _)| element.id == own).map(spot).collect();
        return Some(PageNote { comment, spots, area: None });
    }
    let area = note.bounds.rect();
    let fit = |rect: Rect| area.overlap(rect) / (area.area() + rect.area() - area.overlap(rect));
    let mut touched: Vec<_> = blocks.iter().filter(|(_, rect)| area.overlap(*rect) > 0.0).collect();
    touched.sort_by(|a, b| fit(b.1).total_cmp(&fit(a.1)));
    let spots = touched.into_iter().take(MOST_SPOTS).map(spot).collect();
    Some(PageNote { comment, spots, area: (area.overlap(frame) > 0.0).then_some(area) })
}
