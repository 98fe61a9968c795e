use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Author, Origin, Outcome, RunNo, SessionId, StepKind, VersionNo};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    #[serde(flatten)]
    pub kind: EventKind,
    pub at: Timestamp,
    pub summary: String,
    pub version: Option<VersionNo>,
    pub run: Option<RunNo>,
}

/// What happened. Callers see a variant's name as the event's `type`, and its fields as the `detail`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum EventKind {
    PreviewOpened,
    PreviewClosed,
    ReviewFinished,
    SessionDeleted,
    /// It ends the agents' waits.
    AnnotationsSubmitted {
        count: usize,
        annotation_ids: Vec<String>,
    },
    AnnotationsHeld {
        count: usize,
        annotation_ids: Vec<String>,
    },
    AnnotationUpdated {
        annotation_id: String,
    },
    /// An edit made through us.
    VersionCommitted {
        head: bool,
        origin: Origin,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        author: Option<Author>,
    },
    /// Any other new head.
    VersionChanged {
        head: bool,
        origin: Origin,
    },
    /// The session took in pages that it did not hold.
    PagesJoined {
        count: usize,
    },
    GateFailed {
        checks: Vec<String>,
    },
    AnchorFailed {
        failed: usize,
    },
    RunStarted,
    RunStep {
        kind: StepKind,
        seq: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        ok: Option<bool>,
    },
    RunFailed {
        reason: String,
        message: String,
    },
    /// The last event of every run.
    RunDone {
        status: Outcome,
    },
    SketchRenamed,
    /// One that a later release wrote.
    #[serde(untagged)]
    Unknown {
        kind: String,
        #[serde(default)]
        detail: Option<serde_json::Value>,
    },
}

impl EventKind {
    pub const SUBMITTED: &str = "annotations_submitted";

    /// Its `type` and its `detail`.
    pub fn spelled(&self) -> (String, Option<serde_json::Value>) {
        #[derive(Deserialize)]
        struct Spelled {
            kind: String,
            detail: Option<serde_json::Value>,
        }
        let spelled = serde_json::to_value(self).and_then(Spelled::deserialize);
        let Spelled { kind, detail } = spelled.expect("every variant has that shape");
        (kind, detail)
    }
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_event_of_any_release_keeps_its_type_and_detail() {
        for (kind, detail, is_known) in [
            ("preview_opened", json!(null), true),
            (EventKind::SUBMITTED, json!({ "count": 1, "annotationIds": ["a"] }), true),
            ("version_committed", json!({ "head": true, "origin": "patch" }), true),
            ("version_committed", json!({ "head": true, "origin": "dreamt" }), false),
            ("from_the_future", json!({ "a": 1 }), false),
        ] {
            let stored =
                json!({ "kind": kind, "detail": detail, "at": "2026-01-01T00:00:00Z", "summary": "" });
            let event: Event = serde_json::from_value(stored).unwrap();
            assert_eq!(!matches!(event.kind, EventKind::Unknown { .. }), is_known, "{kind}");
            assert_eq!(event.kind.spelled(), (kind.into(), Some(detail).filter(|it| !it.is_null())));
        }
    }
}
