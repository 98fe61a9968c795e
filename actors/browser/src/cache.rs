//! Recent renders, bounded by bytes and by age.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use quick_cache::{OptionsBuilder, Weighter, sync::Cache};
use tokio::time::sleep;

use crate::error::Result;
use crate::render::{Render, Shot};
use crate::{Page, Settings};

type Renders = Cache<Key, Kept, ByBytes>;

pub(crate) struct RenderCache(Arc<Renders>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    tenant: String,
    page: blake3::Hash,
    shot: Shot,
}

#[derive(Clone)]
struct Kept {
    render: Arc<Render>,
    since: Instant,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, Kept> for ByBytes {
    fn weight(&self, _: &Key, kept: &Kept) -> u64 {
        kept.render.heap_size() as u64
    }
}

impl RenderCache {
    pub(crate) fn new(settings: &Settings) -> Self {
        // In one shard, so that a large render has the whole budget to fit in.
        let mut options = OptionsBuilder::new();
        options.shards(1).estimated_items_capacity(256).weight_capacity(settings.cache_bytes);
        let options = options.build().expect("both capacities are given");
        let renders = Arc::new(Cache::with_options(options, ByBytes, Default::default(), Default::default()));
        tokio::spawn(drop_old(Arc::downgrade(&renders), settings.cache_age));
        Self(renders)
    }

    pub(crate) async fn get_or_make(
        &self,
        tenant: &str,
        page: &Page,
        shot: Shot,
        make: impl Future<Output = Result<Render>>,
    ) -> Result<Arc<Render>> {
        let key = Key { tenant: tenant.to_owned(), page: page.digest(), shot };
        let fresh = async { make.await.map(|render| Kept { render: render.into(), since: Instant::now() }) };
        Ok(self.0.get_or_insert_async(&key, fresh).await?.render)
    }

    /// Drops a page's renders, so that one spoilt by a bad moment on the network is not used again.
    pub(crate) fn forget(&self, tenant: &str, page: &Page) {
        let page = page.digest();
        self.0.retain(|key, _| key.page != page || key.tenant != tenant);
    }
}

/// A render serves the next edit, and seldom a later one. Without this, memory would hold the pictures of
/// old and deleted versions until the budget was used up.
async fn drop_old(renders: Weak<Renders>, age: Duration) {
    loop {
        sleep(age / 4).await;
        let Some(renders) = renders.upgrade() else { return };
        renders.retain(|_, kept| kept.since.elapsed() < age);
    }
}
