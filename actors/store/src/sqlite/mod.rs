//! The embedded store: one SQLite file.

mod apply;
mod read;
mod readers;
mod schema;
mod sql;
mod writer;

use std::{path::Path, sync::Arc, time::Duration};

use agentic_html_engine::Edit;
use async_trait::async_trait;
use rusqlite::Connection;

use self::sql::{Json, Queries};
use self::{readers::Readers, writer::Writer};
use crate::*;

pub struct SqliteStore {
    writer: Writer,
    readers: Arc<Readers>,
    schema_version: u32,
}

impl SqliteStore {
    /// Opens or creates the database, and migrates it.
    pub fn open(path: &Path) -> Result<Self> {
        let mut connection = connect(path)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        let schema_version = schema::migrate(&mut connection)?;
        Ok(Self { writer: Writer::start(connection)?, readers: Readers::new(path.into()), schema_version })
    }

    pub fn schema_version(&self) -> u32 {
        self.schema_version
    }

    /// Looks through the file's structure for damage.
    pub async fn check(&self) -> Result<()> {
        match self.readers.read(|db| db.value::<String>("PRAGMA quick_check(1)", [])).await? {
            Some(fault) if fault != "ok" => Err(StoreError::Corrupt(fault)),
            _ => Ok(()),
        }
    }

    async fn read_session<T: Send + 'static>(
        &self,
        key: &SessionKey,
        read: impl FnOnce(&Connection, &TenantId, SessionId) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let key = key.clone();
        self.readers.read(move |db| read(db, &key.tenant, key.session)).await
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    connection.set_prepared_statement_cache_capacity(64);
    // `fullfsync` is what makes a sync reach the disk on macOS.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
         PRAGMA journal_size_limit = 16777216;",
    )?;
    Ok(connection)
}

fn epoch_of(db: &Connection, tenant: &TenantId, session: SessionId) -> Result<Option<Epoch>> {
    db.value("SELECT epoch FROM sessions WHERE tenant = ? AND id = ?", (tenant, session))
}

#[async_trait]
impl Store for SqliteStore {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    async fn create(&self, key: &SessionKey, session: SessionRecord, commit: Commit) -> Result<()> {
        let key = key.clone();
        let create = move |db: &Connection| {
            apply::create_session(db, &key, &session)?;
            apply::apply(db, &key, commit)
        };
        self.writer.write(create).await
    }

    async fn claim(&self, key: &SessionKey) -> Result<Option<(Epoch, SessionRecord)>> {
        let SessionKey { tenant, session } = key.clone();
        let sql = "UPDATE sessions SET epoch = epoch + 1 WHERE tenant = ? AND id = ? RETURNING epoch, record";
        let mut claimed = self.writer.write(move |db| db.rows(sql, (tenant, session))).await?;
        Ok(claimed.pop().map(|(epoch, Json(record))| (epoch, record)))
    }

    async fn epoch(&self, key: &SessionKey) -> Result<Option<Epoch>> {
        self.read_session(key, epoch_of).await
    }

    async fn commit(&self, key: &SessionKey, epoch: Epoch, commit: Commit) -> Result<()> {
        let key = key.clone();
        let fenced_commit = move |db: &Connection| {
            if epoch_of(db, &key.tenant, key.session)? != Some(epoch) {
                return Err(StoreError::Fenced);
            }
            apply::apply(db, &key, commit)
        };
        self.writer.write(fenced_commit).await
    }

    async fn sessions(
        &self,
        tenant: &TenantId,
        offset: u32,
        limit: u32,
    ) -> Result<Vec<(SessionId, SessionRecord)>> {
        let params = (tenant.clone(), limit, offset);
        let sql = "SELECT id, record FROM sessions WHERE tenant = ? ORDER BY updated_at DESC, rowid DESC LIMIT ? OFFSET ?";
        let rows = self.readers.read(move |db| db.rows(sql, params)).await?;
        Ok(rows.into_iter().map(|(id, Json(record))| (id, record)).collect())
    }

    async fn session_of_file(&self, tenant: &TenantId, path: &str) -> Result<Option<SessionId>> {
        let (tenant, path) = (tenant.clone(), path.to_owned());
        self.readers.read(move |db| apply::session_of_file(db, &tenant, &path)).await
    }

    async fn versions(&self, key: &SessionKey, first: VersionNo, limit: u32) -> Result<Vec<Version>> {
        let sql = "SELECT record FROM versions WHERE tenant = ? AND session = ? AND number >= ? ORDER BY number LIMIT ?";
        self.read_session(key, move |db, tenant, session| db.records(sql, (tenant, session, first, limit)))
            .await
    }

    async fn forks(&self, key: &SessionKey) -> Result<Vec<VersionNo>> {
        let sql = "SELECT number FROM versions WHERE tenant = ? AND session = ? AND is_fork";
        let rows = self.read_session(key, move |db, tenant, session| db.rows(sql, (tenant, session))).await?;
        Ok(rows.into_iter().map(|(number,)| number).collect())
    }

