//! The URLs that a page loads.

mod css;
mod imports;

use std::collections::HashSet;

use crate::{Attribute, Document, Namespace, NodeId, Tree};
pub use css::stylesheet_urls;
pub use imports::imported_urls;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AssetUrls {
    /// The page's `<base href>`.
    pub base: Option<String>,
    /// As written, in order and without repeats. `data:` URLs and bare fragments are left out.
    pub urls: Vec<String>,
}

impl Document {
    /// What the page's markup, styles and modules load, templates included. Links to other pages do not count.
    pub fn asset_urls(&self) -> AssetUrls {
        let tree = self.tree();
        let mut urls = Vec::new();
        for element in tree.stored_subtree(NodeId::DOCUMENT) {
            for attribute in tree.attributes(element) {
                collect(tree, element, attribute, &mut urls);
            }
            let text = || tree.children(element).map(|text| tree.value(text)).collect::<String>();
            match tree.name(element) {
                "style" => urls.extend(stylesheet_urls(&text())),
                "script" if tree.attribute(element, "type") == Some("module") => {
                    urls.extend(imported_urls(&text()));
                }
                _ => {}
            }
        }
        let mut bases = tree.elements().filter(|&element| tree.html_name(element) == "base");
        let base =
            bases.find_map(|base| tree.attribute(base, "href")).map(|href| href.trim_ascii().to_owned());
        AssetUrls { base, urls: distinct(urls) }
    }
}

fn collect(tree: &Tree, element: NodeId, Attribute { name, value }: Attribute, urls: &mut Vec<String>) {
    let is_svg = tree.namespace(element) == Namespace::Svg;
    match (tree.name(element), name) {
        (_, "style") => urls.extend(stylesheet_urls(value)),
        (_, "srcset" | "imagesrcset") => urls.extend(srcset_urls(value).map(str::to_owned)),
        (_, "src" | "poster" | "background") | ("object", "data") => urls.push(value.to_owned()),
        ("link", "href") if loads(tree.attribute(element, "rel").unwrap_or_default()) => {
            urls.push(value.to_owned());
        }
        (tag, "href" | "xlink:href") if is_svg && tag != "a" => urls.push(value.to_owned()),
        (_, "fill" | "stroke" | "filter" | "mask" | "clip-path") if is_svg => {
            urls.extend(stylesheet_urls(value));
        }
        _ => {}
    }
}

/// Whether a `<link>` with this `rel` fetches its target, and does not only point at it.
fn loads(rel: &str) -> bool {
    let rel = rel.to_ascii_lowercase();
    ["stylesheet", "icon", "image", "manifest", "preload", "prefetch"]
        .iter()
        .any(|kind| rel.split_ascii_whitespace().any(|word| word != "dns-prefetch" && word.contains(kind)))
}

/// A URL in `srcset` may hold commas: only whitespace ends it.
fn srcset_urls(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c == ',' || c.is_ascii_whitespace());
        let url = rest.split_ascii_whitespace().next()?;
        rest = &rest[url.len()..];
        if !url.ends_with(',') {
            rest = rest.split_once(',').map_or("", |(_descriptor, rest)| rest);
        }
        Some(url.trim_end_matches(','))
    })
}

fn distinct(urls: Vec<String>) -> Vec<String> {
    let is_inline = |url: &str| url.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
    let mut seen = HashSet::new();
    let urls = urls.iter().map(|url| url.trim_ascii());
    urls.filter(|url| !url.is_empty() && !url.starts_with('#') && !is_inline(url) && seen.insert(*url))
        .map(str::to_owned)
        .collect()
}
