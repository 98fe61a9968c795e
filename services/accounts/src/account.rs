//! One call's view of one tenant's account.

use agentic_html_model::{Credential, Hash, Tenant, TenantId, Usage};
use agentic_html_session::Call;
use agentic_html_store::{AccountWrite, CredentialQuery, Credentials, Store, StoreError};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result};

const LONGEST_NAME: usize = 200;

#[derive(Clone)]
pub struct Account<'a> {
    pub store: &'a dyn Store,
    /// The caller's own, unless the caller is an operator.
    pub tenant: TenantId,
    pub call: &'a Call,
    /// The hash of the secret that the caller showed. The local user and the operator show none.
    pub credential: Option<Hash>,
    /// Whether a member who is an admin could let the team back in.
    pub members_can_sign_in: bool,
}

impl Account<'_> {
    pub async fn read(&self) -> Result<(Tenant, Usage)> {
        Ok(self.store.tenant(&self.tenant).await?.ok_or(StoreError::NoTenant)?)
    }

    /// Oldest first.
    pub async fn credentials(&self, query: CredentialQuery) -> Result<Vec<Credential>> {
        self.read().await?;
        Ok(self.store.credentials(&self.tenant, query).await?)
    }

    pub(crate) async fn all(&self, which: Credentials) -> Result<Vec<Credential>> {
        self.credentials(which.into()).await
    }

    /// The last write of a change that takes `credential` away, if that could lock the team out.
    /// An admin key that expires sooner would only put that off.
    pub(crate) fn keeping_an_admin(&self, credential: &Credential) -> Option<AccountWrite> {
        let is_a_teams_admin = credential.grant.is_admin() && self.tenant != TenantId::local();
        let (members_count, until) = (self.members_can_sign_in, credential.expires_at);
        is_a_teams_admin.then_some(AccountWrite::RequireAdmin { members_count, until })
    }

    /// The reply that this call had before, if its idempotency key shows that it was made.
    pub async fn earlier_reply<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let call = Call { tenant: self.tenant.clone(), ..self.call.clone() };
        Ok(call.earlier_reply(self.store).await?)
    }

    pub async fn is_a_repeat(&self) -> Result<bool> {
        Ok(self.earlier_reply::<()>().await?.is_some())
    }

    /// Commits `writes` with their audit entry, and with the receipt for `reply`.
    pub async fn commit(
        &self,
        mut writes: Vec<AccountWrite>,
        subject: &str,
        reply: &impl Serialize,
    ) -> Result<()> {
        let (call, now) = (self.call, self.store.now());
        writes.extend(call.receipt(reply, now)?.map(|(key, receipt)| AccountWrite::Receipt(key, receipt)));
        writes.extend(call.audit_entry(&subject, now).map(AccountWrite::Audit));
        self.write(writes).await
    }

    /// A node believes in a key for a moment after its end, in which it must not make others.
    pub(crate) async fn write(&self, mut writes: Vec<AccountWrite>) -> Result<()> {
        writes.splice(..0, self.credential.map(AccountWrite::Require));
        Ok(self.store.administer(&self.tenant, writes).await?)
    }
}

pub(crate) fn checked_name(name: &str) -> Result<String> {
    let name = name.trim();
    match name.chars().count() {
        1..=LONGEST_NAME => Ok(name.into()),
        _ => Err(Error::invalid("name", format!("must have 1 to {LONGEST_NAME} characters"))),
    }
}

/// A new credential, and its secret. That is not stored, so a repeated call does not get it.
pub struct Issued {
    pub credential: Credential,
    pub secret: Option<String>,
}

impl Issued {
    pub(crate) fn before(credential: Credential) -> Self {
        Self { credential, secret: None }
    }
}
