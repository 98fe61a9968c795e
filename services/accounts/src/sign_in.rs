//! Which tenants a person is signed in to.
//!
//! A sign-in is one credential in each tenant that has the person as a member, under the member's id.
//! So removing the member ends it, and with it the studios that it opened.

use agentic_html_model::{
    AuditEntry, Author, Credential, Grant, Hash, KeyRole, SignedDuration, Subscriber, TenantId, new_secret,
};
use agentic_html_store::{AccountWrite, OutboxWrite, Store, StoreError};

use crate::{Result, members::member_id};

pub const SIGN_IN_LIFE: SignedDuration = SignedDuration::from_hours(12);
const LONGEST_NAME: usize = 60;

pub struct Membership {
    pub tenant: TenantId,
    pub role: KeyRole,
    pub sign_in: Credential,
}

pub(crate) fn secret_in(tenant: &TenantId, pass: &str) -> Hash {
    Hash::of_parts(&[tenant.as_str().as_bytes(), pass.as_bytes()])
}

/// An admin can add any address. It is mailed only once the provider has vouched for its owner.
pub(crate) fn enrolling(member: &Credential, sign_in: &Credential) -> AccountWrite {
    AccountWrite::Outbox(
        OutboxWrite::Enrol(Subscriber::member(&member.id, &member.name, &sign_in.name)).into(),
    )
}

/// The pass for the browser to keep. `None` if no tenant has this member.
pub async fn sign_in(store: &dyn Store, email: &str, name: Option<String>) -> Result<Option<String>> {
    let (id, now) = (member_id(email), store.now());
    let name = name.filter(|name| !name.trim().is_empty());
    let name: String = name.as_deref().unwrap_or(email).trim().chars().take(LONGEST_NAME).collect();
    let pass = format!("{id}.{}", new_secret());
    let mut members = store.credentials_with_id(&id).await?;
    members.retain(|(_, member)| matches!(member.grant, Grant::Member { .. }));
    let mut outcome = Ok(None);
    for (tenant, member) in &members {
        let sign_in = Credential {
            expires_at: Some(now + SIGN_IN_LIFE),
            source: Some(id.clone()),
            ..Credential::new(id.clone(), name.clone(), secret_in(tenant, &pass), Grant::SignIn, now)
        };
        let actor = Author { id: id.clone(), name: name.clone() };
        let entry = AuditEntry { at: now, actor, command: "sign_in".into(), subject: None };
        let still_a_member = AccountWrite::Require(member.secret);
        let enrol = enrolling(member, &sign_in);
        let writes =
            vec![still_a_member, AccountWrite::Credential(sign_in), enrol, AccountWrite::Audit(entry)];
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

pub async fn memberships(store: &dyn Store, pass: &str) -> Result<Vec<Membership>> {
    let Some((id, _)) = pass.split_once('.') else { return Ok(Vec::new()) };
    let known = store.credentials_with_id(id).await?;
    let membership = |(tenant, member): &(TenantId, Credential)| {
        let Grant::Member { role } = member.grant else { return None };
        let secret = secret_in(tenant, pass);
        let (_, sign_in) = known.iter().find(|(_, credential)| credential.secret == secret)?;
        Some(Membership { tenant: tenant.clone(), role, sign_in: sign_in.clone() })
    };
    Ok(known.iter().filter_map(membership).collect())
}

pub async fn sign_out(store: &dyn Store, pass: &str) -> Result<()> {
    for Membership { tenant, sign_in, .. } in memberships(store, pass).await? {
        store.administer(&tenant, vec![AccountWrite::RevokeSecret(sign_in.secret)]).await?;
    }
    Ok(())
}
