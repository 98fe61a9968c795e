//! Which tenants a person is signed in to.
//!
//! A sign-in is one credential in each tenant that has the person as a member, under the member's id.
//! So removing the member ends it, and with it the studios that it opened.
//!
//! Any tenant can add any address. So one that the person has never used may not mail them, and is not told their
//! name: the browser's pass carries that, and the credentials have only the address.

use agentic_html_model::{
    AuditEntry, Author, Credential, Grant, Hash, KeyRole, SignedDuration, Subscriber, TenantId, new_secret,
};
use agentic_html_store::{AccountWrite, OutboxWrite, Store, StoreError};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

use crate::{Result, members::member_id};

pub const SIGN_IN_LIFE: SignedDuration = SignedDuration::from_hours(12);
const LONGEST_NAME: usize = 60;

pub struct Membership {
    pub tenant: TenantId,
    pub role: KeyRole,
    /// Under the name that the provider gave.
    pub sign_in: Credential,
}

pub(crate) fn secret_in(tenant: &TenantId, pass: &str) -> Hash {
    Hash::of_parts(&[tenant.as_str().as_bytes(), pass.as_bytes()])
}

/// A pass cannot be given another name, since all of it goes into its secrets.
fn new_pass(id: &str, name: &str) -> String {
    format!("{id}.{}.{}", new_secret(), BASE64_URL_SAFE_NO_PAD.encode(name))
}

fn name_in(pass: &str) -> Option<String> {
    String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(pass.split('.').nth(2)?).ok()?).ok()
}

pub(crate) async fn has_used(store: &dyn Store, tenant: &TenantId, member: &str) -> Result<bool> {
    Ok(store.subscriber(tenant, member, None).await?.is_some())
}

/// Lets a tenant mail its member, and tells its audit log that they have signed in.
pub(crate) fn introducing(store: &dyn Store, member: &Credential, name: &str) -> [AccountWrite; 2] {
    let enrol = OutboxWrite::Enrol(Subscriber::member(&member.id, &member.name, name));
    let actor = Author { id: member.id.clone(), name: name.into() };
    let entry = AuditEntry { at: store.now(), actor, command: "sign_in".into(), subject: None };
    [AccountWrite::Outbox(enrol.into()), AccountWrite::Audit(entry)]
}

/// The writes that sign a member in to one tenant.
pub(crate) async fn signing_in(
    store: &dyn Store,
    tenant: &TenantId,
    member: &Credential,
    sign_in: &Credential,
) -> Result<Vec<AccountWrite>> {
    let stored = Credential { name: member.name.clone(), ..sign_in.clone() };
    let mut writes = vec![AccountWrite::Require(member.secret), AccountWrite::Credential(stored)];
    if has_used(store, tenant, &member.id).await? {
        writes.extend(introducing(store, member, &sign_in.name));
    }
    Ok(writes)
}

/// The pass for the browser to keep. `None` if no tenant has this member.
pub async fn sign_in(store: &dyn Store, email: &str, name: Option<String>) -> Result<Option<String>> {
    let (id, now) = (member_id(email), store.now());
    let name = name.filter(|name| !name.trim().is_empty());
    let name: String = name.as_deref().unwrap_or(email).trim().chars().take(LONGEST_NAME).collect();
    let pass = new_pass(&id, &name);
    let mut members = store.credentials_with_id(&id).await?;
    members.retain(|(_, member)| matches!(member.grant, Grant::Member { .. }));
    let mut outcome = Ok(None);
    for (tenant, member) in &members {
        let sign_in = Credential {
            expires_at: Some(now + SIGN_IN_LIFE),
            source: Some(id.clone()),
            ..Credential::new(id.clone(), name.clone(), secret_in(tenant, &pass), Grant::SignIn, now)
        };
        let writes = signing_in(store, tenant, member, &sign_in).await?;
        // Any tenant can add any address, so none may keep the person out of the others.
        match store.administer(tenant, writes).await {
            Ok(()) => outcome = Ok(Some(pass.clone())),
            Err(StoreError::Revoked | StoreError::NoTenant) => {}
            Err(full @ StoreError::Quota(_)) => {
                outcome = outcome.and_then(|pass| pass.map(Some).ok_or(full));
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(outcome?)
}

/// The oldest first.
pub async fn memberships(store: &dyn Store, pass: &str) -> Result<Vec<Membership>> {
    let Some((id, _)) = pass.split_once('.') else { return Ok(Vec::new()) };
    let mut known = store.credentials_with_id(id).await?;
    known.sort_by_key(|(_, credential)| credential.created_at);
    let membership = |(tenant, member): &(TenantId, Credential)| {
        let Grant::Member { role } = member.grant else { return None };
        let secret = secret_in(tenant, pass);
        let (_, sign_in) = known.iter().find(|(_, credential)| credential.secret == secret)?;
        let name = name_in(pass).unwrap_or_else(|| sign_in.name.clone());
        Some(Membership { tenant: tenant.clone(), role, sign_in: Credential { name, ..sign_in.clone() } })
    };
    Ok(known.iter().filter_map(membership).collect())
}

pub async fn sign_out(store: &dyn Store, pass: &str) -> Result<()> {
    for Membership { tenant, sign_in, .. } in memberships(store, pass).await? {
        store.administer(&tenant, vec![AccountWrite::RevokeSecret(sign_in.secret)]).await?;
    }
    Ok(())
}
