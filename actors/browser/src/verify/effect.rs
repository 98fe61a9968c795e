//! Whether the edit showed.

use std::sync::Arc;

use super::intent::{Aim, Target};
use super::noise::look_alike;
use super::scene::{Scene, Side};
use crate::Rect;
use crate::render::{Focus, Node};

/// The most that a scene shows of a target, in either version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sight {
    Hidden,
    /// A reader could scroll to it, but the render does not show it.
    Missed,
    /// It is there for screen readers alone.
    Spoken,
    Seen,
}

impl Scene {
    pub(super) fn sight(&self, target: &Target) -> Sight {
        let nodes = target.elements.iter().flat_map(|&element| self.nodes_of(element));
        let inner =
            nodes.flat_map(|(side, node)| side.layout().subtree(node).map(move |inner| (side, inner)));
        let sight = |(side, index): (&Side, usize)| match &side[index] {
            _ if !side.seen(index).is_empty() => Sight::Seen,
            node if !node.shown().is_empty() => Sight::Missed,
            node if node.is_painted() && node.rect.area() == 1.0 => Sight::Spoken,
            // An empty box can still be seen, as the room that it takes.
            node if node.is_painted()
                && node.rect.width > 1.0
                && node.lines.is_empty()
                && node.end == index + 1 =>
            {
                Sight::Seen
            }
            _ => Sight::Hidden,
        };
        inner.map(sight).max().unwrap_or(Sight::Hidden)
    }

    /// Where each version should be rendered again so as to show a target that was missed.
    pub(super) fn focus_on(&self, target: &Target) -> Option<[Focus; 2]> {
        let shown = |&(side, node): &(&Side, usize)| !side.layout().extent(node).is_empty();
        let (side, node) = target.elements.iter().flat_map(|&element| self.nodes_of(element)).find(shown)?;
        let other = self.opposite(side);
        // What is in one version only is found by the last thing before it that is in both.
        (0..=node).rev().filter(|&near| !side[near].shown().is_empty()).find_map(|near| {
            let numbers = [side[near].source?, other[side.partner[near]?].source?].map(Focus::Element);
            Some(if self.is_later(side) { [numbers[1], numbers[0]] } else { numbers })
        })
    }

    pub(super) fn has_same_pixels(&self) -> bool {
        let [was, is] = [&self.before, &self.after].map(|side| &side.canvas);
        let same_files = was.render.tiles.iter().zip(&is.render.tiles).all(|(a, b)| a.image == b.image);
        let same_but_for_noise = || self.difference(was.captured, is.captured, 0) == Some(0.0);
        was.captured == is.captured && (same_files || self.noise.get().is_some() && same_but_for_noise())
    }

    /// Whether every node kept its style, text, size and place.
    pub(super) fn has_same_layout(&self) -> bool {
        let (was, is) = (&self.before.layout().nodes, &self.after.layout().nodes);
        was.len() == is.len()
            && was.iter().zip(is).all(|(a, b)| look_alike(a, b) && a.rect == b.rect && a.lines == b.lines)
    }

    /// Whether nothing changed that a reader could see. Where part of the target is masked or was not captured,
    /// the layout has to say so too.
    pub(super) fn shows_no_change(&self, target: &Target) -> bool {
        let is_captured = |(side, node): (&Side, usize)| {
            let mut marks = side.layout().subtree(node).filter(|&inner| side[inner].leaves_mark());
            let is_masked = self.noise.get().is_some_and(|noise| noise.touches(side.layout().extent(node)));
            !is_masked && marks.all(|inner| side.seen(inner).height + 1.0 >= side[inner].shown().height)
        };
        let all_captured =
            || target.elements.iter().flat_map(|&element| self.nodes_of(element)).all(is_captured);
        self.has_same_pixels() && (self.has_same_layout() || all_captured())
    }

    /// Each node of a target and of what it holds, in the later version.
    fn contents(&self, target: &Target) -> impl Iterator<Item = usize> {
        let nodes = target.elements.iter().flat_map(|element| self.after.nodes_of(element.after));
        nodes.flat_map(|node| self.after.layout().subtree(node))
    }

    fn keeps(&self, node: usize, test: impl Fn(&Node, &Node) -> bool) -> bool {
        self.after.partner[node].is_some_and(|old| test(&self.before[old], &self.after[node]))
    }

    /// Whether a target and its content look as they did, wherever they are now.
    pub(super) fn left_alone(&self, target: &Target) -> bool {
        let is_alike = |was: &Node, is: &Node| {
            // A field's text is not recorded.
            let is_known = !(is.is_field() && matches!(target.aim, Aim::Text));
            let has_same_lines = was.lines.len() == is.lines.len()
                && was.lines.iter().zip(&is.lines).all(|(a, b)| a.same_size(*b));
            is_known && look_alike(was, is) && has_same_lines
        };
        self.contents(target).all(|node| self.keeps(node, is_alike))
    }

    /// Whether a target has the place and the pixels that it had, and has not moved what follows it.
    pub(super) fn stands_still(&self, target: &Target) -> bool {
        let layout = self.after.layout();
        let stays = |node| self.keeps(node, |was, is| was.rect == is.rect && was.lines == is.lines);
        let is_still = |node: usize| {
            let next = (layout[node].end..layout.nodes.len()).find(|&next| !layout[next].rect.is_empty());
            let area = layout.extent(node).grow(4.0, 4.0);
            next.map_or(layout.height == self.before.layout().height, stays)
                && layout
                    .lineage(node)
                    .skip(1)
                    .take(1)
                    .all(|parent| self.keeps(parent, |was, is| was.rect.width == is.rect.width))
                && self.difference(area, area, 0).is_none_or(|share| share == 0.0)
        };
        self.contents(target).all(stays)
            && target.elements.iter().flat_map(|element| self.after.nodes_of(element.after)).all(is_still)
    }

    /// Whether each image of a target still shows the same file, which is not the one that its `src` names.
    pub(super) fn ignores_src(&self, target: &Target) -> bool {
        let is_same = |was: &Node, is: &Node| {
            was.picture == is.picture
                && is.picture.as_deref().is_some_and(|url| Some(url) != is.address.as_deref())
        };
        self.contents(target).all(|node| self.keeps(node, is_same))
    }

    /// Where a target is, or was.
    pub(super) fn place(&self, target: &Target) -> Option<(&Side, usize, Rect)> {
        let nodes = target.elements.iter().flat_map(|&element| self.nodes_of(element));
        let mut places = nodes.map(|(side, node)| (side, node, side.layout().extent(node)));
        places.find(|(side, _, area)| area.touches(side.canvas.captured))
    }
}

pub(super) fn best_sight(scenes: &[Arc<Scene>], target: &Target) -> Sight {
    scenes.iter().map(|scene| scene.sight(target)).max().unwrap_or(Sight::Hidden)
}
