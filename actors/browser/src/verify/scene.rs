//! Both versions at one viewport, with each node tied to its other self.

use std::collections::{HashMap, VecDeque};
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use agentic_html_engine::{Document, NodeId};

use super::intent::{Aim, Element, Intent};
use super::noise::Noise;
use crate::render::{Canvas, Layout, Node, Render};
use crate::{Rect, Viewport};
use agentic_html_picture::Rgb;

/// One version's half of a scene.
pub(super) struct Side {
    document: Arc<Document>,
    pub canvas: Canvas,
    /// Scripts can copy an element, stamp and all.
    numbered: HashMap<u32, Vec<usize>>,
    /// Each node's self on the other side.
    pub partner: Vec<Option<usize>>,
    pub targeted: Vec<bool>,
    pub expected: Vec<bool>,
}

pub(super) struct Scene {
    pub intent: Arc<Intent>,
    pub before: Side,
    pub after: Side,
    /// Set if the earlier version has been rendered a second time.
    pub noise: OnceLock<Noise>,
}

impl Index<usize> for Side {
    type Output = Node;

    fn index(&self, node: usize) -> &Node {
        &self.layout()[node]
    }
}

impl Side {
    fn new(document: &Arc<Document>, render: Arc<Render>, partner: Vec<Option<usize>>) -> Self {
        let mut numbered: HashMap<_, Vec<_>> = HashMap::new();
        for (index, node) in render.layout.nodes.iter().enumerate() {
            node.source.into_iter().for_each(|number| numbered.entry(number).or_default().push(index));
        }
        let (targeted, expected) = (vec![false; partner.len()], vec![false; partner.len()]);
        Self {
            document: document.clone(),
            canvas: Canvas::new(render),
            numbered,
            partner,
            targeted,
            expected,
        }
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.canvas.render.layout
    }

    /// The nodes that an element became. If a script took it away, those of the element around it.
    pub(super) fn nodes_of(&self, element: Option<NodeId>) -> Vec<usize> {
        let tree = self.document.tree();
        let nodes = |element: NodeId| match tree.html_name(element) {
            name @ ("html" | "head" | "body") => {
                Some(vec![self.layout().nodes.iter().position(|it| it.name == name)?])
            }
            _ => self.numbered.get(&self.document.node_number(element)).cloned(),
        };
        element
            .into_iter()
            .flat_map(|it| [it].into_iter().chain(tree.ancestors(it)))
            .find_map(nodes)
            .unwrap_or_default()
    }

    /// For a node that a script made, the source element around it.
    pub(super) fn element(&self, node: usize) -> NodeId {
        let source = |node: usize| self.document.element_numbered(self[node].source?);
        self.layout().lineage(node).find_map(source).unwrap_or(self.document.body())
    }

    pub(super) fn selector(&self, node: usize) -> String {
        self.document.selector(self.element(node))
    }

    /// For a fault that has no node of its own: the first that was edited, or else the body.
    pub(super) fn first_target(&self) -> usize {
        let body = self.layout().nodes.iter().position(|node| node.name == "body").unwrap_or(0);
        (body..self.targeted.len()).find(|&node| self.targeted[node]).unwrap_or(body)
    }

    /// How a sentence refers to a node.
    pub(super) fn name(&self, node: usize) -> String {
        let (selector, node) = (self.selector(node), &self[node]);
        match node.source {
            None if node.is_pseudo() => format!("`{selector}{}`", node.name),
            None if !matches!(node.name.as_str(), "html" | "body") => {
                format!("a <{:.30}> in `{selector}`", node.name)
            }
            _ => format!("`{selector}`"),
        }
    }

    /// The part of a node that the captured pixels show.
    pub(super) fn seen(&self, node: usize) -> Rect {
        self[node].shown().intersect(self[node].outer.port).intersect(self.canvas.captured)
    }

    /// Each step overrules those before it.
    fn mark_targets(&mut self, intent: &Intent, here: fn(&Element) -> Option<NodeId>) {
        let aimed = intent.targets.iter().flat_map(|it| it.elements.iter().map(|element| (element, &it.aim)));
        let (indirect, direct): (Vec<_>, Vec<_>) = aimed.partition(|(_, aim)| aim.is_indirect());
        indirect.iter().for_each(|(element, aim)| self.mark(here(element), aim));
        intent.strayed_on.iter().for_each(|element| self.unmark(here(element)));
        direct.iter().for_each(|(element, aim)| self.mark(here(element), aim));
        intent.swept.iter().for_each(|element| self.unmark(here(element)));
        for (element, aim) in direct {
            if matches!(aim, Aim::Expected) || !matches!(aim, Aim::Moved) && intent.is_swept(element) {
                self.mark(here(element), aim);
            }
        }
        self.mark_pictures(&intent.pictures);
    }

    fn mark(&mut self, element: Option<NodeId>, aim: &Aim) {
        for node in self.nodes_of(element) {
            // A script that rebuilds an element leaves only the one around it to go by.
            let is_itself = element == Some(self.element(node));
            let reach = if matches!(aim, Aim::Text) && is_itself {
                node..node + 1
            } else {
                self.layout().subtree(node)
            };
            if matches!(aim, Aim::Expected) {
                self.expected[reach.clone()].fill(true);
            }
            self.targeted[reach].fill(true);
        }
    }

