//! Walks what a page refers to, and what its stylesheets, modules and frames refer to in turn.

use std::collections::{HashSet, VecDeque};

use agentic_html_engine::{AssetUrls, Document, asset_urls_of, imported_urls, stylesheet_urls};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::{FileKind, with_index};

/// Of one version.
pub const MOST_FILES: usize = 50_000;

/// Yields each URL path that it is given, once. The caller supplies the bytes, from wherever it has them.
#[derive(Default)]
pub struct References {
    queue: VecDeque<String>,
    seen: HashSet<String>,
}

impl References {
    pub fn of(urls: &[String]) -> Self {
        let mut references = Self::default();
        references.push(urls);
        references
    }

    pub fn push(&mut self, urls: &[String]) {
        for url in urls {
            if self.seen.len() < MOST_FILES && !self.seen.contains(url) {
                self.seen.insert(url.clone());
                self.queue.push_back(url.clone());
            }
        }
    }
}

impl Iterator for References {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        self.queue.pop_front()
    }
}

/// The URL paths that the file at `url` loads.
pub fn urls_in(url: &str, bytes: &[u8]) -> Vec<String> {
    let text = || String::from_utf8_lossy(bytes);
    let urls = match FileKind::of(url) {
        FileKind::Page => asset_urls_of(bytes),
        FileKind::Stylesheet => AssetUrls { base: None, urls: stylesheet_urls(&text()) },
        FileKind::Script => AssetUrls { base: None, urls: imported_urls(&text()) },
        FileKind::Image | FileKind::Other => return Vec::new(),
    };
    resolve(url, urls).map(|url| with_index(&url)).collect()
}

/// [`urls_in`] for a page that is parsed already.
pub fn urls_in_page(url: &str, page: &Document) -> Vec<String> {
    resolve(url, page.asset_urls()).map(|url| with_index(&url)).collect()
}

/// The URL paths that its links lead to, as they are written.
pub fn links_in(url: &str, page: &Document) -> Vec<String> {
    let links = page.select("a[href], area[href]").unwrap_or_default();
    let urls =
        links.into_iter().filter_map(|link| Some(page.tree().attribute(link, "href")?.into())).collect();
    resolve(url, AssetUrls { urls, ..page.asset_urls() }).collect()
}

/// The URL path that `reference` means in the file at `url`, if it stays on that origin.
pub fn url_from(url: &str, reference: &str) -> Option<String> {
    resolve(url, AssetUrls { base: None, urls: vec![reference.into()] }).next()
}

/// The folder of the page's `<base href>`, if that starts from the root: `shop/` for `/shop/`.
pub fn base_url_of(page: &Document) -> Option<String> {
    let href = page.asset_urls().base.filter(|href| href.starts_with('/'))?;
    url_from(&url_from("", &href)?, "./")
}

fn resolve(from: &str, AssetUrls { base, urls }: AssetUrls) -> impl Iterator<Item = String> + use<> {
    const HOST: &str = "page.invalid";
    let mut own = Url::parse(&format!("http://{HOST}/")).expect("it is a valid URL");
    own.path_segments_mut().expect("an http URL has a path").clear().extend(from.split('/'));
    let base = base.and_then(|base| own.join(&base).ok()).unwrap_or(own);
    let urls = urls.into_iter().filter_map(move |url| base.join(&url).ok());
    urls.filter(|url| url.scheme() == "http" && url.authority() == HOST)
        .filter_map(|url| Some(percent_decode_str(&url.path()[1..]).decode_utf8().ok()?.into_owned()))
}
