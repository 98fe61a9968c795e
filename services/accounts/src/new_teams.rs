//! Teams that are new to a member: how a sign-in is carried over to them, and what their first use does.

use agentic_html_model::{Credential, Grant, Hash, Receipt, SignedDuration, TenantId};
use agentic_html_store::{AccountWrite, Store, StoreError};

use crate::{
    Result,
    sign_in::{self, Membership, secret_in},
};

/// Longer than the calls that a page makes at once can lie apart.
const FIRST_USE: SignedDuration = SignedDuration::from_mins(1);

/// [`sign_in::memberships`], with the new teams. The sign-in lasts no longer there than it did.
///
/// A team that had the member already, and has ended their sign-in, is not new.
pub async fn memberships(store: &dyn Store, pass: &str) -> Result<Vec<Membership>> {
    let mut memberships = sign_in::memberships(store, pass).await?;
    let Some(first) = memberships.first().map(|membership| membership.sign_in.clone()) else {
        return Ok(memberships);
    };
    for (tenant, member) in store.credentials_with_id(&first.id).await? {
        let Grant::Member { role } = member.grant else { continue };
        if member.created_at <= first.created_at || memberships.iter().any(|known| known.tenant == tenant) {
            continue;
        }
        let sign_in = Credential { secret: secret_in(&tenant, pass), ..first.clone() };
        let writes = sign_in::signing_in(store, &tenant, &member, &sign_in).await?;
        match store.administer(&tenant, writes).await {
            Ok(()) => {}
            // Any tenant can add any address, so none may keep the person out of the others.
            Err(StoreError::Revoked | StoreError::NoTenant | StoreError::Quota(_)) => continue,
            // Another of their tabs was quicker.
            Err(_) if store.credential(sign_in.secret).await?.is_some() => {}
            Err(error) => return Err(error.into()),
        }
        memberships.push(Membership { tenant, role, sign_in });
    }
    used_first(store, memberships).await
}

/// The team's page opens the first unasked, so a team must not get there just by adding the member.
async fn used_first(store: &dyn Store, memberships: Vec<Membership>) -> Result<Vec<Membership>> {
    if memberships.len() < 2 {
        return Ok(memberships);
    }
    let (mut used, mut unused) = (Vec::new(), Vec::new());
    for membership in memberships {
        match sign_in::has_used(store, &membership.tenant, &membership.sign_in.id).await? {
            true => used.push(membership),
            false => unused.push(membership),
        }
    }
    used.append(&mut unused);
    Ok(used)
}

/// The membership with which a person acts in a tenant, which counts as using it.
pub async fn membership(store: &dyn Store, pass: &str, tenant: &str) -> Result<Option<Membership>> {
    let found = sign_in::memberships(store, pass).await?.into_iter().find(|it| it.tenant.as_str() == tenant);
    if let Some(Membership { tenant, sign_in, .. }) = &found {
        note_use(store, tenant, sign_in).await?;
    }
    Ok(found)
}

/// The first use starts the member's mail, and puts their sign-in in the audit log.
pub(crate) async fn note_use(store: &dyn Store, tenant: &TenantId, sign_in: &Credential) -> Result<()> {
    if sign_in::has_used(store, tenant, &sign_in.id).await? {
        return Ok(());
    }
    let own = store.own_credentials_with_id(tenant, &sign_in.id).await?;
    let Some(member) = own.iter().find(|it| matches!(it.grant, Grant::Member { .. })) else { return Ok(()) };
    // The receipt lets only one of several calls at once write the entry.
    let once = Hash::of_parts(&[b"first use", member.secret.to_string().as_bytes()]);
    let receipt = Receipt { request: once, reply: String::new(), expires_at: store.now() + FIRST_USE };
    let mut writes = vec![AccountWrite::Require(member.secret), AccountWrite::Receipt(once, receipt)];
    writes.extend(sign_in::introducing(store, member, &sign_in.name));
    match store.administer(tenant, writes).await {
        Ok(()) | Err(StoreError::DuplicateReceipt | StoreError::Revoked | StoreError::NoTenant) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
