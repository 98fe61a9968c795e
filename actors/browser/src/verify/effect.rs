//! Whether the edit showed, and if not, why not.

use std::sync::Arc;

use super::intent::{Aim, Element, Target, should_show};
use super::noise::look_alike;
use super::scene::{Scene, Side};
use crate::Rect;
use crate::render::{Cascade, ChangedRule, Focus};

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

    /// Whether an element and its content look as they did, wherever they are now.
    pub(super) fn left_alone(&self, element: Element) -> bool {
        let is_alike = |node: usize| {
            self.after.partner[node].is_some_and(|old| look_alike(&self.before[old], &self.after[node]))
        };
        self.after
            .nodes_of(element.after)
            .into_iter()
            .flat_map(|node| self.after.layout().subtree(node))
            .all(is_alike)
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

/// Why a change of style did nothing.
pub(super) enum Excuse {
    NotMeantToShow,
    /// Another declaration wins over each one that changed.
    Overridden(String),
    Other(String),
}

/// `rules` are those that the target changed, and `cascade` is that of its first element.
pub(super) fn excuse(aim: &Aim, rules: &[ChangedRule], cascade: &Cascade) -> Excuse {
    let other = |why: &str| Excuse::Other(why.to_owned());
    let is_ours = |selector: Option<&str>| match (aim, selector) {
        (Aim::Inline(_), None) => true,
        (Aim::Rules(_), Some(selector)) => rules.iter().any(|rule| rule.selector == selector),
        (Aim::Classes(added), Some(selector)) => added.iter().any(|class| names_class(selector, class)),
        _ => false,
    };
    let ours = cascade.0.iter().filter(|declaration| is_ours(declaration.selector.as_deref()));
    let properties: Vec<&String> = match aim {
        Aim::Classes(_) => ours.map(|declaration| &declaration.property).collect(),
        _ => rules.iter().flat_map(|rule| &rule.properties).collect(),
    };
    match aim {
        Aim::Classes(added) if added.is_empty() => {
            return other("The classes that were removed did nothing here.");
        }
        Aim::Classes(added) if properties.is_empty() => {
            return Excuse::Other(format!("No rule for the class `{:.80}` applies to it.", added.join(" ")));
        }
        Aim::Classes(_) => {}
        _ if rules.is_empty() => {
            return other("The browser reads the same declarations as before: look for a typing error.");
        }
        _ if !rules.iter().any(should_show) => return Excuse::NotMeantToShow,
        _ if rules.iter().all(|rule| rule.nodes.is_empty()) => {
            return Excuse::Other(format!("The rule `{:.120}` matches no element.", rules[0].selector));
        }
        _ => {}
    }
    let rivals =
        properties.iter().map(|name| cascade.winner(name).filter(|it| !is_ours(it.selector.as_deref())));
    let rivals: Vec<_> = rivals.collect();
    let Some(rival) = rivals.iter().flatten().next() else {
        return other(
            "It had that look already, the property does not apply to it, or its children set their own.",
        );
    };
    let source = rival
        .selector
        .as_ref()
        .map_or("Its style attribute".to_owned(), |it| format!("The rule `{it:.120}`"));
    let weight = if rival.important { " !important" } else { "" };
    let why = format!(
        "{source} wins, with `{}: {:.80}{weight}`; change that instead.",
        rival.property, rival.value
    );
    if rivals.iter().all(Option::is_some) { Excuse::Overridden(why) } else { Excuse::Other(why) }
}

fn names_class(selector: &str, class: &str) -> bool {
    let unescaped = selector.replace('\\', "");
    let continues = |rest: &str| rest.starts_with(|next: char| next.is_alphanumeric() || "-_".contains(next));
    unescaped.split(&format!(".{class}")).skip(1).any(|rest| !continues(rest))
}
