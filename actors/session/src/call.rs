use std::time::Duration;

use agentic_html_model::{
    AuditEntry, Author, Hash, Id, Receipt, RunNo, SessionId, SessionKey, SignedDuration, TenantId, Timestamp,
    UrlKind,
};
use agentic_html_store::{Store, Write};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::time::Instant;

use crate::{Error, Result};

const RECEIPT_LIFE: SignedDuration = SignedDuration::from_hours(24);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// Who is calling.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Principal {
    pub author: Author,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// Speaks for the agent, and may cancel only its own runs.
    Agent,
    Reviewer,
    /// The local user, who may be either.
    Owner,
}

/// What a call carries besides its command's own arguments.
#[derive(Clone, Debug)]
pub struct Call {
    pub tenant: TenantId,
    pub principal: Principal,
    /// The caller came in by a link that is not the owner's, and sees nothing of the project but the session.
    pub is_guest: bool,
    /// A call still in the mailbox by then is refused.
    pub deadline: Instant,
    /// Identifies the principal, the command and its arguments.
    pub fingerprint: Hash,
    /// Identifies the principal, the command and the caller's key.
    pub idempotency_key: Option<Hash>,
    /// The run that the caller takes itself to be in.
    pub run: Option<Id<RunNo>>,
    pub run_token: Option<Hash>,
    /// The link to store with a session that the call makes, so that neither is kept without the other.
    pub url: Option<UrlKind>,
    /// The command's name, if its change is to be in the audit log.
    pub audited_as: Option<&'static str>,
}

impl Call {
    /// A call that repeats no other.
    pub fn new(tenant: TenantId, principal: Principal) -> Self {
        Self {
            tenant,
            principal,
            is_guest: false,
            deadline: Instant::now() + DEFAULT_TIMEOUT,
            fingerprint: Hash::random(),
            idempotency_key: None,
            run: None,
            run_token: None,
            url: None,
            audited_as: None,
        }
    }

    /// A call that the server makes of its own accord.
    pub(crate) fn internal(tenant: &TenantId) -> Self {
        let author = Author { id: "server".into(), name: "agentic-html".into() };
        Self::new(tenant.clone(), Principal { author, standing: Standing::Agent })
    }

    pub fn key(&self, session: SessionId) -> SessionKey {
        SessionKey { tenant: self.tenant.clone(), session }
    }

    /// The reply that was committed under the call's idempotency key.
    pub async fn earlier_reply<T: DeserializeOwned>(&self, store: &dyn Store) -> Result<Option<T>> {
        let Some(key) = self.idempotency_key else { return Ok(None) };
        match store.receipt(&self.tenant, key).await? {
            None => Ok(None),
            Some(receipt) if receipt.request == self.fingerprint => {
                Ok(Some(serde_json::from_str(&receipt.reply)?))
            }
            Some(_) => Err(Error::invalid("idempotency_key", "was used with other arguments. Use a new key")),
        }
    }

    /// What lets a retry of this call get `reply` again.
    pub fn receipt(&self, reply: &impl Serialize, now: Timestamp) -> Result<Option<(Hash, Receipt)>> {
        let Some(key) = self.idempotency_key else { return Ok(None) };
        let reply = serde_json::to_string(reply)?;
        Ok(Some((key, Receipt { request: self.fingerprint, reply, expires_at: now + RECEIPT_LIFE })))
    }

    pub fn audit_entry(&self, subject: &impl ToString, now: Timestamp) -> Option<AuditEntry> {
        let command = self.audited_as?.into();
        Some(AuditEntry {
            at: now,
            actor: self.principal.author.clone(),
            command,
            subject: Some(subject.to_string()),
        })
    }

    /// The writes that commit with the call's change.
    pub(crate) fn records(
        &self,
        session: SessionId,
        reply: &impl Serialize,
        now: Timestamp,
    ) -> Result<Vec<Write>> {
        let receipt = self.receipt(reply, now)?.map(|(key, receipt)| Write::Receipt(key, receipt));
        Ok(receipt.into_iter().chain(self.audit_entry(&session, now).map(Write::Audit)).collect())
    }
}
