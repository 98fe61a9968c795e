//! What every call needs: its turn, and renders from the cache or the pool.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::time::timeout;
use tracing::Instrument;

use crate::cache::RenderCache;
use crate::chromium::Tab;
use crate::error::{RenderError, Result};
use crate::pool::Pool;
use crate::render::{Render, Shot, Stage};
use crate::{Page, Settings, Viewport};

pub(crate) struct Backend {
    pub settings: Arc<Settings>,
    pub pool: Pool,
    pub renders: RenderCache,
}

impl Backend {
    pub(crate) fn new(settings: Settings) -> Self {
        let settings = Arc::new(settings);
        Self { pool: Pool::new(settings.clone()), renders: RenderCache::new(&settings), settings }
    }

    pub(crate) fn default_viewport(&self) -> Viewport {
        self.settings.viewports.first().copied().unwrap_or(Viewport::DESKTOP)
    }

    /// Runs a call in its turn, and within its time. It is boxed because a render's future is so large that
    /// an unoptimised caller, which copies it from frame to frame, overflows its stack.
    pub(crate) async fn admit<T>(&self, tenant: &str, call: BoxFuture<'_, Result<T>>) -> Result<T> {
        let place = self.pool.queue.join(tenant)?;
        let admitted = async {
            let _turn = place.await?;
            let outcome = call.await;
            self.pool.prepare();
            outcome
        };
        timeout(self.settings.call_timeout, admitted.instrument(tracing::debug_span!("browser")))
            .await
            .unwrap_or(Err(RenderError::Busy))
    }

    pub(crate) async fn render(&self, tenant: &str, page: &Page, shot: Shot) -> Result<Arc<Render>> {
        let fresh = async {
            let stage = Stage::new(page, shot.viewport, &self.settings.allow).await?;
            self.pool.run(&stage.job, |tab| stage.render(tab, shot.focus)).await
        };
        self.renders.get_or_make(tenant, page, shot, fresh).await
    }

    /// Loads a page to ask it something, without taking its picture.
    pub(crate) async fn inspect<T, F>(
        &self,
        page: &Page,
        viewport: Viewport,
        ask: impl Fn(Tab) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let stage = Stage::new(page, viewport, &self.settings.allow).await?;
        let (stage, ask) = (&stage, &ask);
        let load_and_ask = |tab| async move {
            stage.load(&tab).await?;
            ask(tab).await
        };
        self.pool.run(&stage.job, load_and_ask).await
    }
}
