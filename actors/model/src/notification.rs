//! What a hosted server tells others of: programs by webhook, and people by e-mail.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Event, EventKind, Hash, SessionId, Unknown, new_secret};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Webhook {
    pub id: String,
    pub url: String,
    pub format: WebhookFormat,
    /// The types of event that it is sent.
    pub events: Vec<String>,
    /// Signing needs the secret itself, so it is not stored as a hash.
    pub secret: String,
    /// The secret before a rotation, and until when it signs too.
    pub old_secret: Option<(String, Timestamp)>,
    pub created_at: Timestamp,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Webhook {
    /// For this long, a node may go on believing that a tenant has no webhook for frequent events.
    pub const WARM_UP: Duration = Duration::from_secs(2);
    const FREQUENT: [&str; 4] = ["version_committed", "version_changed", "annotation_updated", "run_step"];

    pub fn is_frequent(kind: &EventKind) -> bool {
        Self::FREQUENT.contains(&&*kind.spelled().0)
    }

    pub fn takes_frequent_events(&self) -> bool {
        self.events.iter().any(|kind| Self::FREQUENT.contains(&&**kind))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WebhookFormat {
    Standard,
    Slack,
}

/// An event, with what a webhook's payload says besides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Announcement {
    pub id: String,
    pub event: Event,
    /// A test has none.
    pub session: Option<SessionId>,
    /// A session that was deleted has none.
    pub session_name: Option<String>,
    /// The first few notes of a submission.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excerpts: Vec<Excerpt>,
}

impl Announcement {
    pub fn new(event: Event) -> Self {
        let id = format!("msg_{}", new_secret());
        Self { id, event, session: None, session_name: None, excerpts: Vec::new() }
    }
}

/// The start of what somebody wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub author: String,
    pub text: String,
}

impl Excerpt {
    const LONGEST: usize = 400;

    pub fn new(author: &str, text: &str) -> Self {
        Self { author: author.into(), text: clipped(text.trim(), Self::LONGEST) }
    }
}

/// Ends with an ellipsis if it had more characters than `most`.
pub fn clipped(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// One announcement on its way to one webhook.
#[derive(Clone, Debug, PartialEq)]
pub struct Delivery {
    pub announcement: Announcement,
    pub status: DeliveryStatus,
    /// When it is next tried. Only one that is pending has it.
    pub due_at: Option<Timestamp>,
    /// Since it was made or last replayed.
    pub failures: u64,
    pub log: DeliveryLog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeliveryLog {
    pub attempts: u32,
    /// Oldest first.
    pub latest: Vec<DeliveryAttempt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeliveryAttempt {
    pub at: Timestamp,
    pub duration_ms: u32,
    pub http_status: Option<u16>,
    /// Why no answer came, in our own words.
    pub error: Option<String>,
}

/// A person who can be mailed: a member about all of a tenant's reviews, or a guest about one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subscriber {
    /// Their id as an author.
    pub person: String,
    /// What follows the `@` in a mention of them, in lower case. They are written beside the record, and never read.
    #[serde(skip)]
    pub handles: Vec<String>,
    /// The secret in the links that turn their mail on and off. It admits to nothing else.
    pub token: String,
    /// A member's address is that of their membership.
    pub guest: Option<GuestSubscriber>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GuestSubscriber {
    pub address: String,
    pub session: SessionId,
    /// The viewer who asked. The mail ends with their access.
    pub viewer: Hash,
}

impl Subscriber {
    /// They are mentioned by their address, the part of it before the `@`, or their name without spaces.
    pub fn member(id: &str, address: &str, name: &str) -> Self {
        let mailbox = address.split('@').next().unwrap_or_default();
        Self::new(id, [address.to_lowercase(), mailbox.to_lowercase(), handle(name)], None)
    }

    /// They are mentioned by their first name, or their name without spaces.
    pub fn guest(id: &str, name: &str, guest: GuestSubscriber) -> Self {
        let first_name = name.split_whitespace().next().unwrap_or_default();
        Self::new(id, [handle(first_name), handle(name)], Some(guest))
    }

    fn new(id: &str, handles: impl Into<Vec<String>>, guest: Option<GuestSubscriber>) -> Self {
        Self { person: id.into(), handles: handles.into(), token: new_secret(), guest }
    }

    pub fn id(&self) -> Hash {
        Hash::of(self.token.as_bytes())
    }
}

fn is_in_handle(letter: char) -> bool {
    letter.is_alphanumeric() || ".-_+@".contains(letter)
}

fn handle(name: &str) -> String {
    name.to_lowercase().replace(|letter| !is_in_handle(letter), "")
}

/// The handle of each `@ada` and `@ada@example.com`. A plain address mentions nobody.
pub fn mentions(text: &str) -> impl Iterator<Item = String> {
    let marked = text.split(|letter| !is_in_handle(letter)).filter_map(|word| word.strip_prefix('@'));
    marked.map(|word| word.trim_end_matches(['.', '-']).to_lowercase()).filter(|handle| !handle.is_empty())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subscription {
    /// A guest has given an address, and its owner has not agreed yet.
    Unconfirmed,
    On,
    Off,
}

/// One entry of a mail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    pub session: SessionId,
    pub session_name: String,
    pub said: Excerpt,
    /// The start of the note that was answered.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    Reply,
    Mention,
    Question,
    /// A note was resolved outside a run.
    Done,
    RunCommitted,
    RunFailed,
    RunCancelled,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_starts_a_word_and_ends_before_its_punctuation() {
        let text = "@Ada, ask (@bob@example.com). Not eve@example.com or @ this. Thanks @Zoë.";
        assert_eq!(mentions(text).collect::<Vec<_>>(), ["ada", "bob@example.com", "zoë"]);
    }
}
