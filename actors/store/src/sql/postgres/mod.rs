//! The database that a cluster shares.

mod certificates;
mod clock;
mod failure;
mod group;
mod pipeline;
mod pool;
mod recent;
mod tls;
mod values;
mod writer;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use jiff::Timestamp;

use self::{clock::Clock, failure::too_late, pool::Pool, writer::Writer};
use super::{
    Database,
    schema::{self, Dialect},
    statement::{Row, Statement, sql},
    transaction::Transaction,
};
use crate::Result;

/// For getting a connection, and then again for an answer.
const TIMEOUT: Duration = Duration::from_secs(8);
/// Any number will do, so long as every node takes the same. Another's migration may take long.
const MIGRATION_LOCK: &str = "SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(7305521917)";

pub(super) struct Postgres {
    pool: Arc<Pool>,
    writer: Arc<Writer>,
    clock: Arc<Clock>,
}

impl Postgres {
    pub(super) async fn connect(url: &str) -> Result<(Self, u32)> {
        let (config, trust) = tls::configure(url)?;
        let (pool, clock) =
            (Arc::new(Pool::new(config, certificates::connector(&trust)?)), Arc::<Clock>::default());
        let this = Self { writer: Writer::new(pool.clone(), clock.clone()), pool, clock };
        let version = this.migrate().await.map_err(tls::with_remedy)?;
        this.ping().await?;
        Ok((this, version))
    }

    async fn migrate(&self) -> Result<u32> {
        // After a failure the whole pool is dropped, which ends the transaction.
        let client = &self.pool.get(None).await?.client;
        client.batch_execute(&[pipeline::BEGIN, MIGRATION_LOCK, schema::CREATE_LEDGER].join("; ")).await?;
        let ledger = client.query_typed_one(schema::READ_LEDGER, &[]).await?;
        let (script, version) = schema::upgrade(ledger.try_get(0)?, ledger.try_get(1)?, Dialect::Postgres)?;
        client.batch_execute(&format!("{script}; COMMIT")).await?;
        Ok(version)
    }
}

#[async_trait]
impl Database for Postgres {
    fn system(&self) -> &'static str {
        "postgresql"
    }

    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    async fn read(&self, statement: Statement) -> Result<Vec<Row>> {
        let connection = self.pool.get(statement.tenant()).await?;
        let answer = tokio::time::timeout(TIMEOUT, pipeline::read(&connection, &statement)).await;
        Ok(connection.release(answer)?)
    }

    async fn write(&self, transaction: Transaction) -> Result<Vec<Row>> {
        let outcome = self.writer.write(transaction).await;
        // One of the clocks may have been set, and then every transaction would seem late.
        if outcome.as_ref().is_err_and(|error| *error == too_late()) {
            self.ping().await?;
        }
        outcome
    }

    async fn ping(&self) -> Result<()> {
        let before = Timestamp::now();
        let clock = sql("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::BIGINT");
        // Not among the look-ups of unknown keys, whose backlog would make the node unready.
        if let Some(mut row) = self.read(clock.on_behalf_of(Some(crate::TenantId::local()))).await?.pop() {
            self.clock.set(row.take()?, before);
        }
        Ok(())
    }
}
