use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Author, Hash, SessionId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tenant {
    pub name: String,
    pub created_at: Timestamp,
    #[serde(default)]
    pub quotas: Quotas,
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub sessions: u64,
    /// Of versions as they are stored, and of assets and images.
    pub bytes: u64,
}

/// A secret that admits its holder to one tenant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Credential {
    /// Stays the same through a rotation, when two secrets have it for a while.
    pub id: String,
    pub name: String,
    pub secret: Hash,
    pub grant: Grant,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    /// A rotation has given it a successor.
    pub superseded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    Key {
        role: KeyRole,
        may_sync_source: bool,
    },
    /// A share link, which admits a reviewer under the credential's name.
    Link {
        session: SessionId,
    },
    /// A person whom the identity provider knows by the address that is its name. Nobody holds its secret.
    Member {
        role: KeyRole,
    },
    /// One browser of the member that has the same id.
    SignIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyRole {
    Viewer,
    Reviewer,
    Agent,
    Admin,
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
