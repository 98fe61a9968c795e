//! The store on SQL. Every query is written once, and a database only has to run it.

mod accounts;
mod blobs;
mod commit;
mod copy;
mod events;
mod export;
mod listing;
mod log;
mod look_up;
mod objects;
mod outbox;
mod postgres;
mod quota;
mod review_tokens;
mod schema;
mod sessions;
mod sqlite;
mod statement;
mod tables;
mod transaction;
mod upkeep;

use std::path::Path;

use async_trait::async_trait;
use jiff::Timestamp;

use self::{
    look_up::KnownSecrets,
    postgres::Postgres,
    sqlite::Sqlite,
    statement::{Row, Statement},
    transaction::Transaction,
};
use crate::{
    Result,
    bucket::{self, Bucket},
    hold::DroppedHolds,
    metrics::observed,
};

#[async_trait]
trait Database: Send + Sync {
    /// Its `db.system.name`.
    fn system(&self) -> &'static str;

    fn now(&self) -> Timestamp;

    async fn read(&self, statement: Statement) -> Result<Vec<Row>>;

    /// Makes all of it durable or none, and returns its last statement's rows.
    async fn write(&self, transaction: Transaction) -> Result<Vec<Row>>;

    /// Also sets [`Database::now`] right.
    async fn ping(&self) -> Result<()>;

    /// Gives free space back to the disk, where the database has no server to do so.
    async fn shrink(&self) -> Result<()> {
        Ok(())
    }

    /// Looks for damage, where the database has no server to do so.
    async fn check(&self) -> Result<()> {
        self.ping().await
    }
}

pub struct SqlStore {
    database: Box<dyn Database>,
    schema_version: u32,
    known_secrets: KnownSecrets,
    /// Without one, every blob is kept in its row.
    bucket: Option<Bucket>,
    dropped_holds: DroppedHolds,
}

impl SqlStore {
    /// Opens or creates the file, and migrates it. Large blobs are kept in the folder `blobs` beside it.
    pub fn open_sqlite(path: &Path) -> Result<Self> {
        let (database, schema_version) = Sqlite::open(path)?;
        Ok(Self::new(Box::new(database), schema_version, Some(Bucket::beside(path)?)))
    }

    /// Connects and migrates. Any number of nodes may do so at once.
    pub async fn connect_postgres(url: &str) -> Result<Self> {
        let (database, schema_version) = Postgres::connect(url).await?;
        Ok(Self::new(Box::new(database), schema_version, None))
    }

    fn new(database: Box<dyn Database>, schema_version: u32, bucket: Option<Bucket>) -> Self {
        let (known_secrets, dropped_holds) = Default::default();
        Self { database, schema_version, known_secrets, bucket, dropped_holds }
    }

    /// Keeps large blobs at `s3://bucket/prefix`, as the `AWS_*` variables say, or at `file:///folder`.
    /// It fails unless it can write, read and delete there.
    pub async fn with_bucket(self, url: &str) -> Result<Self> {
        self.with_bucket_in(url, bucket::variables().collect()).await
    }

    /// [`Self::with_bucket`], in an environment other than the process's.
    pub async fn with_bucket_in(self, url: &str, environment: Vec<(String, String)>) -> Result<Self> {
        let bucket = Bucket::at(url, environment)?;
        bucket.probe().await?;
        Ok(Self { bucket: Some(bucket), ..self })
    }

    pub fn schema_version(&self) -> u32 {
        self.schema_version
    }

    pub async fn check(&self) -> Result<()> {
        self.database.check().await
    }

    async fn read(&self, statement: Statement) -> Result<Vec<Row>> {
        observed(self.database.system(), "query", self.database.read(statement)).await
    }

    async fn write(&self, transaction: Transaction) -> Result<Vec<Row>> {
        observed(self.database.system(), "transaction", self.database.write(transaction)).await
    }

    async fn all<T>(&self, statement: Statement, read: impl Fn(&mut Row) -> Result<T>) -> Result<Vec<T>> {
        self.read(statement).await?.iter_mut().map(read).collect()
    }

    async fn one<T>(&self, statement: Statement, read: impl Fn(&mut Row) -> Result<T>) -> Result<Option<T>> {
        Ok(self.all(statement, read).await?.pop())
    }
}
