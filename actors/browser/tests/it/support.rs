#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use agentic_html_browser::{
    AllowList, Assets, Comparison, Image, Page, Renderer, Settings, Subject, Viewport,
};
use agentic_html_engine::{Action, Document, Limits, Patch};
pub(crate) use agentic_html_scope::count;
use agentic_html_scope::not_tested;
use async_trait::async_trait;
use bytes::Bytes;

pub(crate) const TENANT: &str = "tenant";

/// With one viewport, no network, and long timeouts for a loaded machine.
pub(crate) fn settings() -> Settings {
    Settings {
        allow: AllowList::default(),
        viewports: vec![Viewport::PHONE],
        workers: 2,
        job_timeout: Duration::from_secs(120),
        call_timeout: Duration::from_secs(300),
        ..Settings::default()
    }
}

#[derive(Default)]
pub(crate) struct Files(pub BTreeMap<String, Bytes>);

#[async_trait]
impl Assets for Files {
    async fn get(&self, path: &str) -> Option<Bytes> {
        self.0.get(path).cloned()
    }

    fn fingerprint(&self) -> String {
        format!("{:?}", self.0)
    }
}

pub(crate) fn page(html: &str) -> Page {
    page_with(html, &[])
}

pub(crate) fn page_with(html: &str, files: &[(&str, &str)]) -> Page {
    let html = format!("<!doctype html><style>body{{margin:0;font:16px sans-serif}}</style>{html}");
    let files = files.iter().map(|&(path, content)| (path.to_owned(), content.to_owned().into()));
    Page {
        document: Arc::new(Document::parse(html.into_bytes().into(), Limits::default()).unwrap()),
        path: "site/my page.html".to_owned(),
        fragment: String::new(),
        assets: Arc::new(Files(files.collect())),
    }
}

/// The same page, with a comment, so that no cached render will do.
pub(crate) fn uncached(html: &str, serial: usize) -> Page {
    page(&format!("{html}<!--{serial}-->"))
}

pub(crate) fn patch(selector: &str, action: Action, content: &str) -> Patch {
    Patch { content: Some(content.to_owned()), ..Patch::new(selector, action) }
}

pub(crate) fn style(selector: &str, declarations: &str) -> Patch {
    patch(selector, Action::ModifyStyle, declarations)
}

pub(crate) fn attribute(selector: &str, name: &str, value: &str) -> Patch {
    Patch { name: Some(name.to_owned()), ..patch(selector, Action::SetAttribute, value) }
}

pub(crate) fn patched(before: &Page, patches: &[Patch]) -> Comparison {
    let outcome = before.document.patch(patches);
    assert!(outcome.failures.is_empty(), "{:?}", outcome.failures);
    let candidate = outcome.candidate.unwrap();
    let after = Page { document: Arc::new(candidate.document.unwrap()), ..before.clone() };
    Comparison { edit: Some(candidate.edit), ..between(before, &after) }
}

pub(crate) fn between(before: &Page, after: &Page) -> Comparison {
    Comparison { before: before.clone(), after: after.clone(), edit: None, expect: Vec::new() }
}

pub(crate) async fn shoot(renderer: &Renderer, page: &Page) -> Image {
    renderer.screenshot(TENANT, page, Viewport::PHONE, Subject::Page).await.unwrap()
}

pub(crate) fn pixel(image: &Image, x: u32, y: u32) -> [u8; 3] {
    let mut reader = png::Decoder::new(std::io::Cursor::new(&image.png)).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut samples).unwrap();
    samples.as_chunks().0[(y * image.width + x) as usize]
}

/// Waits for something that another process does.
pub(crate) async fn until(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..2400 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("it never happened: {what}");
}

/// Bootstrap's stylesheet, from the npm package that `tests/run` installs.
pub(crate) fn bootstrap(file: &str) -> Option<String> {
    let path = format!("{}/../../node_modules/bootstrap/dist/css/{file}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).inspect_err(|_| not_tested("Bootstrap is missing; run `npm ci`")).ok()
}
