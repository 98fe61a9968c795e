//! The ways in. A viewer comes from a link or a sign-in, and those come from a key or a member.
//! Each works only while the one before it does.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Author, Hash, SessionId, SessionKey, Unknown, new_secret};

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
    /// The id of the key or member that it came from. `None` for those, and for the operator's links.
    #[serde(default)]
    pub source: Option<String>,
    /// For a link, the connected agent that made it. It ends with that connection.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connection: Option<Hash>,
    /// The secret itself, for a link that is shown each time that its review is opened.
    #[serde(default)]
    pub token: Option<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Credential {
    pub fn new(id: String, name: String, secret: Hash, grant: Grant, now: Timestamp) -> Self {
        Self {
            id,
            name,
            secret,
            grant,
            created_at: now,
            expires_at: None,
            superseded: false,
            source: None,
            connection: None,
            token: None,
            unknown: Unknown::default(),
        }
    }

    pub fn link(name: String, token: &str, grant: Grant, now: Timestamp) -> Self {
        Self::new(format!("link-{}", new_secret()), name, Hash::of(token.as_bytes()), grant, now)
    }

    /// It gets the end that it will really have.
    pub fn made_by(self, source: Option<&LinkSource>) -> Self {
        let Some(LinkSource { id, connection, expires_at }) = source else { return self };
        let expires_at = self.expires_at.into_iter().chain(*expires_at).min();
        Self { source: Some(id.clone()), connection: *connection, expires_at, ..self }
    }
}

/// The key or member that a link comes from.
#[derive(Clone, Debug)]
pub struct LinkSource {
    pub id: String,
    /// Set if the member's connected agent is calling.
    pub connection: Option<Hash>,
    pub expires_at: Option<Timestamp>,
}

/// Which link a review's `url` is.
#[derive(Clone, Debug)]
pub enum UrlKind {
    Local,
    /// The operator's has no source.
    Hosted(Option<LinkSource>),
}

impl UrlKind {
    pub const HOSTED_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);

    pub fn link(&self, session: SessionId, token: String, now: Timestamp) -> Credential {
        let link = match self {
            Self::Local => Credential::link("The local user".into(), &token, Grant::OwnLink { session }, now),
            Self::Hosted(source) => {
                let link =
                    Credential::link("Any reviewer".into(), &token, Grant::ReviewLink { session }, now);
                Credential { expires_at: Some(now + Self::HOSTED_LIFE), ..link }.made_by(source.as_ref())
            }
        };
        Credential { token: Some(token), ..link }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    Key {
        role: KeyRole,
        may_sync_source: bool,
    },
    /// A person whom the identity provider knows by the address that is its name. Nobody holds its secret.
    Member {
        role: KeyRole,
    },
    /// One browser of the member that has the same id.
    SignIn,
    /// A secret of an agent that the member with the same id has connected.
    Connection {
        connection: Hash,
        role: KeyRole,
        token: TokenKind,
    },
    /// Admits a guest under the credential's name.
    #[serde(rename = "link")]
    ShareLink {
        session: SessionId,
    },
    /// The `url` of a hosted review. It admits guests, who name themselves.
    ReviewLink {
        session: SessionId,
    },
    /// The `url` of a local review. It admits the project's owner.
    OwnLink {
        session: SessionId,
    },
}

impl Grant {
    /// The review that a link is for.
    pub fn session(self) -> Option<SessionId> {
        match self {
            Self::ShareLink { session } | Self::ReviewLink { session } | Self::OwnLink { session } => {
                Some(session)
            }
            Self::Key { .. } | Self::Member { .. } | Self::SignIn | Self::Connection { .. } => None,
        }
    }

    pub fn is_admin(self) -> bool {
        matches!(self, Self::Key { role: KeyRole::Admin, .. } | Self::Member { role: KeyRole::Admin })
    }

    pub fn admits_guests(self) -> bool {
        matches!(self, Self::ShareLink { .. } | Self::ReviewLink { .. })
    }

    /// Whether those whom it admits go by its name, and not by one that they choose.
    pub fn names_its_holder(self) -> bool {
        !matches!(self, Self::ReviewLink { .. } | Self::OwnLink { .. })
    }
}

/// The secrets of OAuth. Only an access token admits to anything; the others are exchanged for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TokenKind {
    Code,
    Access,
    Refresh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyRole {
    Viewer,
    Reviewer,
    Agent,
    Admin,
}

/// One browser's access to one session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewer {
    pub author: Author,
    /// The hash of the secret in its cookie.
    pub secret: Hash,
    /// The host label from which it may read the page.
    pub grant: String,
    pub expires_at: Timestamp,
    #[serde(default)]
    pub read_only: bool,
    /// It came by the owner's link, but is taken for someone to whom that was passed on.
    #[serde(default)]
    pub is_outsider: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug)]
pub enum ViewerCredential {
    Secret(Hash),
    Grant(String),
}

/// A viewer whose access holds, with the link or sign-in that it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Admission {
    pub key: SessionKey,
    pub viewer: Viewer,
    pub credential: Credential,
}

impl Admission {
    /// A guest sees the session, and nothing else of the project or the machine that it is on.
    pub fn is_guest(&self) -> bool {
        self.viewer.is_outsider || self.credential.grant.admits_guests()
    }
}
