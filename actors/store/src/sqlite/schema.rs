//! Forward migrations.

use rusqlite::{Connection, TransactionBehavior};

use crate::{Result, StoreError};

struct Migration {
    sql: &'static str,
    /// The oldest schema version whose release can still use the database afterwards.
    oldest_reader: u32,
}

/// Append only. A migration's version is its place in the list, from 1.
const MIGRATIONS: &[Migration] =
    &[Migration { sql: include_str!("migrations/001_initial.sql"), oldest_reader: 1 }];

/// Brings the schema up to date, and returns its version.
pub(super) fn migrate(connection: &mut Connection) -> Result<u32> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute_batch(
        "CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY, oldest_reader INTEGER NOT NULL) STRICT",
    )?;
    let (found, oldest_reader): (u32, u32) = transaction.query_row(
        "SELECT coalesce(max(version), 0), coalesce(max(oldest_reader), 0) FROM migrations",
        [],
        |row| row.try_into(),
    )?;
    let known = MIGRATIONS.len() as u32;
    if oldest_reader > known {
        return Err(StoreError::SchemaTooNew { found, known });
    }
    for (version, migration) in (1..).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
        transaction.execute_batch(migration.sql)?;
        transaction.execute("INSERT INTO migrations VALUES (?, ?)", (version, migration.oldest_reader))?;
    }
    transaction.commit()?;
    Ok(found.max(known))
}
