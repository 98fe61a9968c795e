//! The URLs that a page loads.

mod imports;
mod skim;

use std::collections::HashSet;

use agentic_html_css as css;

use crate::{Attribute, Document, Namespace, NodeId};
pub use imports::imported_urls;
use imports::inline_urls;
pub use skim::asset_urls_of;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AssetUrls {
    /// The page's `<base href>`.
    pub base: Option<String>,
    /// As written, in order and without repeats. `data:` URLs and bare fragments are left out.
    pub urls: Vec<String>,
}

/// See [`Document::asset_urls`].
pub(crate) fn asset_urls(page: &Document) -> AssetUrls {
    let tree = page.tree();
    let mut urls = Vec::new();
    for element in tree.stored_subtree(NodeId::DOCUMENT) {
        let is_svg = tree.namespace(element) == Namespace::Svg;
        collect(tree.name(element), is_svg, tree.attributes(element), &mut urls);
        let text = || tree.children(element).map(|text| tree.value(text)).collect::<String>();
        match tree.name(element) {
            "style" => urls.extend(css::urls(&text())),
            "script" => urls.extend(inline_urls(tree.attribute(element, "type"), &text())),
            _ => {}
        }
    }
    let mut bases = tree.elements().filter(|&element| tree.html_name(element) == "base");
    let base = bases.find_map(|base| tree.attribute(base, "href")).map(|href| href.trim_ascii().to_owned());
    AssetUrls { base, urls: distinct(urls) }
}

/// The URLs in `url()`, `@import` and `image-set()`, unescaped, in order and without repeats.
pub fn stylesheet_urls(stylesheet: &str) -> Vec<String> {
    distinct(css::urls(stylesheet))
}

/// The attributes that [`collect`] reads.
fn may_matter(attribute: &str) -> bool {
    matches!(attribute, "style" | "srcset" | "imagesrcset" | "src" | "poster" | "background" | "data" | "rel")
        || matches!(attribute, "href" | "xlink:href" | "fill" | "stroke" | "filter" | "mask" | "clip-path")
}

fn collect<'a>(
    tag: &str,
    is_svg: bool,
    attributes: impl Iterator<Item = Attribute<'a>> + Clone,
    urls: &mut Vec<String>,
) {
    let rel = || attributes.clone().find(|attribute| attribute.name == "rel").map_or("", |rel| rel.value);
    // Most styles have neither a function nor an at-rule, and need not be parsed.
    let in_css = |value: &str| if value.contains(['(', '@']) { css::urls(value) } else { Vec::new() };
    for Attribute { name, value } in attributes.clone() {
        match (tag, name) {
            (_, "style") => urls.extend(in_css(value)),
            (_, "srcset" | "imagesrcset") => urls.extend(srcset_urls(value).map(str::to_owned)),
            (_, "src" | "poster" | "background") | ("object", "data") => urls.push(value.to_owned()),
            ("link", "href") if loads(rel()) => urls.push(value.to_owned()),
            (_, "href" | "xlink:href") if is_svg && tag != "a" => urls.push(value.to_owned()),
            (_, "fill" | "stroke" | "filter" | "mask" | "clip-path") if is_svg => urls.extend(in_css(value)),
            _ => {}
        }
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
