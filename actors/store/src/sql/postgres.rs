//! The database that a cluster shares.

use std::{
    error::Error,
    sync::atomic::{AtomicI64, Ordering},
    time::Duration,
};

use async_trait::async_trait;
use bytes::BytesMut;
use deadpool_postgres::{
    Manager, Object, Pool, PoolError, Runtime,
    tokio_postgres::{
        self, Config,
        config::SslMode,
        error::SqlState,
        types::{FromSql, IsNull, ToSql, Type, to_sql_checked},
    },
};
use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    Database, schema,
    statement::{Row, Statement, Value, sql},
};
use crate::{Result, StoreError, metrics};

const CONNECTIONS: usize = 16;
const CONNECT: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(8);
/// What a large write may add to [`PATIENCE`].
const SLOWEST_BYTES_PER_SECOND: usize = 4 << 20;
/// A paused node must lose its row locks before it loses its leases.
const SESSION_OPTIONS: &str = "-c idle_in_transaction_session_timeout=4s";
/// `join_all` starts up to this many futures in order.
const PIPELINE: usize = 30;
/// Any number will do, so long as every node takes the same.
const MIGRATION_LOCK: &str = "SELECT pg_advisory_xact_lock(7305521917)";

type Fault = Box<dyn Error + Sync + Send>;

pub(super) struct Postgres {
    pool: Pool,
    /// The database's clock less ours, in microseconds.
    skew: AtomicI64,
}

impl Postgres {
    pub(super) async fn connect(url: &str) -> Result<(Self, u32)> {
        let url = url
            .replace("sslmode=verify-full", "sslmode=require")
            .replace("sslmode=verify-ca", "sslmode=require");
        let mut config: Config = url.parse()?;
        let options = format!("{SESSION_OPTIONS} {}", config.get_options().unwrap_or_default());
        config.options(options).application_name("agentic-html");
        // We always verify the certificate, so TLS is used only where it was asked for.
        if config.get_ssl_mode() != SslMode::Require {
            config.ssl_mode(SslMode::Disable);
        }
        let pool = Pool::builder(Manager::new(config, tls())).max_size(CONNECTIONS).runtime(Runtime::Tokio1);
        let pool = pool.create_timeout(Some(CONNECT)).wait_timeout(Some(PATIENCE)).build();
        let this = Self { pool: pool.expect("the pool has a runtime"), skew: AtomicI64::new(0) };
        let pool = this.pool.weak();
        metrics::watch_pool("postgresql", move || Some(pool.upgrade()?.status()));
        let version = this.migrate().await?;
        this.ping().await?;
        Ok((this, version))
    }

    async fn migrate(&self) -> Result<u32> {
        let mut client = self.pool.get().await?;
        let transaction = client.transaction().await?;
        transaction.batch_execute(&format!("{MIGRATION_LOCK}; {}", schema::CREATE_LEDGER)).await?;
        let ledger = transaction.query_one(schema::READ_LEDGER, &[]).await?;
        let (script, version) =
            schema::upgrade(ledger.try_get(0)?, ledger.try_get(1)?, schema::Migration::for_postgres)?;
        transaction.batch_execute(&script).await?;
        transaction.commit().await?;
        Ok(version)
    }
}

#[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
fn tls() -> MakeRustlsConnect {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let config = rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().expect("ring has the default versions");
    MakeRustlsConnect::new(config.with_root_certificates(roots).with_no_client_auth())
}

/// Sends the statements without waiting for each answer, and reports the first failure in their order.
async fn run(client: &impl deadpool_postgres::GenericClient, statements: &[Statement]) -> Result<Vec<Row>> {
    let mut last = Vec::new();
    for batch in statements.chunks(PIPELINE) {
        let mut prepared = Vec::new();
        for statement in batch {
            let values: Vec<_> = statement.values.iter().map(|value| value as &(dyn ToSql + Sync)).collect();
            prepared.push((client.prepare_cached(statement.sql).await?, values));
        }
        let answers = join_all(prepared.iter().map(|(query, values)| client.query(query, values))).await;
        for (statement, rows) in batch.iter().zip(answers) {
            last = statement.judge(rows?.iter().map(read_row).collect::<Result<_, _>>()?)?;
        }
    }
    Ok(last)
}

