//! A page runs in a render as it does in a plain browser.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use agentic_html_browser::{Assets, Page, Renderer, Subject, Viewport};
use agentic_html_model::Verdict;
use async_trait::async_trait;
use bytes::Bytes;

use crate::support::*;

const GREEN: [u8; 3] = [0, 255, 0];

#[tokio::test]
async fn scripts_see_their_own_markup_a_moving_clock_and_their_cookies() {
    let checks = [
        "source.outerHTML === '<pre id=\"source\">A<br>B</pre>' && source.attributes.length === 1",
        "Date.now() !== Date.now() && +new Date() !== +new Date()",
        "Math.round(performance.now()) !== Math.round(performance.now())",
        "(document.cookie = 'consent=yes', document.cookie === 'consent=yes')",
    ];
    let stripes = checks.map(|check| {
        format!("<div style=height:10px></div><script>document.currentScript.previousSibling.style.background = {check} ? '#0f0' : '#f00'</script>")
    });
    let html = format!("<div hidden><pre id=source>A<br>B</pre></div>{}", stripes.concat());
    let image = shoot(&Renderer::new(settings()), &page(&html)).await;
    assert_eq!([5, 15, 25, 35].map(|y| pixel(&image, 5, y)), [GREEN; 4]);
}

#[tokio::test]
async fn what_scrolling_reveals_is_in_the_picture() {
    let html =
        "<style>div { height: 100px; margin-top: 1900px; background: #0f0; opacity: 0; transition: 9s }
        .seen { opacity: 1 } #top { position: fixed; top: 0; width: 100%; margin: 0 }</style>
        <div id=once></div><div id=toggled></div><div id=polled></div><div id=top></div><script>
        const inView = (it) => Math.abs(it.getBoundingClientRect().top - innerHeight / 2) < innerHeight / 2;
        let moved;
        onscroll = () => { moved = true; if (inView(once)) once.className = 'seen' };
        addEventListener('scroll', () => {
          toggled.classList.toggle('seen', inView(toggled));
          document.getElementById('top').classList.toggle('seen', scrollY > 0);
        });
        setInterval(() => { if (moved && inView(polled)) polled.style.opacity = 1 }, 100);</script>";
    let image = shoot(&Renderer::new(settings()), &page(html)).await;
    assert_eq!([50, 1950, 3950, 5950].map(|y| pixel(&image, 5, y)), [[255; 3], GREEN, GREEN, GREEN]);
}

#[tokio::test]
async fn a_picture_says_that_it_is_cut_and_what_it_lacks() {
    let renderer = Renderer::new(settings());
    let page = page(
        "<p>Tea</p><div style=height:17000px></div><iframe src=gone.html></iframe>
         <script>fetch('sales.json'); new Worker('data:text/javascript,'); chart.draw()</script>",
    );
    let capture = async |subject| renderer.capture(TENANT, &page, Viewport::PHONE, subject).await.unwrap();
    let whole = capture(Subject::Page).await;
    let wanted = [
        "the first 16384 of 17",
        "/site/sales.json is missing",
        "frame /site/gone.html",
        "chart is not defined",
    ];
    assert!(whole.truncated && whole.warnings.len() == wanted.len(), "{:?}", whole.warnings);
    assert!(
        whole.warnings.iter().zip(wanted).all(|(told, words)| told.contains(words)),
        "{:?}",
        whole.warnings
    );
    assert!(!capture(Subject::Element(page.document.resolve("p").unwrap())).await.truncated);
}

/// Answers for `a` and `b` with their names, and lets each win the race in turn.
#[derive(Default)]
struct Race(AtomicUsize);

#[async_trait]
impl Assets for Race {
    async fn get(&self, path: &str) -> Option<Bytes> {
        let name = path.strip_prefix("site/")?;
        if name == "a" && self.0.fetch_add(1, Ordering::Relaxed).is_multiple_of(2) {
            tokio::time::sleep(Duration::from_millis(150)).await;
        }
        Some(name.to_owned().into())
    }

    fn fingerprint(&self) -> String {
        String::new()
    }
}

/// Answers differently in the second render alone, so that the first retake agrees with the base by luck.
#[derive(Default)]
struct Fluke(AtomicUsize);

#[async_trait]
impl Assets for Fluke {
    async fn get(&self, path: &str) -> Option<Bytes> {
        let is_odd = path == "site/a" && self.0.fetch_add(1, Ordering::Relaxed) == 1;
        Some(if is_odd { "odd" } else { "usual" }.into())
    }

    fn fingerprint(&self) -> String {
        String::new()
    }
}

#[tokio::test]
async fn data_that_varies_is_not_blamed_on_the_edit() {
    let html = "<h1>Tea</h1><p id=list></p><script>
        fetch('a').then((it) => it.text()).then((text) => list.append(text));
        Object.assign(b = new XMLHttpRequest(), { onload: () => list.append(b.response) }).open('GET', 'b');
        b.send()</script>";
    let verify = async |assets: Arc<dyn Assets>| {
        let (renderer, before) = (Renderer::new(settings()), Page { assets, ..page(html) });
        shoot(&renderer, &before).await;
        let result = renderer.verify(TENANT, &patched(&before, &[style("h1", "color:navy")])).await;
        assert_eq!(result.verdict, Verdict::Passed, "{result:#?}");
        renderer.usage().jobs
    };
    assert_eq!(verify(Arc::new(Race::default())).await, 2, "the race never shows");
    assert_eq!(verify(Arc::new(Fluke::default())).await, 5, "one more pair settles it");
}
