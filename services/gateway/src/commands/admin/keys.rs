use agentic_html_accounts::{
    Issued,
    keys::{self, NewKey},
};
use agentic_html_model::{Credential, Grant};
use agentic_html_proto::v1::*;

use super::{Cx, Result, account, roles, seconds};
use crate::{present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(create_api_key).with(list_api_keys).with(rotate_api_key).with(revoke_api_key)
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

async fn create_api_key(cx: Cx, request: CreateApiKeyRequest) -> Result<CreateApiKeyResponse> {
    let (account, role) = (account(&cx, request.tenant_id.as_deref())?, roles::stored(request.role())?);
    let CreateApiKeyRequest { name, may_sync_source, expires_in_s, .. } = request;
    let new = NewKey { name, role, may_sync_source, life: expires_in_s.map(seconds) };
    let Issued { credential, secret } = keys::create(&account, new).await?;
    Ok(CreateApiKeyResponse { key: api_key(credential), api_key: secret })
}

async fn list_api_keys(cx: Cx, request: ListApiKeysRequest) -> Result<ListApiKeysResponse> {
    let keys = keys::list(&account(&cx, request.tenant_id.as_deref())?).await?;
    Ok(ListApiKeysResponse { keys: keys.into_iter().filter_map(api_key).collect() })
}

async fn rotate_api_key(cx: Cx, request: RotateApiKeyRequest) -> Result<RotateApiKeyResponse> {
    let (account, grace) = (account(&cx, request.tenant_id.as_deref())?, seconds(request.grace_s()));
    let Issued { credential, secret } = keys::rotate(&account, &request.key_id, grace).await?;
    Ok(RotateApiKeyResponse { key: api_key(credential), api_key: secret })
}

async fn revoke_api_key(cx: Cx, request: RevokeApiKeyRequest) -> Result<RevokeApiKeyResponse> {
    keys::revoke(&account(&cx, request.tenant_id.as_deref())?, &request.key_id).await?;
    Ok(RevokeApiKeyResponse { success: true })
}
