//! The few styles of a note's element that matter most, worked out while the reviewer is still typing.
//!
//! A wait gives those that are ready, and never waits for a browser.

use std::{sync::Arc, time::Duration};

use agentic_html_browser::{Properties, Renderer};
use agentic_html_model::{Id, VersionNo, Viewport};
use tokio::{sync::watch, time::timeout};

use super::{Declaration, nearest_window, page, styles::of_elements};
use crate::{Result, Session, contents::Cache};

const CACHE_BYTES: u64 = 4 << 20;
const BYTES_PER_DECLARATION: usize = 512;
/// A node that takes notes faster than this has better things to do.
const LULL: Duration = Duration::from_millis(250);
const PAGES_WANTED: usize = 4;
const EARLIER_NOTES: usize = 16;

/// A version, a page and a selector.
type Element = (VersionNo, String, String);

#[derive(Clone)]
struct Wanted {
    session: Session,
    version: Id<VersionNo>,
    path: String,
    selectors: Vec<String>,
    viewport: Option<Viewport>,
}

pub struct StyleHints {
    ready: Cache<Element, Arc<[Declaration]>>,
    /// Only the latest few are kept, one for a page and window.
    wanted: watch::Sender<Vec<Wanted>>,
}

impl Default for StyleHints {
    fn default() -> Self {
        Self { ready: Cache::new(CACHE_BYTES), wanted: watch::Sender::default() }
    }
}

impl StyleHints {
    pub fn get(
        &self,
        session: &Session,
        version: VersionNo,
        path: &str,
        selector: &str,
    ) -> Option<Arc<[Declaration]>> {
        self.ready.get(&session.key, (version, path.into(), selector.into()))
    }

    pub(crate) fn want(
        &self,
        session: &Session,
        version: Id<VersionNo>,
        path: String,
        mut selectors: Vec<String>,
        viewport: Option<Viewport>,
    ) {
        selectors.retain(|selector| self.get(session, version.part, &path, selector).is_none());
        if !selectors.is_empty() {
            let mut wanted = Wanted { session: session.clone(), version, path, selectors, viewport };
            self.wanted.send_modify(|all| {
                // Notes that come while the browser is busy wait together, the latest first.
                all.retain(|it| it.version == version);
                let is_alike = |it: &mut Wanted| {
                    (&it.path, it.viewport, it.session.call.is_guest)
                        == (&wanted.path, viewport, session.call.is_guest)
                };
                for earlier in all.extract_if(.., is_alike) {
                    let fresh = earlier.selectors.into_iter().filter(|it| !wanted.selectors.contains(it));
                    wanted.selectors.extend(fresh.take(EARLIER_NOTES).collect::<Vec<_>>());
                }
                all.insert(0, wanted);
                all.truncate(PAGES_WANTED);
            });
        }
    }

    pub(crate) async fn work(self: Arc<Self>, renderer: Arc<Renderer>) {
        let mut wishes = self.wanted.subscribe();
        while wishes.changed().await.is_ok() {
            while timeout(LULL, wishes.changed()).await.is_ok() {}
            let mut latest = Vec::new();
            self.wanted.send_if_modified(|wanted| {
                latest = std::mem::take(wanted);
                false
            });
            for wanted in latest {
                if renderer.usage().waiting == 0
                    && let Err(error) = self.work_out(&renderer, wanted).await
                {
                    tracing::debug!(%error, "a note goes without its styles");
                }
            }
        }
    }

    async fn work_out(
        &self,
        renderer: &Renderer,
        Wanted { session, version, path, selectors, viewport }: Wanted,
    ) -> Result<()> {
        let page = page(&session, version, Some(&path), selectors.first().map(String::as_str)).await?;
        // Each note on a running app has a capture of its own.
        let selectors: Vec<_> =
            selectors.into_iter().take(page.capture.as_ref().map_or(usize::MAX, |_| 1)).collect();
        let document = page.document.clone();
        let find = move || {
            let has_styles =
                document.select("style, link[rel~=stylesheet i]").is_ok_and(|found| !found.is_empty());
            let selectors = selectors.into_iter().filter(|_| has_styles);
            selectors.filter_map(|it| Some((document.resolve(&it).ok()?, it))).unzip()
        };
        let (elements, selectors): (Vec<_>, Vec<_>) = session.cores().run(find).await?;
        if elements.is_empty() {
            return Ok(());
        }
        let viewport = nearest_window(renderer, viewport);
        let lists =
            of_elements(&session, renderer, &page, &elements, viewport, Properties::MostTelling).await?;
        for (selector, list) in selectors.into_iter().zip(lists) {
            let weight = BYTES_PER_DECLARATION * (list.len() + 1);
            self.ready.insert(&session.key, (version.part, path.clone(), selector), list.into(), weight);
        }
        Ok(())
    }
}
