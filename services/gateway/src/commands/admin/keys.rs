use agentic_html_proto::v1::*;
use agentic_html_store::{
    self as store, AccountWrite, Credential, Credentials, Grant, Hash, Timestamp, new_secret,
};

use super::{Account, Cx, Result, checked_name, present, roles, seconds};
use crate::{ApiError, catalog::quoted, hosting::new_api_key, registry::Handlers};

const MOST_KEYS: usize = 1000;

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(create_api_key).with(list_api_keys).with(rotate_api_key).with(revoke_api_key)
}

/// A new key, and its secret.
pub(super) fn issue(
    name: String,
    grant: Grant,
    now: Timestamp,
    expires_at: Option<Timestamp>,
) -> (Credential, String) {
    let (id, secret) = (format!("key-{:.16}", new_secret()), new_api_key());
    let key = Credential::new(id, name, Hash::of(secret.as_bytes()), grant, now);
    (Credential { expires_at, ..key }, secret)
}

fn api_key(key: Credential) -> Option<ApiKey> {
    let Grant::Key { role, may_sync_source } = key.grant else { return None };
    Some(ApiKey {
        key_id: key.id,
        name: key.name,
        role: roles::shown(role).into(),
        may_sync_source,
        created_at: present::time(key.created_at),
        expires_at: key.expires_at.and_then(present::time),
    })
}

impl Account<'_> {
    async fn keys(&self) -> Result<Vec<Credential>> {
        self.credentials(Credentials::Keys).await
    }

    async fn key(&self, id: &str) -> Result<Credential> {
        let message = || format!("There is no key {}. list_api_keys lists them.", quoted(id));
        let found = self.keys().await?.into_iter().find(|key| key.id == id);
        found.ok_or_else(|| ApiError::new(ErrorCode::ApiKeyNotFound, message()))
    }
}

async fn create_api_key(cx: Cx, request: CreateApiKeyRequest) -> Result<CreateApiKeyResponse> {
    let account = Account::named(&cx, request.tenant_id.as_deref())?;
    if let Some(key) = account.earlier_reply().await? {
        return Ok(CreateApiKeyResponse { key: api_key(key), api_key: None });
    }
    if account.keys().await?.len() >= MOST_KEYS {
        return Err(ApiError::limit(
            "api_keys",
            format!("A tenant may have {MOST_KEYS} keys. Revoke one first."),
        ));
    }
    let role = roles::stored(request.role())?;
    let grant =
        Grant::Key { role, may_sync_source: request.may_sync_source || role == store::KeyRole::Admin };
    let now = account.store().now();
    let expires_at = request.expires_in_s.map(|life| now + seconds(life));
    let (key, secret) = issue(checked_name(&request.name)?, grant, now, expires_at);
    account.commit(vec![AccountWrite::Credential(key.clone())], &key.id, &key).await?;
    Ok(CreateApiKeyResponse { key: api_key(key), api_key: Some(secret) })
}

async fn list_api_keys(cx: Cx, request: ListApiKeysRequest) -> Result<ListApiKeysResponse> {
    let keys = Account::named(&cx, request.tenant_id.as_deref())?.keys().await?;

    Ok(ListApiKeysResponse { keys: keys.into_iter().filter_map(api_key).collect() })
}

/// The id stays, so the key keeps its links, its runs and its idempotency keys.
async fn rotate_api_key(cx: Cx, request: RotateApiKeyRequest) -> Result<RotateApiKeyResponse> {
    let account = Account::named(&cx, request.tenant_id.as_deref())?;
    if let Some(key) = account.earlier_reply().await? {
        return Ok(RotateApiKeyResponse { key: api_key(key), api_key: None });
    }
    let old = account.key(&request.key_id).await?;
    let (now, secret) = (account.store().now(), new_api_key());
    let new = Credential { secret: Hash::of(secret.as_bytes()), created_at: now, ..old.clone() };
    let end_of_grace = now + seconds(request.grace_s());
    let expires_at = Some(old.expires_at.map_or(end_of_grace, |end| end.min(end_of_grace)));
    let writes = vec![
        AccountWrite::Supersede(Credential { expires_at, ..old }),
        AccountWrite::Credential(new.clone()),
    ];
    account.commit(writes, &new.id, &new).await?;
    Ok(RotateApiKeyResponse { key: api_key(new), api_key: Some(secret) })
}

async fn revoke_api_key(cx: Cx, request: RevokeApiKeyRequest) -> Result<RevokeApiKeyResponse> {
    let account = Account::named(&cx, request.tenant_id.as_deref())?;
    if account.earlier_reply::<()>().await?.is_none() {
        let key = account.key(&request.key_id).await?;
        let writes = [AccountWrite::Revoke(key.id.clone())].into_iter().chain(account.keeping_an_admin(&key));
        account.commit(writes.collect(), &key.id, &()).await?;
    }
    Ok(RevokeApiKeyResponse { success: true })
}
