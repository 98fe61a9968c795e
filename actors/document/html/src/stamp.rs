//! The page as a preview serves it: each element bears its number, and the overlay comes first.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use crate::parse::{Options, parse};
use crate::tag::TagReader;
use crate::{Attribute, Document, NodeId, Tree, names};

/// The overlay's `source-map.js` reads this, and takes it off before the page's scripts can.
const STAMP: &str = "data-agentic-node";
/// The parser keeps no more than this many identical formatting elements to open again.
const MAX_REOPENED_TWINS: usize = 3;

/// See [`Document::node_number`].
pub(crate) fn node_number(element: NodeId) -> u32 {
    element.0
}

/// See [`Document::element_numbered`].
pub(crate) fn element_numbered(page: &Document, number: u32) -> Option<NodeId> {
    let tree = page.tree();
    tree.node_at(number as usize).filter(|&id| tree.is_element(id) && !tree.in_template(id))
}

/// See [`Document::stamped`].
pub(crate) fn stamped(page: &Document, head_markup: &str) -> String {
    let tree = page.tree();
    let mut elements: Vec<NodeId> = tree.elements().filter(|&id| tree.start_tag(id).is_some()).collect();
    elements.sort_by_key(|&id| tree.span(id).start);
    // Stamps make twins differ. On the rare page where the parser then reopens more, they go without.
    let twins = formatting_twins(tree);
    if !twins.is_empty() && !parses_alike(page, &with_stamps(page, &elements, "")) {
        elements.retain(|element| !twins.contains(element));
    }
    with_stamps(page, &elements, head_markup)
}

/// `elements` are in source order.
fn with_stamps(page: &Document, elements: &[NodeId], head_markup: &str) -> String {
    let (tree, source, head_start) = (page.tree(), page.text(), head_start(page));
    let mut served = String::with_capacity(source.len() + head_markup.len() + elements.len() * 32);
    let mut copied = 0;
    let (early, late) = elements.split_at(elements.partition_point(|&id| tree.span(id).start < head_start));
    for (elements, end, markup) in [(early, head_start, head_markup), (late, source.len(), "")] {
        for &element in elements {
            // Of two attributes with one name the first counts, so a page cannot forge a stamp.
            let name_end = TagReader::new(source.as_bytes(), tree.span(element).start).position();
            write!(served, "{} {STAMP}=\"{}\"", &source[copied..name_end], node_number(element))
                .expect("writing to a string cannot fail");
            copied = name_end;
        }
        served.extend([&source[copied..end], markup]);
        copied = end;
    }
    served
}

/// Where the head's content begins, or would.
fn head_start(page: &Document) -> usize {
    let tree = page.tree();
    let start = tree.child_elements(tree.root()).next().map_or(0, |head| tree.inner_span(head).start);
    if start < page.text().len() {
        return start;
    }
    // A page that breaks off inside a comment or a tag would swallow what came after.
    let inspected =
        parse(page.text(), Options { limits: page.limits(), inspect: true, ..Options::default() });
    inspected.ok().and_then(|(_, tokens)| tokens.unfinished).map_or(start, |(_, start)| start)
}

fn parses_alike(page: &Document, other: &str) -> bool {
    fn shape(tree: &Tree) -> impl Iterator<Item = (usize, &str, &str)> {
        tree.stored_subtree(NodeId::DOCUMENT).map(|id| (tree.depth(id), tree.name(id), tree.value(id)))
    }
    let parsed = parse(other, Options { limits: page.limits(), ..Options::default() });
    parsed.is_ok_and(|(other, _)| shape(&other).eq(shape(page.tree())))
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
