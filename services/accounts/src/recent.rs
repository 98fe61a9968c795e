//! Answers of the store that a node goes on believing for a moment.

use std::{hash::Hash, time::Duration};

use quick_cache::sync::Cache;
use tokio::time::Instant;

use crate::Result;

/// So also how soon a revocation or a new quota reaches every node.
pub(crate) const TTL: Duration = Duration::from_secs(1);
pub(crate) const CAPACITY: usize = 10_000;

pub(crate) struct Recent<K, V>(Cache<K, (Instant, V)>);

impl<K: Clone + Eq + Hash, V: Clone> Recent<K, V> {
    pub(crate) fn new() -> Self {
        Self(Cache::new(CAPACITY))
    }

    pub(crate) async fn get(&self, key: &K, read: impl Future<Output = Result<V>>) -> Result<V> {
        if let Some((_, value)) = self.0.get(key).filter(|(read_at, _)| read_at.elapsed() < TTL) {
            return Ok(value);
        }
        let (read_at, value) = (Instant::now(), read.await?);
        self.0.insert(key.clone(), (read_at, value.clone()));
        Ok(value)
    }
}
