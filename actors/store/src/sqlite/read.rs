//! The reads that take more than one query.

use rusqlite::Connection;

use super::sql::{Json, Queries};
use crate::content::Content;
use crate::{
    EventPage, EventQuery, Hash, LoggedEvent, Result, SessionKey, StoreError, TenantId, Version, VersionNo,
};

pub(super) fn content(db: &Connection, key: &SessionKey, version: VersionNo) -> Result<Option<Vec<u8>>> {
    let params = (&key.tenant, key.session, version);
    let sql = "SELECT record FROM versions WHERE tenant = ? AND session = ? AND number = ?";
    let Some(record) = db.record::<Version>(sql, params)? else {
        return Ok(None);
    };
    let chain = db.rows(
        "WITH RECURSIVE chain (number) AS (
             SELECT ?3
             UNION
             SELECT parent FROM chain CROSS JOIN versions USING (number)
             WHERE tenant = ?1 AND session = ?2 AND is_delta
         )
         SELECT is_delta, content FROM chain CROSS JOIN versions USING (number)
         WHERE tenant = ?1 AND session = ?2 ORDER BY number",
        params,
    )?;
    let bytes = Content::unpack(chain.into_iter().map(|(is_delta, frame)| Content { is_delta, frame }));
    let damaged = || StoreError::Corrupt(format!("{} does not match its hash", key.session.id(version)));
    bytes.filter(|bytes| Hash::of(bytes) == record.hash).ok_or_else(damaged).map(Some)
}

pub(super) fn events(db: &Connection, tenant: &TenantId, query: EventQuery) -> Result<EventPage> {
    let latest_seq = db.value("SELECT last_seq FROM tenants WHERE id = ?", [tenant])?.unwrap_or(0);
    let (after_seq, one_more) = (query.after_seq.min(latest_seq), u64::from(query.limit) + 1);
    let mut rows = match query.session {
        Some(session) => db.rows(
            "SELECT seq, session, record FROM events INDEXED BY events_by_session
             WHERE tenant = ? AND session = ? AND seq > ? AND kind = coalesce(?, kind) ORDER BY seq LIMIT ?",
            (tenant, session, after_seq, query.kind, one_more),
        ),
        None => db.rows(
            "SELECT seq, session, record FROM events
             WHERE tenant = ? AND seq > ? AND kind = coalesce(?, kind) ORDER BY seq LIMIT ?",
            (tenant, after_seq, query.kind, one_more),
        ),
    }?;
    let has_more = rows.len() > query.limit as usize;
    rows.truncate(query.limit as usize);
    let events =
        rows.into_iter().map(|(seq, session, Json(event))| LoggedEvent { seq, session, event }).collect();
    Ok(EventPage { events, latest_seq, has_more })
}
