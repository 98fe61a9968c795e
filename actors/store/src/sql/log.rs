//! What a transaction adds to its tenant as a whole, and the database numbers or counts.

use jiff::Timestamp;

use super::{schema::ROW_BYTES, statement::to_json};
use crate::{AuditEntry, Event, SessionId};

#[derive(Default)]
pub(super) struct Log {
    pub(super) events: Vec<EventRow>,
    /// Their records.
    pub(super) audits: Vec<String>,
    pub(super) new_sessions: u32,
}

pub(super) struct EventRow {
    pub(super) session: String,
    pub(super) kind: String,
    pub(super) at: Timestamp,
    pub(super) record: String,
}

impl Log {
    pub(super) fn add_event(&mut self, session: SessionId, event: &Event) {
        let (session, kind) = (session.to_string(), event.kind.spelled().0);
        self.events.push(EventRow { session, kind, at: event.at, record: to_json(event) });
    }

    pub(super) fn add_audit(&mut self, entry: &AuditEntry) {
        self.audits.push(to_json(entry));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.events.is_empty() && self.audits.is_empty() && self.new_sessions == 0
    }

    /// What its rows count towards the tenant's bytes, and what triggers give back when they are deleted.
    pub(super) fn bytes(&self) -> usize {
        let records = self.events.iter().map(|event| &event.record).chain(&self.audits);
        records.map(|record| ROW_BYTES as usize + record.len()).sum()
    }
}
