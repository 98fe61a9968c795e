//! Which tenants a person is signed in to.
//!
//! A sign-in is one credential in each tenant that has the person as a member, under the member's id.
//! So removing the member ends it, and with it the studios that it opened.

use agentic_html_store::{
    AccountWrite, AuditEntry, Author, Credential, Grant, Hash, KeyRole, SignedDuration, TenantId, new_secret,
};

use crate::{ApiError, gateway::Gateway};

pub(crate) const SIGN_IN_LIFE: SignedDuration = SignedDuration::from_hours(12);
const LONGEST_NAME: usize = 60;

pub(crate) struct Membership {
    pub(crate) tenant: TenantId,
    pub(crate) role: KeyRole,
    pub(crate) sign_in: Credential,
}

/// The same in every tenant. Only ASCII is folded, so that no look-alike letter passes for another.
pub(crate) fn member_id(email: &str) -> String {
    format!("member-{:.32}", Hash::of(email.to_ascii_lowercase().as_bytes()).to_string())
}

fn secret_in(tenant: &TenantId, pass: &str) -> Hash {
    Hash::of_parts(&[tenant.as_str().as_bytes(), pass.as_bytes()])
}

impl Gateway {
    /// The pass for the browser to keep. `None` if no tenant has this member.
    pub(crate) async fn sign_in(
        &self,
        email: &str,
        name: Option<String>,
    ) -> Result<Option<String>, ApiError> {
        let (id, now) = (member_id(email), self.store.now());
        let name = name.filter(|name| !name.trim().is_empty());
        let name: String = name.as_deref().unwrap_or(email).trim().chars().take(LONGEST_NAME).collect();
        let pass = format!("{id}.{}", new_secret());
        let mut members = self.store.credentials_with_id(&id).await?;
        members.retain(|(_, member)| matches!(member.grant, Grant::Member { .. }));
        for (tenant, member) in &members {
            let sign_in = Credential {
                expires_at: Some(now + SIGN_IN_LIFE),
                source: Some(id.clone()),
                ..Credential::new(id.clone(), name.clone(), secret_in(tenant, &pass), Grant::SignIn, now)
            };
            let actor = Author { id: id.clone(), name: name.clone() };
            let entry = AuditEntry { at: now, actor, command: "sign_in".into(), subject: None };
            let still_a_member = AccountWrite::Require(member.secret);
            let writes = vec![still_a_member, AccountWrite::Credential(sign_in), AccountWrite::Audit(entry)];
            self.store.administer(tenant, writes).await?;
        }
        Ok((!members.is_empty()).then_some(pass))
    }

    pub(crate) async fn memberships(&self, pass: &str) -> Result<Vec<Membership>, ApiError> {
        let Some((id, _)) = pass.split_once('.') else { return Ok(Vec::new()) };
        let known = self.store.credentials_with_id(id).await?;
        let membership = |(tenant, member): &(TenantId, Credential)| {
            let Grant::Member { role } = member.grant else { return None };
            let secret = secret_in(tenant, pass);
            let (_, sign_in) = known.iter().find(|(_, credential)| credential.secret == secret)?;
            Some(Membership { tenant: tenant.clone(), role, sign_in: sign_in.clone() })
        };
        Ok(known.iter().filter_map(membership).collect())
    }

    pub(crate) async fn sign_out(&self, pass: &str) -> Result<(), ApiError> {
        for Membership { tenant, sign_in, .. } in self.memberships(pass).await? {
            self.store.administer(&tenant, vec![AccountWrite::RevokeSecret(sign_in.secret)]).await?;
        }
        Ok(())
    }
}