    fn unmark(&mut self, element: Option<NodeId>) {
        for node in self.nodes_of(element) {
            let reach = self.layout().subtree(node);
            self.targeted[reach].fill(false);
        }
    }

    fn mark_pictures(&mut self, paths: &[String]) {
        for (node, targeted) in self.canvas.render.layout.nodes.iter().zip(&mut self.targeted) {
            *targeted |= paths.iter().any(|path| node.shows_picture(path));
        }
    }
}

impl Scene {
    pub(super) fn new(intent: Arc<Intent>, [before, after]: [Arc<Render>; 2]) -> Self {
        let earlier = |number| {
            let element = intent.matching.earlier(intent.after.element_numbered(number)?)?;
            Some(intent.before.node_number(element))
        };
        let (forward, backward) = pair(&before.layout, &after.layout, earlier);
        let mut before = Side::new(&intent.before, before, forward);
        let mut after = Side::new(&intent.after, after, backward);
        before.mark_targets(&intent, |element| element.before);
        after.mark_targets(&intent, |element| element.after);
        Self { intent, before, after, noise: OnceLock::new() }
    }

    pub(super) fn viewport(&self) -> Viewport {
        self.after.canvas.render.viewport
    }

    /// Each render of the earlier version.
    pub(super) fn earlier(&self) -> impl Iterator<Item = &Render> {
        let retake = self.noise.get().map(|noise| &*noise.retake);
        [&*self.before.canvas.render].into_iter().chain(retake)
    }

    pub(super) fn is_later(&self, side: &Side) -> bool {
        std::ptr::eq(side, &self.after)
    }

    pub(super) fn opposite(&self, side: &Side) -> &Side {
        if self.is_later(side) { &self.before } else { &self.after }
    }

    /// An element's nodes, the later version's first.
    pub(super) fn nodes_of(&self, element: Element) -> impl Iterator<Item = (&Side, usize)> {
        let sides = [(&self.after, element.after), (&self.before, element.before)];
        sides
            .into_iter()
            .flat_map(|(side, element)| side.nodes_of(element).into_iter().map(move |node| (side, node)))
    }

    /// Whether a node of the later version differs from render to render, edit or no edit.
    pub(super) fn is_restless(&self, node: usize) -> bool {
        let known = self.after.layout().lineage(node).find_map(|node| self.after.partner[node]);
        self.noise.get().zip(known).is_some_and(|(noise, node)| noise.nodes.contains(&node))
    }

    /// The share of an area's pixels that differ by more than `tolerance` from those at `to` in the later
    /// version. Masked pixels count as equal. `None` unless both places were captured.
    pub(super) fn difference(&self, area: Rect, to: Rect, tolerance: u8) -> Option<f32> {
        let (across, down) = (to.x.round() - area.x.round(), to.y.round() - area.y.round());
        let area = area.snapped().intersect(self.before.canvas.captured);
        let area = area.intersect(self.after.canvas.captured.shift(-across, -down));
        let (columns, rows) = self.before.canvas.grid(area);
        let lines = self.before.canvas.rows(area).zip(self.after.canvas.rows(area.shift(across, down)));
        let masked = |x, y| self.noise.get().is_some_and(|noise| noise.masks(x, y));
        let count = |(y, (was, is)): (usize, (&[Rgb], &[Rgb]))| {
            let pixels = columns.clone().zip(was.iter().zip(is));
            if was == is {
                0
            } else {
                pixels.filter(|&(x, (a, b))| differs(*a, *b, tolerance) && !masked(x, y)).count()
            }
        };
        (!area.is_empty()).then(|| rows.zip(lines).map(count).sum::<usize>() as f32 / area.area())
    }
}

pub(super) fn differs(a: Rgb, b: Rgb, tolerance: u8) -> bool {
    a.into_iter().zip(b).any(|(a, b)| a.abs_diff(b) > tolerance)
}

/// Each earlier node's later self, and the reverse. Stamped nodes follow the source; the rest go by parent,
/// name and order.
pub(super) fn pair(
    before: &Layout,
    after: &Layout,
    earlier: impl Fn(u32) -> Option<u32>,
) -> (Vec<Option<usize>>, Vec<Option<usize>>) {
    #[derive(PartialEq, Eq, Hash)]
    enum Key<'a> {
        Stamp(u32),
        Child(Option<usize>, &'a str),
    }
    let mut unpaired: HashMap<_, VecDeque<_>> = HashMap::new();
    for (index, node) in before.nodes.iter().enumerate() {
        let key = node.source.map_or(Key::Child(node.parent, &node.name), Key::Stamp);
        unpaired.entry(key).or_default().push_back(index);
    }
    let (mut forward, mut backward) = (vec![None; before.nodes.len()], vec![None; after.nodes.len()]);
    for (index, node) in after.nodes.iter().enumerate() {
        let key = match (node.source, node.parent) {
            (Some(number), _) => earlier(number).map(Key::Stamp),
            (None, None) => Some(Key::Child(None, &node.name)),
            (None, Some(parent)) => backward[parent].map(|parent| Key::Child(Some(parent), &node.name)),
        };
        if let Some(partner) = key.and_then(|key| unpaired.get_mut(&key)?.pop_front()) {
            (forward[partner], backward[index]) = (Some(index), Some(partner));
        }
    }
    (forward, backward)
}
