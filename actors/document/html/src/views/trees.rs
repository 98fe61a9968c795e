//! The page as nested elements: the outline and the snapshot.

use std::ops::Range;

use super::MAX_SELECTOR_BYTES;
use crate::text::{abridge, holds_code};
use crate::{Document, NodeId, NodeKind, lookup};

/// Counting the root. Protobuf and JSON readers refuse what nests much deeper.
const MAX_LEVELS: usize = 32;
const OUTLINE_NODES: usize = 500;
const OUTLINE_CHARS: usize = 80;
const SNAPSHOT_NODES: usize = 20_000;
const SNAPSHOT_CHARS: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outline {
    pub root: OutlineNode,
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OutlineNode {
    pub tag: String,
    pub selector: String,
    /// The start of the element's text, unless its listed children hold all of that.
    pub text: Option<String>,
    pub children: Vec<OutlineNode>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Snapshot {
    /// The source, never cut.
    pub html: String,
    pub root: SnapshotNode,
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SnapshotNode {
    /// In upper case.
    pub tag: String,
    pub selector: String,
    pub attributes: Vec<(String, String)>,
    /// The start of the element's text.
    pub text_content: String,
    pub children: Vec<SnapshotNode>,
}

/// See [`Document::outline`].
pub(crate) fn outline(page: &Document, from: NodeId, max_depth: usize) -> Outline {
    let tree = page.tree();
    let shown = top_levels(page, from, max_depth, OUTLINE_NODES);
    let root = nest(&shown, 0, &|listed, children| {
        let is_words = |id| tree.kind(id) == NodeKind::Text && !tree.value(id).trim().is_empty();
        let says_more = listed.is_cut || tree.children(listed.element).any(is_words);
        let text =
            (says_more && !holds_code(tree, listed.element)).then(|| lookup::text_in(page, listed.element));
        OutlineNode {
            tag: tree.name(listed.element).to_owned(),
            selector: listed.selector.clone(),
            text: text.filter(|text| !text.is_empty()).map(|text| abridge(&text, OUTLINE_CHARS)),
            children,
        }
    });
    Outline { root, truncated: shown.iter().any(|listed| listed.is_cut) }
}

/// See [`Document::snapshot`].
pub(crate) fn snapshot(page: &Document, element: Option<NodeId>) -> Snapshot {
    let tree = page.tree();
    let shown = top_levels(page, element.unwrap_or(tree.root()), MAX_LEVELS, SNAPSHOT_NODES);
    let root = nest(&shown, 0, &|listed, children| SnapshotNode {
        tag: tree.name(listed.element).to_ascii_uppercase(),
        selector: listed.selector.clone(),
        attributes: tree.attributes(listed.element).map(|a| (a.name.into(), a.value.into())).collect(),
        text_content: abridge(&lookup::text_in(page, listed.element), SNAPSHOT_CHARS),
        children,
    });
    let html = element.map_or(page.text(), |element| tree.outer_source(element)).to_owned();
    Snapshot { html, root, truncated: shown.iter().any(|listed| listed.is_cut) }
}

/// Goes level by level, so that a long menu at the top cannot crowd out the page's other parts.
fn top_levels(page: &Document, from: NodeId, max_depth: usize, max_nodes: usize) -> Vec<Listed> {
    let tree = page.tree();
    let list = |element| Listed {
        element,
        selector: lookup::selector(page, element),
        children: 0..0,
        is_cut: false,
    };
    let deepest = tree.depth(from) + max_depth.min(MAX_LEVELS - 1);
    let mut shown = vec![list(from)];
    let (mut parent, mut selector_bytes) = (0, 0);
    while let Some(&Listed { element, .. }) = shown.get(parent) {
        let first = shown.len();
        for child in tree.child_elements(element) {
            if tree.depth(child) > deepest || shown.len() >= max_nodes || selector_bytes > MAX_SELECTOR_BYTES
            {
                shown[parent].is_cut = true;
                break;
            }
            let listed = list(child);
            selector_bytes += listed.selector.len();
            shown.push(listed);
        }
        shown[parent].children = first..shown.len();
        parent += 1;
    }
    shown
}

struct Listed {
    element: NodeId,
    selector: String,
    /// Indexes into the same list.
    children: Range<usize>,
    /// Some of its children are not listed.
    is_cut: bool,
}

fn nest<N>(shown: &[Listed], index: usize, make: &impl Fn(&Listed, Vec<N>) -> N) -> N {
    let children = shown[index].children.clone().map(|child| nest(shown, child, make));
    make(&shown[index], children.collect())
}
