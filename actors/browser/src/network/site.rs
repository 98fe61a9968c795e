//! A version's own origin, which exists only inside the proxy.

use std::collections::BTreeMap;

use bytes::Bytes;
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::Page;

/// Under `localhost`, so that it is a secure context. The same for every render, since pages can show it.
const HOST: &str = "agentic-html-page.localhost";

/// A URL as the page's author knows it: a path when it is on the page's own origin.
pub(crate) fn shorten(text: &str) -> String {
    text.replace(&format!("http://{HOST}"), "")
}

/// The asset that a URL names, unless it is on another origin.
pub(crate) fn asset_path(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| url.host_str() == Some(HOST))?;
    decode_path(url.path())
}

fn decode_path(url_path: &str) -> Option<String> {
    Some(percent_decode_str(url_path.trim_start_matches('/')).decode_utf8().ok()?.into_owned())
}

/// An asset that a page loaded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Served {
    Stylesheet(Bytes),
    Picture(blake3::Hash),
    Other(blake3::Hash),
}

pub(crate) struct Site {
    page: Page,
    html: Bytes,
    served: Mutex<BTreeMap<String, Served>>,
}

impl Site {
    pub(crate) fn new(page: &Page) -> Self {
        Self { page: page.clone(), html: page.document.stamped("").into(), served: Mutex::default() }
    }

    pub(crate) fn url(&self) -> Url {
        let mut url = Url::parse(&format!("http://{HOST}")).expect("the host is a valid name");
        url.set_path(&self.page.path.replace('%', "%25"));
        url.set_fragment(Some(self.page.fragment.as_str()).filter(|fragment| !fragment.is_empty()));
        url
    }

    /// The assets loaded so far, by the path in their URL.
    pub(crate) fn served(&self) -> BTreeMap<String, Served> {
        self.served.lock().clone()
    }

    pub(super) fn is_at(host: &str) -> bool {
        host == HOST
    }

    /// The media type and content at a URL's path.
    pub(super) async fn get(&self, url_path: &str) -> Option<(&'static str, Bytes)> {
        let path = decode_path(url_path)?;
        if path == self.page.path {
            return Some(("text/html; charset=utf-8", self.html.clone()));
        }
        let content = self.page.assets.get(&path).await?;
        let media_type = mime_guess::from_path(&path).first_raw().unwrap_or("application/octet-stream");
        let served = match media_type {
            "text/css" => Served::Stylesheet(content.clone()),
            _ if media_type.starts_with("image/") => Served::Picture(blake3::hash(&content)),
            _ => Served::Other(blake3::hash(&content)),
        };
        self.served.lock().insert(url_path.to_owned(), served);
        // The page would assume as much, but the inspector reads a sheet again, and assumes otherwise.
        let is_utf8 = media_type == "text/css" && !content.starts_with(b"@charset \"");
        Some((if is_utf8 { "text/css; charset=utf-8" } else { media_type }, content))
    }
}
