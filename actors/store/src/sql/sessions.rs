use std::{collections::HashMap, ops::Range, sync::Arc};

use async_trait::async_trait;

use super::{
    SqlStore, blobs, commit, events, listing, objects,
    statement::{Row, among, in_session, sql},
    transaction::{Scope, Transaction},
    upkeep,
};
use crate::{content::Content, *};

fn key(row: &mut Row) -> Result<SessionKey> {
    Ok(SessionKey { tenant: row.take()?, session: row.take()? })
}

#[async_trait]
impl Store for SqlStore {
    fn now(&self) -> Timestamp {
        self.database.now()
    }

    async fn ping(&self) -> Result<()> {
        self.database.ping().await
    }

    async fn create(&self, key: &SessionKey, session: SessionRecord, first: Commit) -> Result<()> {
        self.write(commit::creating(key, &session, first, self.now())).await.map(drop)
    }

    async fn claim(&self, key: &SessionKey) -> Result<Option<(Epoch, SessionRecord)>> {
        let raise =
            "UPDATE sessions SET epoch = epoch + 1 WHERE tenant = $1 AND id = $2 RETURNING epoch, record";
        let raise =
            Transaction::new(&key.tenant, [in_session(key, raise)]).within(Scope::Session(key.session));
        let claimed = self.write(raise).await?.pop();
        claimed.map(|mut row| Ok((row.take()?, row.record()?))).transpose()
    }

    async fn epoch(&self, key: &SessionKey) -> Result<Option<Epoch>> {
        self.one(in_session(key, "SELECT epoch FROM sessions WHERE tenant = $1 AND id = $2"), Row::take).await
    }

    async fn session(&self, key: &SessionKey) -> Result<Option<SessionRecord>> {
        self.one(in_session(key, "SELECT record FROM sessions WHERE tenant = $1 AND id = $2"), Row::record)
            .await
    }

    async fn tenant_of(&self, session: SessionId) -> Result<Option<TenantId>> {
        self.one(sql("SELECT tenant FROM sessions WHERE id = $1").bind(session), Row::take).await
    }

    async fn commit(&self, key: &SessionKey, epoch: Epoch, next: Commit) -> Result<()> {
        let deletes = next.writes.iter().any(|write| matches!(write, Write::DeleteSession));
        self.write(commit::fenced(key, epoch, next, self.now())).await?;
        if deletes {
            objects::free_space(self, &key.tenant).await;
        }
        Ok(())
    }

    async fn sessions(
        &self,
        tenant: &TenantId,
        offset: u32,
        limit: u32,
    ) -> Result<Vec<(SessionId, SessionRecord)>> {
        let query = "SELECT id, record FROM sessions WHERE tenant = $1 ORDER BY updated_at DESC, id LIMIT $2 OFFSET $3";
        self.all(sql(query).bind(tenant).bind(limit).bind(offset), |row| Ok((row.take()?, row.record()?)))
            .await
    }

    async fn find_sessions(&self, tenant: &TenantId, query: SessionQuery) -> Result<SessionPage> {
        listing::page(self, tenant, query).await
    }

    async fn session_of_file(&self, tenant: &TenantId, path: &str) -> Result<Option<SessionId>> {
        let query = "SELECT id FROM sessions WHERE tenant = $1 AND file_path = $2";
        self.one(sql(query).bind(tenant).bind(path), Row::take).await
    }

    async fn versions(&self, key: &SessionKey, first: VersionNo, limit: u32) -> Result<Vec<Version>> {
        let query = "SELECT record FROM versions WHERE tenant = $1 AND session = $2 AND number >= $3
                     ORDER BY number LIMIT $4";
        self.all(in_session(key, query).bind(first).bind(limit), Row::record).await
    }

    async fn forks(&self, key: &SessionKey) -> Result<Vec<VersionNo>> {
        let query =
            "SELECT number FROM versions WHERE tenant = $1 AND session = $2 AND is_fork = 1 ORDER BY number";
        self.all(in_session(key, query), Row::take).await
    }

    async fn content(&self, key: &SessionKey, version: VersionNo) -> Result<Option<Vec<u8>>> {
        let query = "WITH RECURSIVE chain (number, parent, is_delta) AS (
                         SELECT number, parent, is_delta FROM versions WHERE tenant = $1 AND session = $2 AND number = $3
                         UNION ALL
                         SELECT v.number, v.parent, v.is_delta FROM chain CROSS JOIN versions AS v
                         WHERE chain.is_delta = 1 AND v.tenant = $1 AND v.session = $2 AND v.number = chain.parent
                           AND v.number < chain.number
                     )
                     SELECT v.is_delta, v.content, v.record FROM chain CROSS JOIN versions AS v
                     WHERE v.tenant = $1 AND v.session = $2 AND v.number = chain.number ORDER BY v.number";
        let mut rows = self.read(in_session(key, query).bind(version)).await?;
        let chain = rows.iter_mut().map(|row| Ok(Content { is_delta: row.take()?, frame: row.take()? }));
        let chain: Vec<_> = chain.collect::<Result<_>>()?;
        let Some(record) = rows.last_mut().map(Row::record::<Version>).transpose()? else { return Ok(None) };

