//! The relay: a sketch's file and a summary, kept for a while under a secret.
//!
//! A parcel is stored as a receipt, which is just that: text under a hashed key, removed when it
//! expires or with its tenant. The token begins with that tenant's id.

use agentic_html_model::{Hash, Receipt, SignedDuration, TenantId, Timestamp, new_secret};
use agentic_html_store::{AccountWrite, Store};
use serde::{Deserialize, Serialize};

use crate::{Limit, Result, Session};

pub const RELAY_BYTES: Limit = Limit::new("relay_bytes", 3 << 20, "bytes in a relayed sketch");

#[derive(Debug, Serialize, Deserialize)]
pub struct Parcel {
    pub name: String,
    pub napkin: String,
    pub summary: String,
    /// `None` if it was sent without a key.
    pub tenant: Option<TenantId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Relayed {
    pub token: String,
    pub expires_at: Timestamp,
}

fn key_of(token: &str) -> Hash {
    Hash::of_parts(&[b"relay", token.as_bytes()])
}

/// Of `any` session, only its caller counts.
pub async fn send(any: &Session, parcel: Parcel, life: SignedDuration) -> Result<Relayed> {
    any.limits().check_text(&parcel.summary)?;
    RELAY_BYTES.check(parcel.napkin.len())?;
    let send = async {
        let (store, now, call) = (any.store(), any.store().now(), &any.call);
        let holder = parcel.tenant.clone().unwrap_or_else(TenantId::local);
        let relayed =
            Relayed { token: format!("{}_{}", holder.as_str(), new_secret()), expires_at: now + life };
        let key = key_of(&relayed.token);
        let stored =
            Receipt { request: key, reply: serde_json::to_string(&parcel)?, expires_at: relayed.expires_at };
        store.administer(&holder, vec![AccountWrite::Receipt(key, stored)]).await?;

        // If this fails, nobody has learnt the token, and the parcel expires unread.
        let receipt = call.receipt(&relayed, now)?.map(|(key, receipt)| AccountWrite::Receipt(key, receipt));
        let records = receipt.into_iter().chain(call.audit_entry(&"relay", now).map(AccountWrite::Audit));
        store.administer(&call.tenant, records.collect()).await?;
        Ok(relayed)
    };
    any.once(send).await
}

/// With its expiry. `None` once that has passed, or its tenant has been deleted.
pub async fn fetch(store: &dyn Store, token: &str) -> Result<Option<(Parcel, Timestamp)>> {
    let Some((holder, _)) = token.split_once('_') else { return Ok(None) };
    let stored = store.receipt(&TenantId::new(holder), key_of(token)).await?;
    stored.map(|stored| Ok((serde_json::from_str(&stored.reply)?, stored.expires_at))).transpose()
}
