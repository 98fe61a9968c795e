//! The end of migration 5: older rows get the columns that a list needs, when their tenant is first listed.

use super::columns;
use crate::{
    Result, SessionId, TenantId,
    sql::{
        SqlStore,
        statement::{Row, sql},
        transaction::Transaction,
    },
};

/// Keeps each transaction short. A call that is cut off leaves the rest to the next.
const AT_ONCE: u32 = 500;

/// Any number of nodes may do so at once. A row that a commit has written meanwhile is left as it is.
pub(super) async fn fill_older_rows(store: &SqlStore, tenant: &TenantId) -> Result<()> {
    let any = "SELECT 1 WHERE EXISTS (SELECT 1 FROM sessions WHERE tenant = $1 AND words IS NULL)
               OR EXISTS (SELECT 1 FROM notes WHERE tenant = $1 AND words IS NULL)";
    let sessions = "SELECT id, record FROM sessions WHERE tenant = $1 AND words IS NULL LIMIT $2";
    let notes = "SELECT session, record FROM notes WHERE tenant = $1 AND words IS NULL LIMIT $2";

    let fill_session = |row: &mut Row| {
        let fill = "UPDATE sessions SET words = $3, is_finished = $4 WHERE tenant = $1 AND id = $2 AND words IS NULL";
        Ok(sql(fill)
            .bind(tenant)
            .bind(row.take::<SessionId>()?)
            .bind_all(columns::of_session(&row.record()?)))
    };
    let fill_note = |row: &mut Row| {
        let fill = "UPDATE notes SET words = $4, need = $5, person_id = $6, person_name = $7
                    WHERE tenant = $1 AND session = $2 AND number = $3 AND words IS NULL";
        let (session, note): (SessionId, crate::Note) = (row.take()?, row.record()?);
        Ok(sql(fill).bind(tenant).bind(session).bind(note.number).bind_all(columns::of_note(&note)))
    };

    while !store.read(sql(any).bind(tenant)).await?.is_empty() {
        let mut fills = store.all(sql(sessions).bind(tenant).bind(AT_ONCE), fill_session).await?;
        fills.extend(store.all(sql(notes).bind(tenant).bind(AT_ONCE), fill_note).await?);
        if !fills.is_empty() {
            store.write(Transaction::new(tenant, fills)).await?;
        }
    }
    Ok(())
}
