//! From a secret to its tenant, grant and quotas.

use std::{sync::Arc, time::Duration};

use agentic_html_proto::v1::ErrorCode;
use agentic_html_store::{Credential, Hash, Quotas, Store, TenantId, new_secret};
use quick_cache::sync::Cache;
use tokio::time::{Instant, sleep};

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
    /// The limit that a tenant last ran into, and until when it holds.
    pub(super) rate_limited: Cache<TenantId, (u64, Instant)>,
}

impl Admissions {
    pub(crate) fn new(store: Arc<dyn Store>) -> Self {
        Self {
            store,
            keys: Recent(Cache::new(REMEMBERED)),
            quotas: Recent(Cache::new(REMEMBERED)),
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
    pub(crate) async fn revocation(&self, caller: &Caller) -> ApiError {
        let Some(secret) = caller.key else { return std::future::pending().await };
        loop {
            sleep(MEMORY).await;
            // A store that is away says nothing about the key.
            if let Err(error) = self.credential(secret).await
                && error.code() == ErrorCode::Unauthenticated
            {
                return error;
            }
        }
    }
}
