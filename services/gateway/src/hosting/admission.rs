//! From a secret to its tenant, grant and quotas.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
    time::Duration,
};

use agentic_html_proto::v1::ErrorCode;
use agentic_html_store::{Credential, Hash, Quotas, Store, TenantId, new_secret};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use crate::{ApiError, caller::Caller};

/// How long a node goes on believing in a key, and so how soon a revocation reaches it.
const MEMORY: Duration = Duration::from_secs(1);
const REMEMBERED: usize = 10_000;

/// The prefix lets a secret scanner know one.
pub(crate) fn new_api_key() -> String {
    format!("ahk_{}", new_secret())
}

pub(crate) fn unknown_key() -> ApiError {
    let message = "The API key is unknown, expired or revoked. Ask your tenant's admin for another.";
    ApiError::new(ErrorCode::Unauthenticated, message)
}

struct Recent<K, V>(Cache<K, (Instant, V)>);

impl<K: Clone + Eq + std::hash::Hash, V: Clone> Recent<K, V> {
    async fn get(&self, key: &K, read: impl Future<Output = Result<V, ApiError>>) -> Result<V, ApiError> {
        if let Some((_, value)) = self.0.get(key).filter(|(read_at, _)| read_at.elapsed() < MEMORY) {
            return Ok(value);
        }
        let (read_at, value) = (Instant::now(), read.await?);
        self.0.insert(key.clone(), (read_at, value.clone()));
        Ok(value)
    }
}

pub(crate) struct Admissions {
    store: Arc<dyn Store>,
    keys: Recent<Hash, (TenantId, Credential)>,
    quotas: Recent<TenantId, Quotas>,
    /// The keys that have a wait or a stream open. A sender is dropped when its key stops working.
    watched: Mutex<HashMap<Hash, watch::Sender<()>>>,
    /// The limit that a tenant last ran into, and until when it holds.
    pub(super) rate_limited: Cache<TenantId, (u64, Instant)>,
}

impl Admissions {
    pub(crate) fn new(store: Arc<dyn Store>) -> Self {
        Self {
            store,
            keys: Recent(Cache::new(REMEMBERED)),
            quotas: Recent(Cache::new(REMEMBERED)),
            watched: Mutex::default(),
            rate_limited: Cache::new(REMEMBERED),
        }
    }

    pub(crate) async fn credential(&self, secret: Hash) -> Result<(TenantId, Credential), ApiError> {
        self.keys.get(&secret, async { self.store.credential(secret).await?.ok_or_else(unknown_key) }).await
    }

    pub(super) async fn quotas(&self, tenant: &TenantId) -> Result<Quotas, ApiError> {
        let read = async {
            Ok(self.store.tenant(tenant).await?.map(|(tenant, _)| tenant.quotas).unwrap_or_default())
        };
        self.quotas.get(tenant, read).await
    }

    /// Returns only when the caller's key has stopped working.
    pub(crate) async fn revocation(self: &Arc<Self>, caller: &Caller) -> ApiError {
        let Some(secret) = caller.key else { return std::future::pending().await };
        // Most calls are over by then, and need no watch.
        sleep(MEMORY).await;
        let start_watch = || {
            tokio::spawn(self.clone().watch(secret));
            watch::Sender::default()
        };
        let mut lapse = self.watched.lock().entry(secret).or_insert_with(start_watch).subscribe();
        let _ = lapse.changed().await;
        unknown_key()
    }

    /// Checks a key on behalf of all its calls, so that an idle stream is never woken.
    async fn watch(self: Arc<Self>, secret: Hash) {
        loop {
            // A store that is away says nothing about the key.
            let refusal = self.credential(secret).await.err();
            let has_lapsed = refusal.is_some_and(|error| error.code() == ErrorCode::Unauthenticated);
            if let Entry::Occupied(calls) = self.watched.lock().entry(secret)
                && (has_lapsed || calls.get().is_closed())
            {
                calls.remove();
                return;
            }
            sleep(MEMORY).await;
        }
    }
}
