//! API keys.

use agentic_html_model::{Credential, Grant, Hash, KeyRole, SignedDuration, Timestamp, new_secret};
use agentic_html_store::{AccountWrite, Credentials, StoreError};

use crate::{Account, Error, Issued, Result, account::checked_name};

const MOST_KEYS: u32 = 1000;

pub struct NewKey {
    pub name: String,
    pub role: KeyRole,
    pub may_sync_source: bool,
    pub life: Option<SignedDuration>,
}

impl NewKey {
    /// The key, and its secret.
    pub(crate) fn issue(self, now: Timestamp) -> Result<(Credential, String)> {
        let Self { name, role, may_sync_source, life } = self;
        let (id, secret) = (format!("key-{:.16}", new_secret()), new_api_key());
        let grant = Grant::Key { role, may_sync_source: may_sync_source || role == KeyRole::Admin };
        let key = Credential::new(id, checked_name(&name)?, Hash::of(secret.as_bytes()), grant, now);
        Ok((Credential { expires_at: life.map(|life| now + life), ..key }, secret))
    }
}

/// The prefix lets a secret scanner know one.
fn new_api_key() -> String {
    format!("ahk_{}", new_secret())
}

pub async fn create(account: &Account<'_>, new: NewKey) -> Result<Issued> {
    if let Some(key) = account.earlier_reply().await? {
        return Ok(Issued::before(key));
    }
    let (key, secret) = new.issue(account.store.now())?;
    let writes = vec![AccountWrite::RoomForKey { most: MOST_KEYS }, AccountWrite::Credential(key.clone())];
    match account.commit(writes, &key.id, &key).await {
        Err(Error::Store(StoreError::Quota(limit @ "api_keys"))) => {
            Err(Error::TooMany { limit, most: MOST_KEYS as usize })
        }
        committed => committed.map(|()| Issued { credential: key, secret: Some(secret) }),
    }
}

pub async fn list(account: &Account<'_>) -> Result<Vec<Credential>> {
    account.all(Credentials::Keys).await
}

/// The id stays, so the key keeps its links, its runs and its idempotency keys.
pub async fn rotate(account: &Account<'_>, id: &str, grace: SignedDuration) -> Result<Issued> {
    if let Some(key) = account.earlier_reply().await? {
        return Ok(Issued::before(key));
    }
    loop {
        let (old, now, secret) = (find(account, id).await?, account.store.now(), new_api_key());
        let new = Credential { secret: Hash::of(secret.as_bytes()), created_at: now, ..old.clone() };
        let expires_at = old.expires_at.into_iter().chain([now + grace]).min();
        let writes = vec![
            AccountWrite::Supersede(Credential { expires_at, ..old }),
            AccountWrite::Credential(new.clone()),
        ];
        match account.commit(writes, id, &new).await {
            // Another call got there first, so this one starts from what that left.
            Err(Error::Store(StoreError::KeyChanged)) => {}
            outcome => return outcome.map(|()| Issued { credential: new, secret: Some(secret) }),
        }
    }
}

pub async fn revoke(account: &Account<'_>, id: &str) -> Result<()> {
    if account.is_a_repeat().await? {
        return Ok(());
    }
    let key = find(account, id).await?;
    let writes = [AccountWrite::Revoke(id.into())].into_iter().chain(account.keeping_an_admin(&key));
    account.commit(writes.collect(), id, &()).await
}

async fn find(account: &Account<'_>, id: &str) -> Result<Credential> {
    list(account).await?.into_iter().find(|key| key.id == id).ok_or_else(|| Error::NoSuchKey(id.into()))
}
