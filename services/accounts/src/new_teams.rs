//! Carries a sign-in over to the teams that have added its member since.

use agentic_html_model::{AuditEntry, Author, Credential, Grant};
use agentic_html_store::{AccountWrite, Store, StoreError};

use crate::{
    Result,
    sign_in::{self, Membership, secret_in},
};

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
        let actor = Author { id: first.id.clone(), name: first.name.clone() };
        let writes = vec![
            AccountWrite::Require(member.secret),
            AccountWrite::Credential(sign_in.clone()),
            sign_in::enrolling(&member, &sign_in),
            AccountWrite::Audit(AuditEntry {
                at: store.now(),
                actor,
                command: "sign_in".into(),
                subject: None,
            }),
        ];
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
    Ok(memberships)
}
