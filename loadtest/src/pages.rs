//! The pages that are measured, and the places in them that are edited.

use std::fs;

use agentic_html_engine::{Document, Limits};
use anyhow::{Result, ensure};
use rand::prelude::*;

/// One of the corpus's `bench-*` pages, with its size.
#[derive(Clone, Copy)]
pub(crate) struct Saved(pub &'static str, usize);

pub(crate) const SMALL: Saved = Saved("bench-small", 25_000);
pub(crate) const MEDIUM: Saved = Saved("bench-medium", 244_000);
pub(crate) const LARGE: Saved = Saved("bench-large", 1_040_000);

impl Saved {
    /// Without the corpus, which is said aloud, a plain page of the same size.
    pub(crate) fn read(self) -> Result<String> {
        match agentic_html_scope::outside_data("corpus/pages") {
            Some(corpus) => Ok(fs::read_to_string(corpus.join(self.0).with_extension("html"))?),
            None => Ok(plain(self.1)),
        }
    }
}

/// Tidy markup, just short of this size. Its headings have the ids `h0`, `h1` and so on.
pub(crate) fn plain(bytes: usize) -> String {
    const FOOT: &str = "</body></html>";
    let mut html =
        "<!DOCTYPE html><html><head><meta charset=\"utf-8\"><title>Pots</title></head><body>".to_owned();
    for n in 0.. {
        let section = format!(
            "<section class=\"pot\"><h2 id=\"h{n}\">Clay pot no. {n}</h2>\n<p>Thrown by hand and fired twice, with a \
             saucer and a hole for drainage. It suits herbs on a sill, and <a href=\"/pots/{n}\">weathers well</a> \
             outdoors in all but the hardest frost.</p></section>\n"
        );
        if html.len() + section.len() + FOOT.len() > bytes {
            break;
        }
        html += &section;
    }
    html + FOOT
}

pub(crate) fn parse(html: &str) -> Result<Document> {
    Ok(Document::parse(html.as_bytes().into(), Limits::default())?)
}

/// Selectors of links and spans all over the page. Setting the text of one leaves the others as they are.
pub(crate) fn targets(html: &str) -> Result<Vec<String>> {
    let page = parse(html)?;
    let mut leaves = page.select("body a, body span")?;
    leaves.retain(|&id| page.tree().child_elements(id).next().is_none());
    ensure!(!leaves.is_empty(), "the page has no link or span");
    leaves.shuffle(&mut StdRng::seed_from_u64(2));
    Ok(leaves.into_iter().take(200).map(|id| page.selector(id)).collect())
}
