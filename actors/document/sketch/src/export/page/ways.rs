//! Where a frame's flows lead. As in the prototype, a block with several asks which to take.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::lines::wrapped;
use crate::{Element, Flow, Frame, ItemId, Rect, Sketch, export::escaped};

const NAME_CHARS: usize = 100;

/// The file of each frame that is a page of the site.
pub(super) type Files = HashMap<ItemId, String>;

/// The flows from a frame, by the block that they start at. Those from the frame as a whole have none.
pub(super) struct Ways<'a>(BTreeMap<Option<ItemId>, Vec<(&'a Flow, &'a Frame)>>);

/// What a click on a block does.
pub(super) enum Click<'a> {
    /// Opens this file.
    Go(&'a str),
    /// Shows the popover with this id.
    Ask(String),
}

impl<'a> Ways<'a> {
    /// `blocks` are those that the frame shows. No other can be clicked.
    pub(super) fn of(sketch: &'a Sketch, frame: &Frame, blocks: &[(&Element, Rect)]) -> Self {
        let shown: HashSet<_> = blocks.iter().map(|(element, _)| element.id).collect();
        let mut ways = BTreeMap::<_, Vec<_>>::new();
        for flow in sketch.flows_from(frame.id) {
            if let Ok(target) = sketch.get(flow.to_frame_id)
                && flow.element_id.is_none_or(|block| shown.contains(&block))
            {
                ways.entry(flow.element_id).or_default().push((flow, target));
            }
        }
        Self(ways)
    }

    pub(super) fn targets(&self) -> impl Iterator<Item = &'a Frame> {
        self.0.values().flatten().map(|&(_, target)| target)
    }

    /// The names of the frames that a block leads to.
    pub(super) fn names(&self, block: ItemId) -> Option<String> {
        let names: Vec<_> = self.0.get(&Some(block))?.iter().map(|(_, target)| name_of(target)).collect();
        Some(names.join(" or "))
    }

    pub(super) fn click<'f>(&self, block: ItemId, files: &'f Files) -> Option<Click<'f>> {
        let ways = self.0.get(&Some(block))?;
        let file = files.get(&ways.first()?.1.id)?;
        Some(if ways.len() == 1 { Click::Go(file) } else { Click::Ask(popover_of(block)) })
    }

    /// The links that are no block: the frame's own, which go below it, and those that a block asks about.
    pub(super) fn menus(&self, files: &Files) -> Vec<String> {
        let link = |(flow, target): &(&Flow, &Frame)| {
            let intent = flow.intent.trim();
            let arrow = if intent.is_empty() { "" } else { " → " };
            let words = escaped(&format!("{intent}{arrow}{}", name_of(target)));
            Some(format!("<a href=\"{}\">{words}</a>", files.get(&target.id)?))
        };
        let mut lines = Vec::new();
        for (block, ways) in &self.0 {
            let links: Vec<_> = ways.iter().filter_map(link).collect();
            let opening = match (block, links.len()) {
                (_, 0) | (Some(_), 1) => continue,
                (None, _) => "nav class=\"onward\" aria-label=\"Next\"".into(),
                (Some(block), _) => {
                    format!(
                        "nav id=\"{}\" class=\"ways\" aria-label=\"Where to?\" popover",
                        popover_of(*block)
                    )
                }
            };
            lines.extend(wrapped(&opening, links));
        }
        lines
    }
}

/// It is written once for each flow, so a long one is cut.
fn name_of(frame: &Frame) -> String {
    frame.name.chars().take(NAME_CHARS).collect()
}

fn popover_of(block: ItemId) -> String {
    format!("ways-from-{block}")
}
