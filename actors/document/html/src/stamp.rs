//! The page as a preview serves it: each element bears its number, and the overlay comes first.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use crate::parse::{Options, parse};
use crate::tag::TagReader;
use crate::{Attribute, Document, NodeId, Tree, names};

/// The overlay's `source-map.js` reads this.
const STAMP: &str = "data-agentic-node";
/// The parser keeps no more than this many identical formatting elements to open again.
const MAX_REOPENED_TWINS: usize = 3;

impl Document {
    /// The number in an element's stamp. It holds for this version alone.
    pub fn node_number(&self, element: NodeId) -> u32 {
        element.0
    }

    /// `None` unless the number is that of an element which a selector can reach.
    pub fn element_numbered(&self, number: u32) -> Option<NodeId> {
        let tree = self.tree();
        tree.node_at(number as usize).filter(|&id| tree.is_element(id) && !tree.in_template(id))
    }

    /// The decoded source with a stamp in each start tag, and `head_markup` first in the head. There it
    /// precedes the page's scripts, its `<base>` and its CSP, which governs only what follows.
    ///
    /// `head_markup` must be whole elements that belong in a head. Serve the result with `charset=utf-8`
    /// in its `Content-Type`, which outranks whatever the page declares.
    pub fn stamped(&self, head_markup: &str) -> String {
        let tree = self.tree();
        let mut elements: Vec<NodeId> = tree.elements().filter(|&id| tree.start_tag(id).is_some()).collect();
        elements.sort_by_key(|&id| tree.span(id).start);
        // Stamps make twins differ. On the rare page where the parser then reopens more, they go without.
        let twins = formatting_twins(tree);
        if !twins.is_empty() && !self.parses_alike(&self.with_stamps(&elements, "")) {
            elements.retain(|element| !twins.contains(element));
        }
        self.with_stamps(&elements, head_markup)
    }

    /// `elements` are in source order.
    fn with_stamps(&self, elements: &[NodeId], head_markup: &str) -> String {
        let (tree, source, head_start) = (self.tree(), self.text(), self.head_start());
        let mut page = String::with_capacity(source.len() + head_markup.len() + elements.len() * 32);
        let mut copied = 0;
        let (early, late) =
            elements.split_at(elements.partition_point(|&id| tree.span(id).start < head_start));
        for (elements, end, markup) in [(early, head_start, head_markup), (late, source.len(), "")] {
            for &element in elements {
                // Of two attributes with one name the first counts, so a page cannot forge a stamp.
                let name_end = TagReader::new(source.as_bytes(), tree.span(element).start).position();
                write!(page, "{} {STAMP}=\"{}\"", &source[copied..name_end], self.node_number(element))
                    .expect("writing to a string cannot fail");
                copied = name_end;
            }
            page.extend([&source[copied..end], markup]);
            copied = end;
        }
        page
    }

    /// Where the head's content begins, or would.
    fn head_start(&self) -> usize {
        let tree = self.tree();
        let start = tree.child_elements(tree.root()).next().map_or(0, |head| tree.inner_span(head).start);
        if start < self.text().len() {
            return start;
        }
        // A page that breaks off inside a comment or a tag would swallow what came after.
        let inspected =
            parse(self.text(), Options { limits: self.limits(), inspect: true, ..Options::default() });
        inspected.ok().and_then(|(_, tokens)| tokens.unfinished).map_or(start, |(_, start)| start)
    }

    fn parses_alike(&self, other: &str) -> bool {
        fn shape(tree: &Tree) -> impl Iterator<Item = (usize, &str, &str)> {
            tree.stored_subtree(NodeId::DOCUMENT).map(|id| (tree.depth(id), tree.name(id), tree.value(id)))
        }
        let parsed = parse(other, Options { limits: self.limits(), ..Options::default() });
        parsed.is_ok_and(|(other, _)| shape(&other).eq(shape(self.tree())))
    }
}

/// The formatting elements that are written the same way so often that the parser may forget some.
fn formatting_twins(tree: &Tree) -> HashSet<NodeId> {
    let mut groups: HashMap<(&str, Vec<Attribute>), Vec<NodeId>> = HashMap::new();
    for element in tree.elements() {
        if names::is_formatting(tree.html_name(element)) && tree.start_tag(element).is_some() {
            let mut attributes: Vec<_> = tree.attributes(element).collect();
            attributes.sort_unstable();
            groups.entry((tree.name(element), attributes)).or_default().push(element);
        }
    }
    groups.into_values().filter(|group| group.len() > MAX_REOPENED_TWINS).flatten().collect()
}
