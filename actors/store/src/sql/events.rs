//! Reading a tenant's logs, which hold all that was committed before the read began.

use super::{
    SqlStore,
    statement::{Row, sql},
    transaction::{Scope, Transaction},
};
use crate::*;

/// One statement, so that the head of the log and its events tell of one moment.
macro_rules! page_where {
    ($condition:literal) => {
        concat!(
            "WITH head AS MATERIALIZED (SELECT last_seq, expired_seq, is_settled FROM tenants_now WHERE id = $1)
             SELECT head.*, page.* FROM head LEFT JOIN (
                 SELECT seq, session, record FROM events
                 WHERE tenant = $1 AND seq > $2 AND kind = coalesce($3, kind) ",
            $condition,
            " ORDER BY seq LIMIT $4
             ) AS page ON TRUE ORDER BY page.seq"
        )
    };
}

pub(super) async fn page(store: &SqlStore, tenant: &TenantId, query: EventQuery) -> Result<EventPage> {
    let (page, is_settled) = read(store, tenant, query).await?;
    if is_settled {
        return Ok(page);
    }
    number_the_rest(store, tenant).await?;
    // What is unsettled now was committed since, and will come after all of these.
    Ok(read(store, tenant, query).await?.0)
}

/// Brings the tables `events` and `audit` up to date.
pub(super) async fn settle(store: &SqlStore, tenant: &TenantId) -> Result<()> {
    let is_settled = sql("SELECT is_settled FROM tenants_now WHERE id = $1").bind(tenant);
    match store.one(is_settled, Row::take).await? {
        Some(false) => number_the_rest(store, tenant).await,
        _ => Ok(()),
    }
}

async fn number_the_rest(store: &SqlStore, tenant: &TenantId) -> Result<()> {
    store.write(Transaction::new(tenant, []).within(Scope::Log)).await.map(drop)
}

/// With whether every event that was committed has its number.
async fn read(store: &SqlStore, tenant: &TenantId, query: EventQuery) -> Result<(EventPage, bool)> {
    let text = if query.session.is_some() { page_where!("AND session = $5") } else { page_where!("") };
    let one_more = u64::from(query.limit) + 1;
    let statement = sql(text).bind(tenant).bind(query.after_seq).bind(query.kind).bind(one_more);

    let (mut events, mut head) = (Vec::new(), (0, 0, true));
    for mut row in store.read(statement.bind_all(query.session)).await? {
        head = (row.take()?, row.take()?, row.take()?);
        if let Some(seq) = row.take()? {
            events.push(LoggedEvent { seq, session: row.take()?, event: row.record()? });
        }
    }
    let (latest_seq, expired_seq, is_settled) = head;
    if (1..expired_seq).contains(&query.after_seq) {
        return Err(StoreError::CursorExpired(expired_seq));
    }
    let has_more = events.len() > query.limit as usize;
    events.truncate(query.limit as usize);
    Ok((EventPage { events, latest_seq, has_more }, is_settled))
}
