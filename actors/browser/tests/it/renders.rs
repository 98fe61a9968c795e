//! Renders are repeatable and bounded, whatever the page does.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use agentic_html_browser::{Assets, Page, Renderer, Settings};
use agentic_html_model::Verdict;
use async_trait::async_trait;
use bytes::Bytes;

use crate::support::*;

const ANIMATED: &str = r#"<style>
  .spin { width: 40px; height: 40px; background: #000; animation: turn .7s linear infinite }
  @keyframes turn { to { transform: rotate(1turn) } } @keyframes fade { from { opacity: 0 } }
  h1 { animation: fade 30s } #grow { width: 10px; height: 10px; background: #00f; transition: width 20s }
</style>
<h1>Live</h1><div class=spin></div><div id=grow></div><p id=clock></p><p id=slide></p><input autofocus>
<canvas id=plot width=200 height=60></canvas>
<svg width=200 height=20><circle cy=10 r=8><animate attributeName=cx to=200 dur=1s repeatCount=indefinite /></circle></svg>
<iframe srcdoc="<p id=inner></p><script>setInterval(() => inner.textContent = Math.random(), 30)</script>"></iframe>
<script>
  const tick = () => clock.textContent = [new Date(), performance.now(), Math.random(), crypto.randomUUID(),
    Intl.DateTimeFormat('en', { timeStyle: 'medium' }).format()];
  setInterval(tick, 7);
  let index = 0;
  setInterval(() => slide.textContent = `Slide ${++index}`, 300);
  setTimeout(() => grow.style.width = '300px', 50);
  const draw = (time) => { plot.getContext('2d').fillRect(time / 10 % 200, Math.random() * 60, 4, 4); requestAnimationFrame(draw) };
  requestAnimationFrame(draw);
</script>"#;

#[tokio::test]
async fn an_animated_page_never_differs_from_itself() {
    let renderer = Renderer::new(Settings { viewports: Settings::default().viewports, ..settings() });
    let rounds = count(3, 100);
    for round in 0..rounds {
        let result =
            renderer.verify(TENANT, &between(&uncached(ANIMATED, 0), &uncached(ANIMATED, round + 1))).await;
        assert_eq!((result.verdict, result.warnings.len()), (Verdict::Passed, 0), "{result:#?}");
        assert!(result.summary.contains("look the same"), "{}", result.summary);
    }
    // The base came from the cache, the other side never did, and nothing needed a mask.
    assert_eq!(renderer.usage().jobs, 2 * (rounds as u64 + 1));
}

/// Answers with a new number each time, as a live feed would.
#[derive(Default)]
struct Feed(AtomicUsize);

#[async_trait]
impl Assets for Feed {
    async fn get(&self, path: &str) -> Option<Bytes> {
        path.ends_with("feed").then(|| (self.0.fetch_add(1, Ordering::Relaxed) + 1).to_string().into())
    }

    fn fingerprint(&self) -> String {
        String::new()
    }
}

#[tokio::test]
async fn what_differs_by_chance_is_masked() {
    let renderer = Renderer::new(settings());
    let fed = |script: &str| {
        let html = format!(
            "<h1>Tea</h1><p id=live>0</p><script>fetch('feed').then(r => r.text()).then(n => {script})</script>"
        );
        patched(&Page { assets: Arc::new(Feed::default()), ..page(&html) }, &[style("h1", "color:navy")])
    };
    let result = renderer.verify(TENANT, &fed("live.textContent = n")).await;
    assert_eq!(result.verdict, Verdict::Passed, "{result:#?}");
    assert!(result.warnings[0].contains("differs from render to render"));

    let result = renderer
        .verify(TENANT, &fed("document.body.style.background = `rgb(255, 255, ${255 - n * 9})`"))
        .await;
    assert_eq!(result.verdict, Verdict::Inconclusive, "{result:#?}");
}

#[tokio::test]
async fn lazy_content_is_there_and_the_window_keeps_its_height() {
    let html = r#"<div style="height:100vh;background:#f00"></div><div style=height:9000px></div>
        <img loading=lazy src="a b.svg" style=display:block><div id=late style=height:10px></div>
        <script>new IntersectionObserver(([it]) => late.style.background = it.isIntersecting && '#00f').observe(late)</script>"#;
    let green = r##"<svg xmlns="http://www.w3.org/2000/svg" width="10" height="10"><path d="M0 0h10v10H0" fill="#0f0"/></svg>"##;
    let image = shoot(&Renderer::new(settings()), &page_with(html, &[("site/a b.svg", green)])).await;
    assert_eq!((image.width, image.height), (390, 844 + 9020));
    let colors = [843, 844, 9849, 9859].map(|y| pixel(&image, 5, y));
    assert_eq!(colors, [[255, 0, 0], [255; 3], [0, 255, 0], [0, 0, 255]]);
}

#[tokio::test]
async fn dialogs_redirects_and_broken_text_do_not_stop_a_render() {
    let html = r#"<meta http-equiv=refresh content="0;url=other.html"><p id=odd></p><script>
        alert(1); confirm(2); prompt(3); print(); open('other.html'); odd.textContent = 'half \ud83d';
        document.body.style.background = '#00f'; setTimeout(() => location = 'other.html');
        for (const end = Date.now() + 50; Date.now() < end; );</script>"#;
    let image =
        shoot(&Renderer::new(settings()), &page_with(html, &[("site/other.html", "Elsewhere")])).await;
    assert_eq!(pixel(&image, 200, 400), [0, 0, 255]);
}

#[tokio::test]
async fn a_page_that_never_ends_is_inconclusive() {
    let renderer = Renderer::new(Settings { job_timeout: Duration::from_secs(3), ..settings() });
    let endless = page("<h1>Tea</h1><script>for (;;);</script>");
    let result = renderer.verify(TENANT, &patched(&endless, &[style("h1", "color:navy")])).await;
    assert_eq!(result.verdict, Verdict::Inconclusive);
    assert!(result.summary.contains("did not finish"), "{}", result.summary);
    assert!(renderer.usage().browsers.is_empty(), "a browser that ran it is not used again");
}

#[tokio::test]
async fn without_a_browser_the_verdict_gives_the_remedy() {
    let change = patched(&page("<h1>Tea</h1>"), &[style("h1", "color:navy")]);
    for chromium in ["/no/such/browser", "false"] {
        let result = Renderer::new(Settings { chromium: Some(chromium.into()), ..settings() })
            .verify(TENANT, &change)
            .await;
        assert_eq!((result.verdict, result.retryable), (Verdict::Unavailable, false));
        assert!(result.summary.contains("install Chromium"), "{}", result.summary);
        assert!(!result.summary.contains(chromium), "{}", result.summary);
        let settings = Settings { chromium: Some(chromium.into()), ..settings() };
        let diagnosis = agentic_html_browser::self_test(settings).await.unwrap_err().to_string();
        assert!(diagnosis.contains(chromium), "{diagnosis}");
    }
}
