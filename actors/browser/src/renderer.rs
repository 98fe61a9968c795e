//! The crate's front: admits calls, and gets renders from the cache or the pool.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use tokio::time::timeout;
use tracing::Instrument;

use crate::chromium::{Process, Tab};
use crate::error::{RenderError, Result};
use crate::pool::Pool;
use crate::render::{Focus, Render, Stage};
use crate::{Page, Settings, Viewport};

/// Renders and judges pages. It starts no browser until one is needed.
pub struct Renderer {
    pub(crate) settings: Arc<Settings>,
    pub(crate) pool: Pool,
    renders: Cache<Key, Arc<Render>, ByBytes>,
}

/// What the pool is doing, and has done.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Usage {
    /// The process ids of the running browsers.
    pub browsers: Vec<u32>,
    pub launches: u64,
    pub jobs: u64,
    /// Calls in the queue.
    pub waiting: usize,
}

impl Usage {
    /// How many processes the browsers have, and the sum of their resident bytes. It reads the process table.
    pub fn footprint(&self) -> (usize, u64) {
        Process::measure(&self.browsers)
    }
}

/// Which render of a page is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shot {
    pub viewport: Viewport,
    pub focus: Option<Focus>,
    /// A second render, to learn what differs by chance.
    pub retake: bool,
}

impl Shot {
    pub(crate) fn plain(viewport: Viewport) -> Self {
        Self { viewport, focus: None, retake: false }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    tenant: String,
    page: blake3::Hash,
    shot: Shot,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, Arc<Render>> for ByBytes {
    fn weight(&self, _: &Key, render: &Arc<Render>) -> u64 {
        render.heap_size() as u64
    }
}

impl Renderer {
    /// Must be called inside a Tokio runtime.
    pub fn new(settings: Settings) -> Self {
        // In one shard, so that a large render has the whole budget to fit in.
        let mut options = OptionsBuilder::new();
        options.shards(1).estimated_items_capacity(256).weight_capacity(settings.cache_bytes);
        let options = options.build().expect("both capacities are given");
        let renders =
            Cache::with_options(options, ByBytes, DefaultHashBuilder::default(), DefaultLifecycle::default());
        let settings = Arc::new(settings);
        Self { pool: Pool::new(settings.clone()), settings, renders }
    }

    /// The viewport for a picture whose caller names none.
    pub fn default_viewport(&self) -> Viewport {
        self.settings.viewports.first().copied().unwrap_or(Viewport::DESKTOP)
    }

    pub fn usage(&self) -> Usage {
        self.pool.usage()
    }

    /// Stops the browsers. Later calls fail as busy.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// Runs a call in its turn, and within its time. It is boxed because a render's future is so large that
    /// an unoptimised caller, which copies it from frame to frame, overflows its stack.
    pub(crate) async fn admit<T>(&self, tenant: &str, call: BoxFuture<'_, Result<T>>) -> Result<T> {
        let place = self.pool.queue.join(tenant)?;
        let admitted = async {
            let _turn = place.await?;
            call.await
        };
        timeout(self.settings.call_timeout, admitted.instrument(tracing::debug_span!("browser")))
            .await
            .unwrap_or(Err(RenderError::Busy))
    }

    pub(crate) async fn render(&self, tenant: &str, page: &Page, shot: Shot) -> Result<Arc<Render>> {
        let key = Key { tenant: tenant.to_owned(), page: page.digest(), shot };
        let fresh = async {
            let stage = Stage::new(page, shot.viewport, &self.settings.allow).await?;
            self.pool.run(&stage.job, |tab| stage.render(tab, shot.focus)).await.map(Arc::new)
        };
        self.renders.get_or_insert_async(&key, fresh).await
    }

    /// Drops a page's renders, so that one spoilt by a bad moment on the network is not used again.
    pub(crate) fn forget(&self, tenant: &str, page: &Page) {
        let page = page.digest();
        self.renders.retain(|key, _| key.page != page || key.tenant != tenant);
    }

    /// Loads a page to ask it something, without taking its picture.
    pub(crate) async fn inspect<T, F>(&self, page: &Page, ask: impl Fn(Tab) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let stage = Stage::new(page, self.default_viewport(), &self.settings.allow).await?;
        let (stage, ask) = (&stage, &ask);
        let load_and_ask = |tab| async move {
            stage.load(&tab).await?;
            ask(tab).await
        };
        self.pool.run(&stage.job, load_and_ask).await
    }
}
