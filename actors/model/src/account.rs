use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Author, Unknown};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tenant {
    pub name: String,
    pub created_at: Timestamp,
    #[serde(default)]
    pub quotas: Quotas,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Quotas {
    pub sessions: Option<u64>,
    pub bytes: Option<u64>,
    pub calls_per_minute: Option<u64>,
    pub renders_per_hour: Option<u64>,
    pub open_streams: Option<u64>,
}

/// Seconds for which things are kept. `None` is for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retention {
    pub events_s: Option<u32>,
    pub images_s: Option<u32>,
    pub idle_sessions_s: Option<u32>,
    pub audit_s: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub sessions: u64,
    /// Of every row that it has stored.
    pub bytes: u64,
}

/// Who did what. It never holds a page's content, a comment or a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditEntry {
    pub at: Timestamp,
    pub actor: Author,
    pub command: String,
    /// The id of the session, key or tenant that it was done to.
    pub subject: Option<String>,
}
