//! The embedded database: one SQLite file.

mod readers;
mod shrink;
mod writer;

use std::{path::Path, sync::Arc, time::Duration};

use async_trait::async_trait;
use jiff::Timestamp;
use rusqlite::{
    Connection, ErrorCode, ToSql, TransactionBehavior, params_from_iter,
    types::{Assign, Null, ValueRef},
};

use self::{readers::Readers, writer::Writer};
use super::{
    Database,
    log::{EventRow, Log},
    schema::{self, Dialect},
    statement::{Row, Statement, Value, sql},
    transaction::{Transaction, insert_blob},
};
use crate::{Result, StoreError, TenantId};

const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Sqlite {
    writer: Writer,
    readers: Arc<Readers>,
}

impl Sqlite {
    pub(super) fn open(path: &Path) -> Result<(Self, u32)> {
        let mut connection = connect(path)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction.execute_batch(schema::CREATE_LEDGER)?;
        let (found, oldest_reader) = transaction.query_row(schema::READ_LEDGER, [], |row| row.try_into())?;
        let (script, version) = schema::upgrade(found, oldest_reader, Dialect::Sqlite)?;
        transaction.execute_batch(&script)?;
        transaction.commit()?;
        Ok((Self { writer: Writer::start(connection)?, readers: Readers::new(path.into()) }, version))
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(128);
    // `fullfsync` is what makes a sync reach the disk on macOS.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
         PRAGMA journal_size_limit = 16777216;",
    )?;
    Ok(connection)
}

fn run(connection: &Connection, statement: &Statement) -> Result<Vec<Row>> {
    // SQLite would number `$2` by where it first appears.
    let mut prepared = connection.prepare_cached(&statement.sql.replace('$', "?"))?;
    let columns = prepared.column_count();
    let rows = prepared.query_map(params_from_iter(&statement.values), |row| {
        (0..columns)
            .map(|column| row.get_ref(column).map(Value::from))
            .collect::<Result<Vec<_>, _>>()
            .map(Row::from)
    })?;
    statement.judge(rows.collect::<Result<_, _>>()?)
}

/// Adds the log to its tenant, and holds the transaction to the quotas.
fn settle(connection: &Connection, tenant: &TenantId, log: Log, is_limited: bool) -> Result<()> {
    let of = |text| sql(text).bind(tenant);
    let (events, audits) = (log.events.len() as u64, log.audits.len() as u64);
    if !log.is_empty() {
        let add = "UPDATE tenants SET last_seq = last_seq + $2, last_entry = last_entry + $3,
                                      sessions = sessions + $4, bytes = bytes + $5 WHERE id = $1";
        run(connection, &of(add).bind(events).bind(audits).bind(log.new_sessions).bind(log.bytes() as u64))?;
    } else if !is_limited {
        return Ok(());
    }
    let head =
        "SELECT last_seq, last_entry, sessions > max_sessions, bytes > max_bytes FROM tenants WHERE id = $1";
    let Some(mut head) = run(connection, &of(head))?.pop() else { return Ok(()) };
    let (last_seq, last_entry): (u64, u64) = (head.take()?, head.take()?);
    for (quota, applies) in [("sessions", log.new_sessions > 0), ("bytes", is_limited)] {
        if head.take::<Option<bool>>()? == Some(true) && applies {
            return Err(StoreError::Quota(quota));
        }
    }
    for (seq, EventRow { session, kind, at, record }) in (last_seq - events + 1..).zip(log.events) {
        let insert =
            "INSERT INTO events (tenant, seq, session, kind, at, record) VALUES ($1, $2, $3, $4, $5, $6)";
        run(connection, &of(insert).bind(seq).bind(session).bind(kind).bind(at).bind(record))?;
    }
    for (seq, record) in (last_entry - audits + 1..).zip(log.audits) {
        run(
            connection,
            &of("INSERT INTO audit (tenant, seq, record) VALUES ($1, $2, $3)").bind(seq).bind(record),
        )?;
    }
    Ok(())
}

#[async_trait]
impl Database for Sqlite {
    fn system(&self) -> &'static str {
        "sqlite"
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    async fn read(&self, statement: Statement) -> Result<Vec<Row>> {
        self.readers.read(move |connection| run(connection, &statement)).await
    }

    async fn write(&self, transaction: Transaction) -> Result<Vec<Row>> {
        let Transaction { tenant, blobs, holds: _holds, statements, log, is_limited, .. } = transaction;
        let write = move |connection: &Connection| {
            let rows = statements.iter().try_fold(Vec::new(), |_, next| run(connection, next))?;
            for (hash, content) in &blobs {
                run(connection, &insert_blob(&tenant, hash, content))?;
            }
            settle(connection, &tenant, log, is_limited)?;
            Ok(rows)
        };
        self.writer.write(write).await
    }

    async fn ping(&self) -> Result<()> {
        self.read(sql("SELECT 1 FROM tenants LIMIT 1")).await.map(drop)
    }

    async fn shrink(&self) -> Result<()> {
        // The writer's connection is always in a transaction, where it cannot be done.
        self.readers.read(shrink::shrink).await
    }

    async fn check(&self) -> Result<()> {
        let verdict =
            self.read(sql("PRAGMA quick_check(1)")).await?.pop().map(|mut row| row.take::<String>());
        verdict
            .transpose()?
            .filter(|verdict| verdict != "ok")
            .map_or(Ok(()), |fault| Err(StoreError::Corrupt(fault)))
    }
}

impl ToSql for Value {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Null => Null.to_sql(parameter),
            Self::Integer(number) => number.to_sql(parameter),
            Self::Text(text) => text.to_sql(parameter),
            Self::Tenant(id) => id.as_str().to_sql(parameter),
            Self::Blob(bytes) => bytes.to_sql(parameter),
        }
    }
}

impl From<ValueRef<'_>> for Value {
    fn from(column: ValueRef<'_>) -> Self {
        match column {
            ValueRef::Null | ValueRef::Real(_) => Self::Null,
            ValueRef::Integer(number) => Self::Integer(number),
            ValueRef::Text(text) => Self::Text(String::from_utf8_lossy(text).into_owned()),
            ValueRef::Blob(bytes) => Self::Blob(bytes.into()),
        }
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Corrupt(error.to_string()),
            _ => Self::Backend(error.to_string()),
        }
    }
}
