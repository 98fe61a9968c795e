//! From a secret to its tenant and grant, for as long as it works.

use std::{collections::HashMap, sync::Arc, time::Duration};

use agentic_html_model::{Credential, Hash, TenantId};
use agentic_html_store::Store;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, watch},
    time::{sleep, timeout},
};

use crate::{
    Error, Result,
    recent::{Recent, TTL},
};

/// Most calls are over by then, and need no watch.
const WATCHED_AFTER: Duration = Duration::from_millis(500);
/// Timers stand still while a laptop sleeps, and an expiry does not.
const LONGEST_TIMER: Duration = Duration::from_secs(10);
/// Before each check. Many changes so share one, and a stream can first tell that its review was closed.
const PAUSE: Duration = Duration::from_millis(250);

pub struct Authenticator {
    store: Arc<dyn Store>,
    /// Other processes write to the store, and nobody tells us when they revoke something.
    is_store_shared: bool,
    known: Recent<Hash, (TenantId, Credential)>,
    /// The secrets that have a wait or a stream open. A sender is dropped when its secret stops working.
    /// `None` while no task watches them.
    watched: Mutex<Option<HashMap<Hash, watch::Sender<()>>>>,
    changed: Notify,
}

impl Authenticator {
    pub fn new(store: Arc<dyn Store>, is_store_shared: bool) -> Arc<Self> {
        let (watched, changed) = Default::default();
        Arc::new(Self { store, is_store_shared, known: Recent::new(), watched, changed })
    }

    pub async fn credential(&self, secret: Hash) -> Result<(TenantId, Credential)> {
        self.known.get(&secret, async { self.store.credential(secret).await?.ok_or(Error::UnknownKey) }).await
    }

    /// Returns only when the secret has stopped working, and so never for a caller without one.
    pub async fn revocation(self: &Arc<Self>, secret: Option<Hash>) -> Error {
        let Some(secret) = secret else { return std::future::pending().await };
        sleep(WATCHED_AFTER).await;
        let start_watching = || {
            tokio::spawn(self.clone().watch());
            HashMap::new()
        };
        let mut lapse =
            self.watched.lock().get_or_insert_with(start_watching).entry(secret).or_default().subscribe();
        self.recheck();
        let _ = lapse.changed().await;
        Error::UnknownKey
    }

    /// To be called after a change that may have ended someone's access.
    pub fn recheck(&self) {
        self.changed.notify_one();
    }

    /// Checks all secrets with one query, so that an idle stream is never woken.
    async fn watch(self: Arc<Self>) {
        while let Some(secrets) = self.secrets_in_use() {
            let rest = self.check(secrets).await;
            let _ = timeout(rest.saturating_sub(PAUSE), self.changed.notified()).await;
            sleep(PAUSE).await;
        }
    }

    /// `None` ends the watch.
    fn secrets_in_use(&self) -> Option<Vec<Hash>> {
        let mut watched = self.watched.lock();
        watched.as_mut()?.retain(|_, calls| !calls.is_closed());
        watched.take_if(|secrets| secrets.is_empty());
        Some(watched.as_ref()?.keys().copied().collect())
    }

    /// Ends the calls of those that no longer work. Gives the time until one may lapse unannounced.
    async fn check(&self, mut secrets: Vec<Hash>) -> Duration {
        // A store that is away says nothing about them.
        let Ok(working) = self.store.still_working(&secrets).await else { return TTL };
        secrets.retain(|secret| !working.contains_key(secret));
        if let Some(watched) = self.watched.lock().as_mut() {
            secrets.iter().for_each(|lapsed| drop(watched.remove(lapsed)));
        }
        match working.into_values().flatten().min() {
            _ if self.is_store_shared => TTL,
            Some(expiry) => {
                LONGEST_TIMER.min(self.store.now().duration_until(expiry).try_into().unwrap_or_default())
            }
            None => Duration::MAX,
        }
    }
}

#[cfg(test)]
mod tests {
    use agentic_html_model::{Grant, KeyRole, SignedDuration};
    use agentic_html_store::{AccountWrite, SqlStore};

    use super::*;

    /// Only a hang runs it out.
    const FOR_EVER: Duration = Duration::from_mins(1);

    #[tokio::test]
    async fn a_watch_ends_at_an_expiry_after_a_change_or_unannounced_in_a_shared_store() {
        let folder = tempfile::tempdir().unwrap();
        let store: Arc<dyn Store> = Arc::new(SqlStore::open_sqlite(&folder.path().join("test.db")).unwrap());
        let administer = async |write| store.administer(&TenantId::local(), vec![write]).await.unwrap();
        let issue = async |id: &str, expires_at| {
            let (secret, grant) =
                (Hash::random(), Grant::Key { role: KeyRole::Agent, may_sync_source: false });
            let key = Credential::new(id.into(), id.into(), secret, grant, store.now());
            administer(AccountWrite::Credential(Credential { expires_at, ..key })).await;
            Some(secret)
        };
        let (alone, among_others) =
            (Authenticator::new(store.clone(), false), Authenticator::new(store.clone(), true));
        let lasting = issue("lasting", None).await;
        let (mut here, mut there) =
            (Box::pin(alone.revocation(lasting)), Box::pin(among_others.revocation(lasting)));

        let brief = issue("brief", Some(store.now() + SignedDuration::from_secs(2))).await;
        tokio::select! {
            _ = &mut here => panic!("it still works"),
            _ = &mut there => panic!("it still works"),
            lapsed = timeout(FOR_EVER, alone.revocation(brief)) => assert!(lapsed.is_ok()),
        }

        administer(AccountWrite::Revoke("lasting".into())).await;
        assert!(timeout(FOR_EVER, there).await.is_ok());
        alone.recheck();
        assert!(timeout(FOR_EVER, here).await.is_ok());
    }
}
