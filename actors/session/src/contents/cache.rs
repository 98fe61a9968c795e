use std::hash::Hash;

use agentic_html_model::SessionKey;
use quick_cache::{OptionsBuilder, Weighter, sync};

use crate::Result;

/// Immutable parts of sessions, bounded by the bytes that they take.
pub(crate) struct Cache<K, V>(sync::Cache<(SessionKey, K), (V, usize), ByBytes>);

/// A document grows as its indexes are built, and a cache needs a weight that stays the same.
#[derive(Clone)]
struct ByBytes;

impl<K, V> Weighter<K, (V, usize)> for ByBytes {
    fn weight(&self, _: &K, (_, bytes): &(V, usize)) -> u64 {
        (*bytes as u64).max(1)
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    pub(crate) fn new(bytes: u64) -> Self {
        // An item must fit in its shard, so there is only one.
        let mut options = OptionsBuilder::new();
        options.shards(1).estimated_items_capacity(256).weight_capacity(bytes);
        let options = options.build().expect("both capacities are set");
        Self(sync::Cache::with_options(options, ByBytes, Default::default(), Default::default()))
    }

    pub(crate) fn get(&self, session: &SessionKey, key: K) -> Option<V> {
        self.0.get(&(session.clone(), key)).map(|(value, _)| value)
    }

    /// Callers that miss at the same time share one `load`.
    pub(crate) async fn get_or_load(
        &self,
        session: &SessionKey,
        key: K,
        load: impl Future<Output = Result<(V, usize)>>,
    ) -> Result<V> {
        Ok(self.0.get_or_insert_async(&(session.clone(), key), Box::pin(load)).await?.0)
    }

    pub(crate) fn insert(&self, session: &SessionKey, key: K, value: V, bytes: usize) {
        self.0.insert((session.clone(), key), (value, bytes));
    }

    pub(crate) fn remove(&self, session: &SessionKey, key: K) {
        self.0.remove(&(session.clone(), key));
    }

    pub(crate) fn forget(&self, session: &SessionKey) {
        self.0.retain(|(owner, _), _| owner != session);
    }
}
