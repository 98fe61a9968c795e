//! Reads Chromium's `DOMSnapshot`, which a page's scripts cannot falsify, into a [`Layout`].

use std::collections::HashMap;
use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::dom_snapshot::{
    CaptureSnapshotParams, CaptureSnapshotReturns, DocumentSnapshot, Rectangle, StringIndex,
};
use url::Url;

use super::{Layout, Node, Property, STAMP, Style};
use crate::network::shorten;
use crate::{Rect, Viewport};

const ELEMENT: i64 = 1;
const TEXT: i64 = 3;

pub(super) fn command() -> CaptureSnapshotParams {
    let properties = Property::ALL.iter().map(|property| property.name().to_owned()).collect();
    CaptureSnapshotParams { include_paint_order: Some(true), ..CaptureSnapshotParams::new(properties) }
}

/// `None` for a document without elements.
pub(super) fn read(
    snapshot: &CaptureSnapshotReturns,
    mut sizes: HashMap<u32, String>,
    viewport: Viewport,
) -> Option<Layout> {
    let document = snapshot.documents.first()?;
    let strings = snapshot.strings.iter().map(|text| shorten(text).into()).collect();
    let base = snapshot.strings.get(*document.base_url.inner() as usize).and_then(|url| Url::parse(url).ok());
    let mut reader = Reader { document, base, strings, nodes: Vec::new(), owners: Vec::new() };
    reader.read_elements()?;
    reader.read_boxes()?;
    for node in &mut reader.nodes {
        node.asked_size = node.source.and_then(|number| sizes.remove(&number));
    }
    Layout::new(reader.nodes, document.content_width? as f32, document.content_height? as f32, viewport)
}

struct Reader<'a> {
    document: &'a DocumentSnapshot,
    base: Option<Url>,
    strings: Vec<Arc<str>>,
    nodes: Vec<Node>,
    /// For each of the snapshot's nodes, ours: the element itself, or the one around it.
    owners: Vec<Option<usize>>,
}

impl Reader<'_> {
    fn string(&self, index: &StringIndex) -> Arc<str> {
        self.strings.get(*index.inner() as usize).cloned().unwrap_or_default()
    }

    fn resolve(&self, url: &str) -> Option<String> {
        let mut url = self.base.as_ref()?.join(url).ok().filter(|url| url.scheme().starts_with("http"))?;
        url.set_fragment(None);
        Some(shorten(url.as_str()))
    }

    fn read_elements(&mut self) -> Option<()> {
        let tree = &self.document.nodes;
        let (names, attributes) = (tree.node_name.as_ref()?, tree.attributes.as_ref()?);
        let pictures = tree.current_source_url.iter().flat_map(|urls| urls.index.iter().zip(&urls.value));
        let pictures: HashMap<_, _> = pictures.map(|(&index, url)| (index as usize, url)).collect();
        for (index, (&parent, &kind)) in
            tree.parent_index.as_ref()?.iter().zip(tree.node_type.as_ref()?).enumerate()
        {
            let parent = self.owners.get(parent as usize).copied().flatten();
            if kind != ELEMENT {
                self.owners.push(parent);
                continue;
            }
            let pairs = attributes.get(index)?.inner().as_chunks().0;
            let attribute = |wanted: &str| pairs.iter().find(|[name, _]| &*self.string(name) == wanted);
            let name = self.string(names.get(index)?).to_ascii_lowercase();
            let address = attribute(match name.as_str() {
                "link" | "use" | "image" => "href",
                "object" => "data",
                _ => "src",
            });
            let node = Node {
                parent,
                name,
                address: address.and_then(|[_, url]| self.resolve(&self.string(url))),
                source: attribute(STAMP).and_then(|[_, number]| self.string(number).parse().ok()),
                disabled: attribute("disabled").is_some(),
                picture: pictures.get(&index).map(|url| self.string(url)),
                ..Node::default()
            };
            self.owners.push(Some(self.nodes.len()));
            self.nodes.push(node);
        }
        Some(())
    }

    fn read_boxes(&mut self) -> Option<()> {
        let DocumentSnapshot { nodes: tree, layout, text_boxes, .. } = self.document;
        let (kinds, orders) = (tree.node_type.as_ref()?, layout.paint_orders.as_ref()?);
        let owner_of =
            |owners: &[Option<usize>], entry: usize| *owners.get(*layout.node_index.get(entry)? as usize)?;
        let mut styles = HashMap::new();
        for (entry, &index) in layout.node_index.iter().enumerate() {
            let Some(owner) = owner_of(&self.owners, entry) else { continue };
            let (values, text) = (layout.styles.get(entry)?.inner(), self.string(layout.text.get(entry)?));
            let new_style = || Arc::new(Style(values.iter().map(|value| self.string(value)).collect()));
            let style = styles.entry(values).or_insert_with(new_style).clone();
            let node = &mut self.nodes[owner];
            node.text.extend(text.chars().filter(|letter| !letter.is_whitespace()));
            // An element's own box comes first. One with `display: contents` has only its text.
            if node.style.is_none() {
                node.style = Some(style);
                node.order = *orders.get(entry)?;
                if *kinds.get(index as usize)? != TEXT {
                    node.rect = rect(layout.bounds.get(entry)?);
                }
            }
        }
        for (&entry, bounds) in text_boxes.layout_index.iter().zip(&text_boxes.bounds) {
            let is_blank = self.string(layout.text.get(entry as usize)?).trim().is_empty();
            if let Some(owner) = owner_of(&self.owners, entry as usize).filter(|_| !is_blank) {
                self.nodes[owner].lines.extend(Some(rect(bounds)).filter(|line| !line.is_empty()));
            }
        }
        Some(())
    }
}

fn rect(bounds: &Rectangle) -> Rect {
    match bounds.inner()[..] {
        [x, y, width, height] => Rect::new(x as f32, y as f32, width as f32, height as f32),
        _ => Rect::default(),
    }
}
