//! Versions as frozen snapshots, in a cache bounded by bytes. Reading one needs no actor.

use std::sync::Arc;

use agentic_html_engine::Document;
use agentic_html_store::{Id, Manifest, SessionKey, StoreError, Version, VersionNo};
use quick_cache::{OptionsBuilder, Weighter, sync::Cache};

use crate::{Address, Call, Result, Sessions, node::Node, sketch::expect_page};

/// One version, parsed. It never changes.
pub struct Page {
    pub id: Id<VersionNo>,
    pub version: Version,
    pub document: Arc<Document>,
    pub assets: Arc<Manifest>,
}

impl Page {
    pub fn size(&self) -> usize {
        self.document.bytes().len()
    }
}

type PageKey = (SessionKey, VersionNo);

/// A document grows as its indexes are built, and the cache needs a weight that stays the same.
#[derive(Clone)]
struct Weighed {
    page: Arc<Page>,
    bytes: u64,
}

impl From<Arc<Page>> for Weighed {
    fn from(page: Arc<Page>) -> Self {
        const BYTES_PER_ASSET: usize = 200;
        Self { bytes: (page.document.heap_size() + page.assets.assets.len() * BYTES_PER_ASSET) as u64, page }
    }
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<PageKey, Weighed> for ByBytes {
    fn weight(&self, _: &PageKey, weighed: &Weighed) -> u64 {
        weighed.bytes
    }
}

pub(crate) struct PageCache(Cache<PageKey, Weighed, ByBytes>);

impl PageCache {
    pub(crate) fn new(bytes: u64) -> Self {
        // A page must fit in its shard, so there is only one.
        let mut options = OptionsBuilder::new();
        options.shards(1).estimated_items_capacity(1024).weight_capacity(bytes);
        let options = options.build().expect("both capacities are set");
        Self(Cache::with_options(options, ByBytes, Default::default(), Default::default()))
    }

    /// Takes in a version that has been committed. The head before it is seldom read again.
    pub(crate) fn add(&self, key: &SessionKey, page: Arc<Page>) {
        if let Some(parent) = page.version.parent.filter(|_| !page.version.fork) {
            self.0.remove(&(key.clone(), parent));
        }
        self.0.insert((key.clone(), page.version.number), page.into());
    }

    pub(crate) fn forget(&self, key: &SessionKey) {
        self.0.retain(|(session, _), _| session != key);
    }
}

impl Node {
    pub(crate) async fn page(&self, key: &SessionKey, number: VersionNo) -> Result<Arc<Page>> {
        let load = async { self.load_page(key, number).await.map(Weighed::from) };
        Ok(self.pages.0.get_or_insert_async(&(key.clone(), number), load).await?.page)
    }

    async fn load_page(&self, key: &SessionKey, number: VersionNo) -> Result<Arc<Page>> {
        let version = self.version(key, number).await?;
        self.store.session(key).await?.map(|record| expect_page(&record, key.session)).transpose()?;
        let document = self.parse(self.content(key, number).await?.into()).await?;
        let assets = self.manifest(key, &version).await?;
        Ok(Arc::new(Page { id: key.session.id(number), version, document, assets: Arc::new(assets) }))
    }

    pub(crate) async fn manifest(&self, key: &SessionKey, version: &Version) -> Result<Manifest> {
        let Some(hash) = version.assets else { return Ok(Manifest::default()) };
        let lost = || StoreError::Corrupt(format!("the asset list {hash} is missing"));
        Ok(serde_json::from_slice(&self.store.blob(key, hash).await?.ok_or_else(lost)?)?)
    }

    pub(crate) async fn version(&self, key: &SessionKey, number: VersionNo) -> Result<Version> {
        let found = self.store.versions(key, number, 1).await?.pop();
        found.filter(|version| version.number == number).ok_or_else(|| key.session.id(number).not_found())
    }

    pub(crate) async fn content(&self, key: &SessionKey, number: VersionNo) -> Result<Vec<u8>> {
        self.store.content(key, number).await?.ok_or_else(|| key.session.id(number).not_found())
    }
}

impl Sessions {
    pub async fn page(&self, call: &Call, id: Id<VersionNo>) -> Result<Arc<Page>> {
        self.node.page(&call.key(id.session), id.part).await
    }

    /// A version's exact bytes, even if the limits have since been set too low to parse them.
    pub async fn content(&self, call: &Call, id: Id<VersionNo>) -> Result<Vec<u8>> {
        self.node.content(&call.key(id.session), id.part).await
    }
}
