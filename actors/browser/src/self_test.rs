//! Shows that rendering works on this machine, by doing some.

use std::path::PathBuf;
use std::sync::Arc;

use agentic_html_engine::{Document, Limits};
use async_trait::async_trait;
use bytes::Bytes;

use crate::chromium::{Browser, find_chromium};
use crate::error::{RenderError, Result};
use crate::{Assets, Page, Renderer, Settings, Subject};

const PAGE: &[u8] = b"<!doctype html><link rel=stylesheet href=a.css><h1>Test</h1>";

pub(crate) struct Stylesheet;

#[async_trait]
impl Assets for Stylesheet {
    async fn get(&self, _: &str) -> Option<Bytes> {
        Some("html { background: #00f; color: #fff }".into())
    }

    fn fingerprint(&self) -> String {
        String::new()
    }
}

/// Renders a page with a style sheet and some text, and returns the browser that drew it properly.
pub async fn self_test(settings: Settings) -> Result<PathBuf> {
    let executable = find_chromium(settings.chromium.as_deref())?;
    let document =
        Arc::new(Document::parse(PAGE.into(), Limits::default()).expect("the page is well formed"));
    let page =
        Page { document, path: "index.html".into(), fragment: String::new(), assets: Arc::new(Stylesheet) };
    let (no_sandbox, renderer) = (settings.no_sandbox, Renderer::new(settings));
    let image = renderer.screenshot("", &page, renderer.default_viewport(), Subject::Page).await;
    renderer.close().await;
    // A renderer keeps the cause from its callers.
    if let Err(RenderError::NoBrowser(_) | RenderError::AsRoot(_)) = image {
        Browser::launch(&executable, no_sandbox).await?;
    }

    let pixels = image?.decode().map(|bitmap| bitmap.pixels).unwrap_or_default();
    match [[0, 0, 255], [255; 3]].map(|color| pixels.contains(&color)) {
        [true, true] => Ok(executable),
        [true, false] => Err(RenderError::Page("the browser draws no text; install some fonts".to_owned())),
        [false, _] => Err(RenderError::Page("the browser did not draw the test page's style".to_owned())),
    }
}
