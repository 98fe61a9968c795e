use std::time::Duration;

use agentic_html_store::{
    Author, Hash, Id, Receipt, RunNo, SessionId, SessionKey, SignedDuration, TenantId, Timestamp, Write,
};
use serde::Serialize;
use tokio::time::Instant;

use crate::Result;

const RECEIPT_LIFE: SignedDuration = SignedDuration::from_hours(24);
const DEFAULT_PATIENCE: Duration = Duration::from_secs(120);

/// Who is calling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Principal {
    pub author: Author,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// A call still in the mailbox by then is refused.
    pub deadline: Instant,
    /// Identifies the principal, the command and its arguments.
    pub fingerprint: Hash,
    /// Identifies the principal, the command and the caller's key.
    pub idempotency_key: Option<Hash>,
    /// The run that the caller takes itself to be in.
    pub run: Option<Id<RunNo>>,
    pub run_token: Option<Hash>,
}

impl Call {
    /// A call that repeats no other.
    pub fn new(tenant: TenantId, principal: Principal) -> Self {
        Self {
            tenant,
            principal,
            deadline: Instant::now() + DEFAULT_PATIENCE,
            fingerprint: Hash::random(),
            idempotency_key: None,
            run: None,
            run_token: None,
        }
    }

    /// A call that the server makes of its own accord.
    pub(crate) fn internal(tenant: &TenantId) -> Self {
        let author = Author { id: "server".into(), name: "agentic-html".into() };
        Self::new(tenant.clone(), Principal { author, standing: Standing::Agent })
    }

    pub(crate) fn key(&self, session: SessionId) -> SessionKey {
        SessionKey { tenant: self.tenant.clone(), session }
    }

    /// The write that lets a retry of this call get `reply` again.
    pub(crate) fn receipt(&self, reply: &impl Serialize, now: Timestamp) -> Result<Option<Write>> {
        let Some(key) = self.idempotency_key else { return Ok(None) };
        let reply = serde_json::to_string(reply)?;
        let receipt = Receipt { request: self.fingerprint, reply, expires_at: now + RECEIPT_LIFE };
        Ok(Some(Write::Receipt(key, receipt)))
    }
}
