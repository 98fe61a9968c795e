//! From a secret to its tenant and grant, for as long as it works.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use agentic_html_model::{Credential, Hash, TenantId};
use agentic_html_store::Store;
use parking_lot::Mutex;
use tokio::{sync::watch, time::sleep};

use crate::{
    Error, Result,
    recent::{Recent, TTL},
};

pub struct Authenticator {
    store: Arc<dyn Store>,
    known: Recent<Hash, (TenantId, Credential)>,
    /// The secrets that have a wait or a stream open. A sender is dropped when its secret stops working.
    watched: Mutex<HashMap<Hash, watch::Sender<()>>>,
}

impl Authenticator {
    pub fn new(store: Arc<dyn Store>) -> Arc<Self> {
        Arc::new(Self { store, known: Recent::new(), watched: Mutex::default() })
    }

    pub async fn credential(&self, secret: Hash) -> Result<(TenantId, Credential)> {
        self.known.get(&secret, async { self.store.credential(secret).await?.ok_or(Error::UnknownKey) }).await
    }

    /// Returns only when the secret has stopped working, and so never for a caller without one.
    pub async fn revocation(self: &Arc<Self>, secret: Option<Hash>) -> Error {
        let Some(secret) = secret else { return std::future::pending().await };
        // Most calls are over by then, and need no watch.
        sleep(TTL).await;
        let start_watch = || {
            tokio::spawn(self.clone().watch(secret));
            watch::Sender::default()
        };
        let mut lapse = self.watched.lock().entry(secret).or_insert_with(start_watch).subscribe();
        let _ = lapse.changed().await;
        Error::UnknownKey
    }

    /// Checks a secret on behalf of all its calls, so that an idle stream is never woken.
    async fn watch(self: Arc<Self>, secret: Hash) {
        loop {
            // A store that is away says nothing about the secret.
            let has_lapsed = matches!(self.credential(secret).await, Err(Error::UnknownKey));
            if let Entry::Occupied(calls) = self.watched.lock().entry(secret)
                && (has_lapsed || calls.get().is_closed())
            {
                calls.remove();
                return;
            }
            sleep(TTL).await;
        }
    }
}
