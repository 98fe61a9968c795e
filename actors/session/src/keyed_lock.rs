//! A mutex for each key, which exists only while someone wants it.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

const MOST_WAITING: usize = 512;

pub(crate) type Guard = OwnedMutexGuard<()>;

pub(crate) struct KeyedLock<K>(Mutex<HashMap<K, Weak<AsyncMutex<()>>>>);

impl<K> Default for KeyedLock<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq> KeyedLock<K> {
    /// `None` at once if too many are waiting for it.
    pub(crate) async fn lock(&self, key: K) -> Option<Guard> {
        let mutex = Some(self.mutex(key)).filter(|mutex| Arc::strong_count(mutex) <= MOST_WAITING)?;
        Some(mutex.lock_owned().await)
    }

    fn mutex(&self, key: K) -> Arc<AsyncMutex<()>> {
        let mut mutexes = self.0.lock();
        // Clearing out only when the table would grow keeps the cost of a call constant.
        if mutexes.len() == mutexes.capacity() {
            mutexes.retain(|_, mutex| mutex.strong_count() > 0);
        }
        let entry = mutexes.entry(key).or_default();
        entry.upgrade().unwrap_or_else(|| {
            let mutex = Arc::default();
            *entry = Arc::downgrade(&mutex);
            mutex
        })
    }
}
