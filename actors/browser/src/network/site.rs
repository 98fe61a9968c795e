//! A version's own origin, which exists only inside the proxy.

use std::collections::BTreeMap;
use std::sync::Arc;

use agentic_html_engine::{Limits, Stylesheet};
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

/// A style sheet's encoding and text, as a patch reads them.
pub(crate) fn decode_sheet(bytes: &[u8]) -> (&'static str, Arc<str>) {
    match Stylesheet::parse(bytes.into(), Limits::default()) {
        Ok(sheet) => (sheet.encoding(), sheet.text().into()),
        Err(_) => ("UTF-8", String::from_utf8_lossy(bytes).into()),
    }
}

/// An asset that a page loaded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Served {
    Stylesheet(Arc<str>),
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

    pub(super) async fn fetch(&self, target: &str) -> Option<(String, Bytes)> {
        self.page.assets.fetch(target).await.map(|fetched| (fetched.media_type, fetched.body))
    }

    /// The media type and content at a URL's path.
    pub(super) async fn get(&self, url_path: &str) -> Option<(String, Bytes)> {
        let path = decode_path(url_path)?;
        if path == self.page.path {
            return Some(("text/html; charset=utf-8".to_owned(), self.html.clone()));
        }
        let content = self.page.assets.get(&path).await?;
        let mut media_type = mime_guess::from_path(&path).first_or_octet_stream().to_string();
        let served = if media_type == "text/css" {
            // Left to guess, the page and the inspector would read it differently, and count other columns.
            let (encoding, text) = decode_sheet(&content);
            media_type = format!("text/css; charset={encoding}");
            Served::Stylesheet(text)
        } else if media_type.starts_with("image/") {
            Served::Picture(blake3::hash(&content))
        } else {
            Served::Other(blake3::hash(&content))
        };
        self.served.lock().insert(url_path.to_owned(), served);
        Some((media_type, content))
    }
}
