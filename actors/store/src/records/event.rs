use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{RunNo, SessionId, VersionNo};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// A string, so that a release can read the kinds that a later one adds.
    pub kind: String,
    pub at: Timestamp,
    pub summary: String,
    pub version: Option<VersionNo>,
    pub run: Option<RunNo>,
    pub detail: Option<serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoggedEvent {
    /// Rises by one for each of a tenant's events, in commit order.
    pub seq: u64,
    pub session: SessionId,
    pub event: Event,
}

#[derive(Clone, Copy, Debug)]
pub struct EventQuery {
    pub after_seq: u64,
    pub limit: u32,
    pub session: Option<SessionId>,
    pub kind: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EventPage {
    pub events: Vec<LoggedEvent>,
    /// The tenant's latest event when the page was read.
    pub latest_seq: u64,
    pub has_more: bool,
}

impl EventPage {
    /// The `after_seq` that goes on from this page and misses nothing.
    pub fn cursor(&self) -> u64 {
        self.events.last().filter(|_| self.has_more).map_or(self.latest_seq, |last| last.seq)
    }
}
