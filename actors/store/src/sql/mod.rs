//! The store on SQL. Every query is written once, and a database only has to run it.

mod accounts;
mod blobs;
mod commit;
mod copy;
mod export;
mod look_up;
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
use crate::{Result, metrics::observed};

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

    /// Looks for damage, where the database has no server to do so.
    async fn check(&self) -> Result<()> {
        self.ping().await
    }
}

pub struct SqlStore {
    database: Box<dyn Database>,
    schema_version: u32,
    known_secrets: KnownSecrets,
}

impl SqlStore {
    /// Opens or creates the file, and migrates it.
    pub fn open_sqlite(path: &Path) -> Result<Self> {
        let (database, schema_version) = Sqlite::open(path)?;
        Ok(Self { database: Box::new(database), schema_version, known_secrets: KnownSecrets::default() })
    }

    /// Connects and migrates. Any number of nodes may do so at once.
    pub async fn connect_postgres(url: &str) -> Result<Self> {
        let (database, schema_version) = Postgres::connect(url).await?;
        Ok(Self { database: Box::new(database), schema_version, known_secrets: KnownSecrets::default() })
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
