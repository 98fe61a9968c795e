//! The database that a cluster shares.

mod failure;
mod pipeline;
mod pool;
mod recent;
mod tls;
mod values;
mod writer;

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};

use self::{pool::Pool, writer::Writer};
use super::{
    Database,
    schema::{self, Dialect},
    statement::{Row, Statement, sql},
    transaction::Transaction,
};
use crate::Result;

/// For getting a connection, and then again for an answer.
const TIMEOUT: Duration = Duration::from_secs(8);
/// A paused node must lose its row locks before it loses its leases.
const SESSION_OPTIONS: &str = "-c idle_in_transaction_session_timeout=4s";
/// Any number will do, so long as every node takes the same.
const MIGRATION_LOCK: &str = "SELECT pg_advisory_xact_lock(7305521917)";

pub(super) struct Postgres {
    pool: Arc<Pool>,
    writer: Arc<Writer>,
    /// The database's clock less ours, in microseconds.
    skew: AtomicI64,
}

impl Postgres {
    pub(super) async fn connect(url: &str) -> Result<(Self, u32)> {
        let mut config = tls::configure(url)?;
        let options = format!("{SESSION_OPTIONS} {}", config.get_options().unwrap_or_default());
        config.options(options).application_name("agentic-html");
        let pool = Arc::new(Pool::new(config));
        let this = Self { writer: Writer::new(pool.clone()), pool, skew: AtomicI64::new(0) };
        let version = this.migrate().await.map_err(tls::with_remedy)?;
        this.ping().await?;
        Ok((this, version))
    }

    async fn migrate(&self) -> Result<u32> {
        let mut connection = self.pool.get(None).await?;
        let transaction = connection.client.transaction().await?;
        transaction.batch_execute(&format!("{MIGRATION_LOCK}; {}", schema::CREATE_LEDGER)).await?;
        let ledger = transaction.query_one(schema::READ_LEDGER, &[]).await?;
        let (script, version) = schema::upgrade(ledger.try_get(0)?, ledger.try_get(1)?, Dialect::Postgres)?;
        transaction.batch_execute(&script).await?;
        transaction.commit().await?;
        Ok(version)
    }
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
        let connection = self.pool.get(statement.tenant()).await?;
        let answer = tokio::time::timeout(TIMEOUT, pipeline::run(&connection.client, &[&statement])).await;
        Ok(connection.release(answer)?.pop().unwrap_or_default())
    }

    async fn write(&self, transaction: Transaction) -> Result<Vec<Row>> {
        self.writer.write(transaction).await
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
