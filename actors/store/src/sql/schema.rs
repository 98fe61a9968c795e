//! Forward migrations.

#[path = "migrations/004_files.rs"]
mod files;
#[path = "migrations/005_outbox.rs"]
mod outbox;
#[path = "migrations/005_shifts.rs"]
mod shifts;
#[path = "migrations/triggers.rs"]
mod triggers;
#[path = "migrations/003_usage.rs"]
mod usage;

pub(super) use self::triggers::ROW_BYTES;
use crate::{Result, StoreError};

#[derive(Clone, Copy)]
pub(super) enum Dialect {
    Sqlite,
    Postgres,
}

struct Migration {
    script: fn(Dialect) -> String,
    /// The oldest schema version whose release can still use the database afterwards.
    oldest_reader: u32,
}

/// Append only. A migration's version is its place in the list, from 1.
const MIGRATIONS: &[Migration] = &[
    Migration { script: |sql| sql.spell(include_str!("migrations/001_initial.sql")), oldest_reader: 1 },
    Migration { script: |sql| sql.spell(include_str!("migrations/002_grants.sql")), oldest_reader: 2 },
    Migration { script: usage::script, oldest_reader: 3 },
    Migration { script: files::script, oldest_reader: 4 },
    Migration { script: |sql| PARTS_OF_5.iter().map(|part| part(sql)).collect(), oldest_reader: 5 },
];

/// One for each subject, run in this order.
const PARTS_OF_5: &[fn(Dialect) -> String] = &[
    // A node of an earlier release that is still running names this column in each of its changes, which then fail.
    |_| "ALTER TABLE tenants RENAME COLUMN last_audit TO last_entry;\n".into(),
    |sql| match sql {
        Dialect::Sqlite => include_str!("migrations/005_log_sqlite.sql").into(),
        Dialect::Postgres => include_str!("migrations/005_log_postgres.sql").into(),
    },
    |sql| sql.spell(include_str!("migrations/005_credentials.sql")),
    |sql| sql.spell(include_str!("migrations/005_inbox.sql")),
    outbox::script,
    shifts::script,
];

pub(super) const CREATE_LEDGER: &str =
    "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY, oldest_reader BIGINT NOT NULL)";
pub(super) const READ_LEDGER: &str =
    "SELECT coalesce(max(version), 0), coalesce(max(oldest_reader), 0) FROM migrations";

/// The script that brings a database with this ledger up to date, and the version that it then has.
pub(super) fn upgrade(found: i64, oldest_reader: i64, dialect: Dialect) -> Result<(String, u32)> {
    let (found, known) = (u32::try_from(found).unwrap_or(u32::MAX), MIGRATIONS.len() as u32);
    if oldest_reader > known.into() {
        return Err(StoreError::SchemaTooNew { found, known });
    }
    let missing = (1..).zip(MIGRATIONS).filter(|(version, _)| *version > found);
    let script = missing.map(|(version, migration)| {
        format!(
            "{}\nINSERT INTO migrations VALUES ({version}, {});\n",
            (migration.script)(dialect),
            migration.oldest_reader
        )
    });
    Ok((script.collect(), found.max(known)))
}

impl Dialect {
    /// A migration's file is written for SQLite.
    fn spell(self, script: &str) -> String {
        match self {
            Self::Sqlite => script.into(),
            Self::Postgres => {
                script.replace(" INTEGER", " BIGINT").replace(" BLOB", " BYTEA").replace(") STRICT;", ");")
            }
        }
    }
}
