//! Cursors over the event log.

use std::{collections::VecDeque, sync::Arc};

use agentic_html_model::{EventPage, EventQuery, LoggedEvent, SessionId, SessionKey, TenantId};
use agentic_html_store::Store;

use crate::{Address, Result, Wakeups, wakeups::Alarm};

const FEED_PAGE: u32 = 256;

/// The events of one session, or of all of a tenant's.
pub async fn page(
    store: &dyn Store,
    tenant: &TenantId,
    session: Option<SessionId>,
    after_seq: u64,
    limit: u32,
) -> Result<EventPage> {
    let page = store.events(tenant, EventQuery { after_seq, limit, session, kind: None }).await?;
    // A deleted session still has the event that says so.
    if let Some(session) = session.filter(|_| page.events.is_empty()) {
        store
            .epoch(&SessionKey { tenant: tenant.clone(), session })
            .await?
            .ok_or_else(|| session.not_found())?;
    }
    Ok(page)
}

/// Every event after a point, in order.
pub struct Feed {
    store: Arc<dyn Store>,
    tenant: TenantId,
    session: Option<SessionId>,
    alarm: Alarm,
    cursor: u64,
    unread: VecDeque<LoggedEvent>,
}

impl Feed {
    pub async fn start(
        store: Arc<dyn Store>,
        wakeups: &Wakeups,
        tenant: TenantId,
        session: Option<SessionId>,
        after_seq: u64,
    ) -> Result<Self> {
        let alarm = wakeups.subscribe(&tenant, session);
        let first = page(&*store, &tenant, session, after_seq, FEED_PAGE).await?;
        Ok(Self { store, tenant, session, alarm, cursor: first.cursor(), unread: first.events.into() })
    }

    /// `None` when the server is stopping.
    pub async fn next(&mut self) -> Result<Option<LoggedEvent>> {
        while !self.alarm.is_stopping() {
            if let Some(event) = self.unread.pop_front() {
                return Ok(Some(event));
            }
            let query =
                EventQuery { after_seq: self.cursor, limit: FEED_PAGE, session: self.session, kind: None };
            let page = self.store.events(&self.tenant, query).await?;
            (self.cursor, self.unread) = (page.cursor(), page.events.into());
            if self.unread.is_empty() {
                self.alarm.rings().await;
            }
        }
        Ok(None)
    }
}