        let unpack =
            move || Content::unpack(Vec::new(), chain).filter(|bytes| Hash::of(bytes) == record.hash);
        let bytes = tokio::task::spawn_blocking(unpack).await.ok().flatten();
        let damaged = || StoreError::Corrupt(format!("{} does not match its hash", key.session.id(version)));
        bytes.ok_or_else(damaged).map(Some)
    }

    async fn edits(&self, key: &SessionKey, version: VersionNo) -> Result<Option<Edits>> {
        let query = "SELECT edit FROM versions WHERE tenant = $1 AND session = $2 AND number = $3 AND edit IS NOT NULL";
        self.one(in_session(key, query).bind(version), Row::record).await
    }

    async fn joined_files(&self, key: &SessionKey) -> Result<Vec<JoinedFile>> {
        let query = "SELECT record FROM joined_files WHERE tenant = $1 AND session = $2 ORDER BY number";
        self.all(in_session(key, query), Row::record).await
    }

    async fn head_reply(&self, key: &SessionKey) -> Result<Option<String>> {
        let query =
            "SELECT head_reply FROM sessions WHERE tenant = $1 AND id = $2 AND head_reply IS NOT NULL";
        self.one(in_session(key, query), Row::take).await
    }

    async fn notes(&self, key: &SessionKey) -> Result<Vec<Note>> {
        let query = "SELECT record FROM notes WHERE tenant = $1 AND session = $2 ORDER BY number";
        self.all(in_session(key, query), Row::record).await
    }

    async fn placements(&self, key: &SessionKey) -> Result<Vec<(NoteNo, VersionNo, Placement)>> {
        let query = "SELECT note, version, record FROM placements WHERE tenant = $1 AND session = $2 ORDER BY version";
        self.all(in_session(key, query), |row| Ok((row.take()?, row.take()?, row.record()?))).await
    }

    async fn shifts(&self, key: &SessionKey) -> Result<Vec<(VersionNo, Vec<Shift>)>> {
        let query = "SELECT version, record FROM shifts WHERE tenant = $1 AND session = $2 ORDER BY version";
        self.all(in_session(key, query), |row| Ok((row.take()?, row.record()?))).await
    }

    async fn last_seqs(&self, tenants: &[TenantId]) -> Result<HashMap<TenantId, u64>> {
        let query = among!(self, "SELECT id, last_seq + unsettled_events FROM tenants_now WHERE id", "$1");
        let query = query.bind_record(&Vec::from_iter(tenants.iter().map(TenantId::as_str)));
        Ok(self.all(query, |row| Ok((row.take()?, row.take()?))).await?.into_iter().collect())
    }

    async fn run(&self, key: &SessionKey, run: RunNo) -> Result<Option<Run>> {
        let query = "SELECT record FROM runs WHERE tenant = $1 AND session = $2 AND number = $3";
        self.one(in_session(key, query).bind(run), Row::record).await
    }

    async fn steps(&self, key: &SessionKey, run: RunNo, after_seq: u32, limit: u32) -> Result<Vec<Step>> {
        let query = "SELECT record FROM steps WHERE tenant = $1 AND session = $2 AND run = $3 AND seq > $4
                     ORDER BY seq LIMIT $5";
        self.all(in_session(key, query).bind(run).bind(after_seq).bind(limit), Row::record).await
    }

    async fn stage(&self, tenant: &TenantId, hash: Hash, bytes: Arc<[u8]>) -> Result<Blob> {
        Ok(Blob { hash, staged: objects::stage(self, tenant, hash, bytes).await? })
    }

    async fn blob(&self, key: &SessionKey, hash: Hash) -> Result<Option<Vec<u8>>> {
        Ok(blobs::read(self, key, hash, blobs::WHOLE).await?.map(Vec::from))
    }

    async fn blob_size(&self, key: &SessionKey, hash: Hash) -> Result<Option<u64>> {
        let query = "SELECT coalesce(size, length(content)) FROM blob_users JOIN blobs USING (tenant, hash)
                     WHERE tenant = $1 AND session = $2 AND hash = $3
                     UNION ALL SELECT size FROM deltas WHERE tenant = $1 AND session = $2 AND hash = $3 LIMIT 1";
        self.one(in_session(key, query).bind(hash), Row::take).await
    }

    async fn blob_part(&self, key: &SessionKey, hash: Hash, part: Range<u64>) -> Result<Option<Arc<[u8]>>> {
        Ok(blobs::read(self, key, hash, part).await?.map(|bytes| bytes[..].into()))
    }

    async fn events(&self, tenant: &TenantId, query: EventQuery) -> Result<EventPage> {
        events::page(self, tenant, query).await
    }

    async fn receipt(&self, tenant: &TenantId, key: Hash) -> Result<Option<Receipt>> {
        let query = "SELECT record FROM receipts WHERE tenant = $1 AND key = $2 AND expires_at > $3";
        self.one(sql(query).bind(tenant).bind(key).bind(self.now()), Row::record).await
    }

    async fn open_sessions(&self) -> Result<Vec<(SessionKey, SessionRecord)>> {
        let query = "SELECT tenant, id, record FROM sessions WHERE tenant = $1 AND is_open = 1";
        self.all(sql(query).bind(&TenantId::local()), |row| Ok((key(row)?, row.record()?))).await
    }

    async fn overdue_runs(&self) -> Result<Vec<SessionKey>> {
        self.all(
            sql("SELECT tenant, session FROM runs WHERE deadline <= $1 LIMIT 1000").bind(self.now()),
            key,
        )
        .await
    }

    async fn remove_expired(&self) -> Result<()> {
        upkeep::remove_expired_rows(self).await.and(objects::sweep_all(self).await)
    }
}
