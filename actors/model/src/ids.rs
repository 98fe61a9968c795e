//! Identities. Every id names its session, so a call can be routed by any one of them.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

const TOKEN_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// Five random bits a character, all of them safe in a URL, a cookie and a host name.
fn random_token<const LENGTH: usize>() -> [u8; LENGTH] {
    rand::random::<[u8; LENGTH]>().map(|byte| TOKEN_ALPHABET[usize::from(byte % 32)])
}

/// 160 bits from a cryptographic generator.
pub fn new_secret() -> String {
    random_token::<32>().map(char::from).iter().collect()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TenantId(Arc<str>);

impl TenantId {
    pub fn new(id: &str) -> Self {
        Self(id.into())
    }

    /// The same for the same seed, and random without one.
    pub fn from_seed(seed: Option<crate::Hash>) -> Self {
        Self::new(&format!("ten-{:.16}", seed.unwrap_or_else(crate::Hash::random).to_string()))
    }

    /// The one tenant of a local server.
    pub fn local() -> Self {
        Self::new("local")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The text is not in the form of this kind of id.
#[derive(Debug, thiserror::Error)]
#[error("malformed id")]
pub struct MalformedId;

/// `ses-<token>`
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct SessionId([u8; 16]);

impl SessionId {
    pub fn random() -> Self {
        Self(random_token())
    }

    /// The session that an id of any kind names.
    pub fn named_by(id: &str) -> Option<Self> {
        Self::from_token(id.split('-').nth(1)?).ok()
    }

    /// The id of one of this session's versions, runs, notes or images.
    pub fn id<P: Part>(self, part: P) -> Id<P> {
        Id { session: self, part }
    }

    fn token(&self) -> &str {
        str::from_utf8(&self.0).expect("the alphabet is ASCII")
    }

    fn from_token(token: &str) -> Result<Self, MalformedId> {
        let token: [u8; 16] = token.as_bytes().try_into().map_err(|_| MalformedId)?;
        token.iter().all(|letter| TOKEN_ALPHABET.contains(letter)).then_some(Self(token)).ok_or(MalformedId)
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "ses-{}", self.token())
    }
}

impl fmt::Debug for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for SessionId {
    type Err = MalformedId;

    fn from_str(text: &str) -> Result<Self, MalformedId> {
        Self::from_token(text.strip_prefix("ses-").ok_or(MalformedId)?)
    }
}

impl From<SessionId> for String {
    fn from(id: SessionId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for SessionId {
    type Error = MalformedId;

    fn try_from(text: String) -> Result<Self, MalformedId> {
        text.parse()
    }
}

/// A session cannot be named without its tenant.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionKey {
    pub tenant: TenantId,
    pub session: SessionId,
}

/// Something inside a session that has an id of its own.
pub trait Part: Copy + fmt::Display + FromStr {
    const PREFIX: &'static str;
}

/// `<prefix>-<session's token>-<part>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Id<P> {
    pub session: SessionId,
    pub part: P,
}

impl<P: Part> fmt::Display for Id<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}-{}", P::PREFIX, self.session.token(), self.part)
    }
}

impl<P: Part> FromStr for Id<P> {
    type Err = MalformedId;

    fn from_str(text: &str) -> Result<Self, MalformedId> {
        let (token, part) =
            text.split_once('-').and_then(|(_, rest)| rest.split_once('-')).ok_or(MalformedId)?;
        let id =
            Self { session: SessionId::from_token(token)?, part: part.parse().map_err(|_| MalformedId)? };
        // Checks the prefix, and that nothing has a second spelling such as `+1`.
        (id.to_string() == text).then_some(id).ok_or(MalformedId)
    }
}

impl Part for crate::Hash {
    const PREFIX: &'static str = "img";
}

macro_rules! numbered_part {
    ($name:ident, $prefix:literal) => {
        /// Counts from 1 within a session.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl Part for $name {
            const PREFIX: &'static str = $prefix;
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl FromStr for $name {
            type Err = std::num::ParseIntError;

            fn from_str(digits: &str) -> Result<Self, Self::Err> {
                digits.parse().map(Self)
            }
        }
    };
}

numbered_part!(VersionNo, "ver");
numbered_part!(NoteNo, "ann");
numbered_part!(RunNo, "run");

impl VersionNo {
    pub const FIRST: Self = Self(1);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_has_one_spelling_and_one_kind() {
        let id = SessionId::random().id(VersionNo(12));
        let text = id.to_string();
        assert_eq!(text.parse::<Id<VersionNo>>().unwrap(), id);
        assert!(text.parse::<Id<RunNo>>().is_err());
        for other in
            [text.replace("-12", "-012"), text.replace("-12", "-+12"), text.to_uppercase(), "ver--".into()]
        {
            assert!(other.parse::<Id<VersionNo>>().is_err(), "{other}");
        }
    }
}
