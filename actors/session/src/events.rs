//! The event log: what goes into it, and the cursors over it.

use std::collections::VecDeque;

use agentic_html_store::{Event, EventPage, EventQuery, LoggedEvent, SessionId, TenantId, Timestamp};

use crate::{Call, Result, Sessions, wakeups::Alarm};

const FEED_PAGE: u32 = 256;

#[derive(Clone, Copy, Debug)]
pub(crate) enum EventKind {
    PreviewOpened,
    PreviewClosed,
    ReviewFinished,
    SessionDeleted,
    AnnotationsSubmitted,
    AnnotationsHeld,
    AnnotationUpdated,
    /// An edit made through us.
    VersionCommitted,
    /// Any other new head.
    VersionChanged,
    GateFailed,
    AnchorFailed,
    RunStarted,
    RunStep,
    RunFailed,
    /// The last event of every run.
    RunDone,
    SketchRenamed,
}

impl EventKind {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::PreviewOpened => "preview_opened",
            Self::PreviewClosed => "preview_closed",
            Self::ReviewFinished => "review_finished",
            Self::SessionDeleted => "session_deleted",
            Self::AnnotationsSubmitted => "annotations_submitted",
            Self::AnnotationsHeld => "annotations_held",
            Self::AnnotationUpdated => "annotation_updated",
            Self::VersionCommitted => "version_committed",
            Self::VersionChanged => "version_changed",
            Self::GateFailed => "gate_failed",
            Self::AnchorFailed => "anchor_failed",
            Self::RunStarted => "run_started",
            Self::RunStep => "run_step",
            Self::RunFailed => "run_failed",
            Self::RunDone => "run_done",
            Self::SketchRenamed => "sketch_renamed",
        }
    }

    pub(crate) fn event(self, at: Timestamp, summary: impl Into<String>) -> Event {
        Event {
            kind: self.as_str().into(),
            at,
            summary: summary.into(),
            version: None,
            run: None,
            detail: None,
        }
    }
}

/// "1 note", "2 notes"
pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

impl Sessions {
    pub async fn activity(
        &self,
        call: &Call,
        session: Option<SessionId>,
        after_seq: u64,
        limit: u32,
    ) -> Result<EventPage> {
        let query = EventQuery { after_seq, limit, session, kind: None };
        let page = self.node.store.events(&call.tenant, query).await?;
        // A deleted session still has the event that says so.
        if let Some(session) = session.filter(|_| page.events.is_empty()) {
            self.check_exists(call, session).await?;
        }
        Ok(page)
    }

    /// Follows the log from `after_seq`.
    pub async fn feed(&self, call: &Call, session: Option<SessionId>, after_seq: u64) -> Result<Feed> {
        let alarm = self.node.subscribe(&call.tenant, session);
        let page = self.activity(call, session, after_seq, FEED_PAGE).await?;
        let (cursor, unread) = (page.cursor(), page.events.into());
        Ok(Feed { sessions: self.clone(), tenant: call.tenant.clone(), session, alarm, cursor, unread })
    }
}

/// Every event after a point, in order.
pub struct Feed {
    sessions: Sessions,
    tenant: TenantId,
    session: Option<SessionId>,
    alarm: Alarm,
    cursor: u64,
    unread: VecDeque<LoggedEvent>,
}

impl Feed {
    /// `None` when the server is stopping.
    pub async fn next(&mut self) -> Result<Option<LoggedEvent>> {
        while !self.sessions.stopping.is_cancelled() {
            if let Some(event) = self.unread.pop_front() {
                return Ok(Some(event));
            }
            let query =
                EventQuery { after_seq: self.cursor, limit: FEED_PAGE, session: self.session, kind: None };
            let page = self.sessions.node.store.events(&self.tenant, query).await?;
            (self.cursor, self.unread) = (page.cursor(), page.events.into());
            if self.unread.is_empty() {
                self.sessions.stopping.run_until_cancelled(self.alarm.rings()).await;
            }
        }
        Ok(None)
    }
}
