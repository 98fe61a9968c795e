//! A flat, borrowed copy of any [`Dom`], so that nothing else is generic and nothing recurses.

use std::cell::Cell;
use std::iter::{from_fn, successors};
use std::ops::Range;

use crate::text::trim;
use crate::vocabulary::{PREFIX, Provenance, Trust, flag};
use crate::{Dom, TooComplex};

/// A reading may copy or visit this many times the page's size, and a little more for small pages.
const BUDGET_FACTOR: usize = 16;
const BUDGET_FLOOR: usize = 4 << 20;
const NODE_SIZE: usize = 16;

pub(crate) struct Tree<'a> {
    /// In document order, so a subtree is a run of them.
    nodes: Vec<Node<'a>>,
    attributes: Vec<(&'a str, &'a str)>,
    budget: Cell<usize>,
}

#[derive(Default)]
struct Node<'a> {
    /// Empty for a text node.
    tag: &'a str,
    text: &'a str,
    attributes: Range<usize>,
    parent: Option<usize>,
    end: usize,
    position: usize,
    annotated: bool,
    region: Region,
}

/// What an element takes from those around it. None of it can be undone further in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Region {
    pub excluded: bool,
    /// Written by someone other than the publisher.
    pub quarantined: bool,
    pub disabled: bool,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(dom: &'a impl Dom) -> Self {
        let mut tree = Self { nodes: Vec::new(), attributes: Vec::new(), budget: Cell::new(0) };
        let root = dom.root();
        let (mut size, mut elements) = (0, 1);
        size += tree.push_element(dom.tag(root).unwrap_or("html"), dom.attributes(root), None, 0);
        let mut open = vec![(0, dom.children(root))];
        while let Some((parent, children)) = open.last_mut() {
            let (parent, index) = (*parent, tree.nodes.len());
            let Some(node) = children.next() else {
                tree.nodes[parent].end = index;
                open.pop();
                continue;
            };
            if let Some(tag) = dom.tag(node) {
                size += tree.push_element(tag, dom.attributes(node), Some(parent), elements);
                elements += 1;
                open.push((index, dom.children(node)));
            } else if let Some(text) = dom.text(node) {
                size += NODE_SIZE + text.len();
                tree.nodes.push(Node { text, end: index + 1, ..Node::default() });
            }
        }
        tree.budget.set(size.saturating_mul(BUDGET_FACTOR).saturating_add(BUDGET_FLOOR));
        tree
    }

    /// Returns the element's size.
    fn push_element(
        &mut self,
        tag: &'a str,
        attributes: impl Iterator<Item = (&'a str, &'a str)>,
        parent: Option<usize>,
        position: usize,
    ) -> usize {
        let (index, start) = (self.nodes.len(), self.attributes.len());
        self.attributes.extend(attributes);
        let own = &self.attributes[start..];
        let size = NODE_SIZE + own.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>();
        let annotated = own.iter().any(|(name, _)| name.starts_with("data-agent"));
        let attributes = start..self.attributes.len();
        self.nodes.push(Node { tag, attributes, parent, position, annotated, ..Node::default() });

        let element = Element { tree: self, index };
        let mut region = element.parent().map(Element::region).unwrap_or_default();
        region.excluded |= element.is_distrusted() || element.flag("ignore") == Some(true);
        region.quarantined |= element.is_distrusted() || element.outside_provenance().is_some();
        region.disabled |= tag == "fieldset" && element.has("disabled");
        self.nodes[index].region = region;
        size
    }

    pub(crate) fn root(&self) -> Element<'_> {
        Element { tree: self, index: 0 }
    }

    pub(crate) fn elements(&self) -> impl Iterator<Item = Element<'_>> {
        self.elements_in(0..self.nodes.len())
    }

    fn elements_in(&self, range: Range<usize>) -> impl Iterator<Item = Element<'_>> {
        range.filter(|&index| !self.nodes[index].tag.is_empty()).map(|index| Element { tree: self, index })
    }

    /// Whether the work can be afforded. Once it cannot, walks and copies come back empty and
    /// [`Self::finish`] fails.
    pub(crate) fn spend(&self, work: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(work));
        self.budget.get() > 0
    }

    pub(crate) fn copy(&self, text: &str) -> String {
        if self.spend(text.len()) { text.to_owned() } else { String::new() }
    }

    pub(crate) fn finish<T>(&self, reading: T) -> Result<T, TooComplex> {
        if self.spend(0) { Ok(reading) } else { Err(TooComplex) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'t> {
    pub tree: &'t Tree<'t>,
    index: usize,
}

impl<'t> Element<'t> {
    fn node(self) -> &'t Node<'t> {
        &self.tree.nodes[self.index]
    }

    pub(crate) fn tag(self) -> &'t str {
        self.node().tag
    }

    pub(crate) fn position(self) -> usize {
        self.node().position
    }

    pub(crate) fn region(self) -> Region {
        self.node().region
    }

    pub(crate) fn is_annotated(self) -> bool {
        self.node().annotated
    }

    pub(crate) fn attributes(self) -> &'t [(&'t str, &'t str)] {
        &self.tree.attributes[self.node().attributes.clone()]
    }

    pub(crate) fn attribute(self, wanted: &str) -> Option<&'t str> {
        self.attributes().iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value)
    }

    pub(crate) fn has(self, attribute: &str) -> bool {
        self.attribute(attribute).is_some()
    }

    /// The value of `data-agent-<wanted>`.
    pub(crate) fn annotation(self, wanted: &str) -> Option<&'t str> {
        if !self.is_annotated() {
            return None;
        }
        let is_it = |name: &str| {
            name.len() == PREFIX.len() + wanted.len() && name.strip_prefix(PREFIX) == Some(wanted)
        };
        self.attributes().iter().find(|(name, _)| is_it(name)).map(|(_, value)| *value)
    }

    /// An annotation for which empty means unset.
    pub(crate) fn filled(self, name: &str) -> Option<&'t str> {
        self.annotation(name).filter(|value| !value.is_empty())
    }

    pub(crate) fn flag(self, name: &str) -> Option<bool> {
        self.annotation(name).and_then(flag)
    }

    pub(crate) fn is_resource(self) -> bool {
        self.attribute("data-agent") == Some("resource")
    }

    pub(crate) fn is_action(self) -> bool {
        self.attribute("data-agent") == Some("action")
    }

    pub(crate) fn is_disabled(self) -> bool {
        self.region().disabled || self.has("disabled")
    }

    /// A misspelt level is no reason to trust anything.
    pub(crate) fn is_distrusted(self) -> bool {
        let is_trusted = |level| matches!(Trust::parse(level), Some(Trust::System | Trust::Verified));
        self.annotation("trust").is_some_and(|level| !is_trusted(level))
    }

    pub(crate) fn outside_provenance(self) -> Option<Provenance> {
        let stated = Provenance::parse(self.annotation("provenance")?).unwrap_or(Provenance::ThirdParty);
        (stated != Provenance::Publisher).then_some(stated)
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.node().parent.map(|index| Self { index, ..self })
    }

    /// The element, then those around it.
    pub(crate) fn lineage(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |element| element.parent()).take_while(move |_| self.tree.spend(1))
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        (self.index..self.node().end).contains(&other.index)
    }

    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        self.tree.elements_in(self.index + 1..self.node().end).take_while(move |_| self.tree.spend(2))
    }

    /// The untrimmed text inside, without that of elements for which `skip` holds.
    pub(crate) fn text_without(self, skip: impl Fn(Self) -> bool) -> String {
        let mut index = self.index;
        let pieces = from_fn(|| {
            let node = self.tree.nodes[..self.node().end].get(index)?;
            let is_skipped = !node.tag.is_empty() && skip(Self { index, ..self });
            index = if is_skipped { node.end } else { index + 1 };
            self.tree.spend(1 + node.text.len()).then_some(node.text)
        });
        pieces.collect()
    }

    /// With scripting on, a parser leaves the markup inside `noscript` as text.
    pub(crate) fn is_code(self) -> bool {
        matches!(self.tag(), "script" | "style" | "noscript")
    }

    pub(crate) fn untrimmed_text(self) -> String {
        self.text_without(|element| element.is_code() || element.region().excluded)
    }

    /// What an agent may read of the element.
    pub(crate) fn text(self) -> String {
        let text = self.untrimmed_text();
        if trim(&text).len() == text.len() { text } else { trim(&text).to_owned() }
    }

    /// A script's source.
    pub(crate) fn source(self) -> String {
        self.text_without(|_| false)
    }
}