fn read_row(row: &tokio_postgres::Row) -> Result<Row, tokio_postgres::Error> {
    (0..row.len()).map(|column| row.try_get(column)).collect::<Result<Vec<Value>, _>>().map(Row::from)
}

/// A connection that has gone silent is not given to the next caller.
fn unless_silent<T>(client: Object, answer: Result<Result<T>, tokio::time::error::Elapsed>) -> Result<T> {
    answer.unwrap_or_else(|_| {
        drop(Object::take(client));
        Err(StoreError::Backend("PostgreSQL did not answer in time".into()))
    })
}

#[async_trait]
impl Database for Postgres {
    fn system(&self) -> &'static str {
        "postgresql"
    }

    fn now(&self) -> Timestamp {
        Timestamp::now() + SignedDuration::from_micros(self.skew.load(Ordering::Relaxed))
    }

    async fn read(&self, statement: Statement) -> Result<Vec<Row>> {
        let client = self.pool.get().await?;
        let answer = tokio::time::timeout(PATIENCE, run(&client, &[statement])).await;
        unless_silent(client, answer)
    }

    async fn write(&self, statements: Vec<Statement>) -> Result<Vec<Row>> {
        let blobs = statements.iter().flat_map(|statement| &statement.values);
        let bytes: usize =
            blobs.map(|value| if let Value::Blob(bytes) = value { bytes.len() } else { 0 }).sum();
        let mut client = self.pool.get().await?;
        let write = async {
            let transaction = client.transaction().await?;
            let rows = run(&transaction, &statements).await?;
            transaction.commit().await?;
            Ok(rows)
        };
        let patience = PATIENCE + Duration::from_secs((bytes / SLOWEST_BYTES_PER_SECOND) as u64);
        let answer = tokio::time::timeout(patience, write).await;
        unless_silent(client, answer)
    }

    async fn ping(&self) -> Result<()> {
        let before = Timestamp::now();
        let clock = sql("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::BIGINT");
        let theirs: Option<Timestamp> =
            self.read(clock).await?.pop().map(|mut row| row.take()).transpose()?;
        // The clocks agree if its reading lies between ours before and after.
        if let Some(theirs) = theirs {
            let nearest = theirs.clamp(before, Timestamp::now().max(before));
            self.skew.store(theirs.as_microsecond() - nearest.as_microsecond(), Ordering::Relaxed);
        }
        Ok(())
    }
}

impl ToSql for Value {
    fn to_sql(&self, column: &Type, out: &mut BytesMut) -> Result<IsNull, Fault> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) => number.to_sql_checked(column, out),
            // PostgreSQL's text cannot hold a NUL. Only a look-up can have one, and it finds nothing.
            Self::Text(text) if text.contains('\0') => {
                text.replace('\0', "\u{fffd}").to_sql_checked(column, out)
            }
            Self::Text(text) => text.to_sql_checked(column, out),
            Self::Blob(bytes) => (&**bytes).to_sql_checked(column, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl FromSql<'_> for Value {
    fn from_sql(column: &Type, raw: &[u8]) -> Result<Self, Fault> {
        Ok(match *column {
            Type::INT8 => Self::Integer(i64::from_sql(column, raw)?),
            Type::INT4 => Self::Integer(i32::from_sql(column, raw)?.into()),
            Type::BYTEA => Self::Blob(raw.into()),
            _ => Self::Text(String::from_sql(column, raw)?),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Fault> {
        Ok(Self::Null)
    }

    fn accepts(column: &Type) -> bool {
        matches!(*column, Type::INT8 | Type::INT4 | Type::BYTEA | Type::TEXT)
    }
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        // A server's error has details that quote rows, and they stay out of messages and logs.
        match (error.as_db_error(), error.source()) {
            (Some(refusal), _) if *refusal.code() == SqlState::DISK_FULL => Self::Full,
            (Some(refusal), _) => Self::Backend(refusal.message().into()),
            (None, Some(cause)) => Self::Backend(format!("{error}: {cause}")),
            (None, None) => Self::Backend(error.to_string()),
        }
    }
}

impl From<PoolError> for StoreError {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) => error.into(),
            _ => Self::Backend("no connection to PostgreSQL could be had in time".into()),
        }
    }
}
