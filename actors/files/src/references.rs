//! Walks what a page refers to, and what its stylesheets, modules and frames refer to in turn.

use std::collections::{HashSet, VecDeque};

use agentic_html_engine::{AssetUrls, Document, Limits, imported_urls, stylesheet_urls};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::{Site, media, with_index};

/// Of one page.
pub const MOST_ASSETS: usize = 10_000;

/// Yields each URL path once. The caller supplies the bytes, from wherever it has them.
pub struct References {
    queue: VecDeque<Url>,
    visited: HashSet<String>,
    limits: Limits,
}

pub struct Reference {
    pub path: String,
    url: Url,
}

impl Reference {
    /// Its bytes may refer to others.
    pub fn may_lead_on(&self) -> bool {
        matches!(media::type_of(self.path.as_ref()), Some("text/css" | "text/html" | "text/javascript"))
    }
}

impl References {
    pub fn of(site: &Site, page: &Document, limits: Limits) -> Self {
        let queue = resolve(&site.page_url(), page.asset_urls()).into();
        Self { queue, visited: HashSet::from([site.page_path.clone()]), limits }
    }

    /// Goes on to whatever `bytes` refer to.
    pub fn follow(&mut self, reference: &Reference, bytes: &[u8]) {
        self.push(self.urls_in(reference, bytes));
    }

    pub(crate) fn urls_in(&self, reference: &Reference, bytes: &[u8]) -> Vec<Url> {
        let urls = match media::type_of(reference.path.as_ref()) {
            Some("text/css") => {
                AssetUrls { base: None, urls: stylesheet_urls(&String::from_utf8_lossy(bytes)) }
            }
            Some("text/javascript") => {
                AssetUrls { base: None, urls: imported_urls(&String::from_utf8_lossy(bytes)) }
            }
            Some("text/html") => {
                Document::parse(bytes.into(), self.limits).map(|frame| frame.asset_urls()).unwrap_or_default()
            }
            _ => AssetUrls::default(),
        };
        resolve(&reference.url, urls)
    }

    pub(crate) fn push(&mut self, urls: impl IntoIterator<Item = Url>) {
        self.queue.extend(urls);
    }

    pub(crate) fn pass_over(&mut self, paths: impl IntoIterator<Item = String>) {
        self.visited.extend(paths);
    }
}

impl Iterator for References {
    type Item = Reference;

    fn next(&mut self) -> Option<Reference> {
        while let Some(url) = self.queue.pop_front().filter(|_| self.visited.len() <= MOST_ASSETS) {
            let Ok(path) = percent_decode_str(&url.path()[1..]).decode_utf8() else { continue };
            let path = with_index(&path);
            if self.visited.insert(path.clone()) {
                return Some(Reference { path, url });
            }
        }
        None
    }
}

/// The URLs that stay on the origin of `from`.
fn resolve(from: &Url, AssetUrls { base, urls }: AssetUrls) -> Vec<Url> {
    let base = base.and_then(|base| from.join(&base).ok()).unwrap_or_else(|| from.clone());
    let urls = urls.iter().filter_map(|url| base.join(url).ok());
    urls.filter(|url| url.scheme() == "http" && url.origin() == from.origin()).collect()
}