    async fn content(&self, key: &SessionKey, version: VersionNo) -> Result<Option<Vec<u8>>> {
        let key = key.clone();
        self.readers.read(move |db| read::content(db, &key, version)).await
    }

    async fn edit(&self, key: &SessionKey, version: VersionNo) -> Result<Option<Edit>> {
        let sql =
            "SELECT edit FROM versions WHERE tenant = ? AND session = ? AND number = ? AND edit IS NOT NULL";
        self.read_session(key, move |db, tenant, session| db.record(sql, (tenant, session, version))).await
    }

    async fn head_reply(&self, key: &SessionKey) -> Result<Option<String>> {
        let sql = "SELECT head_reply FROM sessions WHERE tenant = ? AND id = ? AND head_reply IS NOT NULL";
        self.read_session(key, move |db, tenant, session| db.value(sql, (tenant, session))).await
    }

    async fn notes(&self, key: &SessionKey) -> Result<Vec<Note>> {
        let sql = "SELECT record FROM notes WHERE tenant = ? AND session = ? ORDER BY number";
        self.read_session(key, move |db, tenant, session| db.records(sql, (tenant, session))).await
    }

    async fn placements(&self, key: &SessionKey) -> Result<Vec<(NoteNo, VersionNo, Placement)>> {
        let sql =
            "SELECT note, version, record FROM placements WHERE tenant = ? AND session = ? ORDER BY version";
        let rows = self.read_session(key, move |db, tenant, session| db.rows(sql, (tenant, session))).await?;
        Ok(rows.into_iter().map(|(note, version, Json(placement))| (note, version, placement)).collect())
    }

    async fn run(&self, key: &SessionKey, run: RunNo) -> Result<Option<Run>> {
        let sql = "SELECT record FROM runs WHERE tenant = ? AND session = ? AND number = ?";
        self.read_session(key, move |db, tenant, session| db.record(sql, (tenant, session, run))).await
    }

    async fn steps(&self, key: &SessionKey, run: RunNo, after_seq: u32, limit: u32) -> Result<Vec<Step>> {
        let sql = "SELECT record FROM steps WHERE tenant = ? AND session = ? AND run = ? AND seq > ? ORDER BY seq LIMIT ?";
        self.read_session(key, move |db, tenant, session| {
            db.records(sql, (tenant, session, run, after_seq, limit))
        })
        .await
    }

    async fn blob(&self, key: &SessionKey, hash: Hash) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT content FROM blob_users JOIN blobs USING (tenant, hash)
                   WHERE tenant = ? AND session = ? AND hash = ?";
        self.read_session(key, move |db, tenant, session| db.value(sql, (tenant, session, hash))).await
    }

    async fn events(&self, tenant: &TenantId, query: EventQuery) -> Result<EventPage> {
        let tenant = tenant.clone();
        self.readers.read(move |db| read::events(db, &tenant, query)).await
    }

    async fn receipt(&self, tenant: &TenantId, key: Hash) -> Result<Option<Receipt>> {
        let params = (tenant.clone(), key, self.now().as_millisecond());
        let sql = "SELECT record FROM receipts WHERE tenant = ? AND key = ? AND expires_at > ?";
        self.readers.read(move |db| db.record(sql, params)).await
    }

    async fn viewer(&self, credential: ViewerCredential) -> Result<Option<(SessionKey, Viewer)>> {
        let (sql, value) = match credential {
            ViewerCredential::Secret(hash) => (
                "SELECT tenant, session, record FROM viewers WHERE secret = ? AND expires_at > ?",
                hash.to_string(),
            ),
            ViewerCredential::Grant(grant) => {
                ("SELECT tenant, session, record FROM viewers WHERE grant_host = ? AND expires_at > ?", grant)
            }
        };
        let params = (value, self.now().as_millisecond());
        let mut rows = self.readers.read(move |db| db.rows(sql, params)).await?;
        Ok(rows.pop().map(|(tenant, session, Json(viewer))| (SessionKey { tenant, session }, viewer)))
    }

    async fn open_sessions(&self) -> Result<Vec<(SessionKey, SessionRecord)>> {
        let rows = self
            .readers
            .read(|db| db.rows("SELECT tenant, id, record FROM sessions WHERE is_open", []))
            .await?;
        Ok(rows
            .into_iter()
            .map(|(tenant, session, Json(record))| (SessionKey { tenant, session }, record))
            .collect())
    }

    async fn overdue_runs(&self) -> Result<Vec<SessionKey>> {
        let now = self.now().as_millisecond();
        let sql = "SELECT tenant, session FROM runs WHERE deadline <= ? LIMIT 1000";
        let rows = self.readers.read(move |db| db.rows(sql, [now])).await?;
        Ok(rows.into_iter().map(|(tenant, session)| SessionKey { tenant, session }).collect())
    }

    async fn remove_expired(&self) -> Result<()> {
        let now = self.now().as_millisecond();
        let remove = move |db: &Connection| {
            db.change("DELETE FROM receipts WHERE expires_at <= ?", [now])?;
            db.change("DELETE FROM viewers WHERE expires_at <= ?", [now]).map(drop)
        };
        self.writer.write(remove).await
    }
}
