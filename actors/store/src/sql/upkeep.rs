use async_trait::async_trait;

use super::{
    SqlStore, events, export, objects,
    statement::{Row, sql},
    transaction::Transaction,
};
use crate::*;

/// Keeps each transaction short, since the tenant's others wait for it.
const AT_ONCE: u32 = 1000;

/// The uses of blobs that are over. `$2` and `$3` are the times for renders and for attachments.
macro_rules! lapsed {
    () => {
        "tenant = $1 AND (purpose = 'render' AND at < $2 OR purpose = 'attachment' AND at < $3 AND NOT EXISTS (
             SELECT 1 FROM notes WHERE notes.tenant = $1 AND notes.session = blob_users.session
             AND notes.record LIKE '%' || blob_users.hash || '%'))"
    };
}

/// Tenant by tenant, as every write is. One that fails does not keep the others from their turn.
pub(super) async fn remove_expired_rows(store: &SqlStore) -> Result<()> {
    let holders = "SELECT tenant FROM receipts WHERE expires_at <= $1
                   UNION SELECT tenant FROM viewers WHERE expires_at <= $1
                   UNION SELECT tenant FROM credentials WHERE expires_at <= $1";
    let removals = [
        "DELETE FROM receipts WHERE tenant = $1 AND expires_at <= $2",
        "DELETE FROM viewers WHERE tenant = $1 AND expires_at <= $2",
        "DELETE FROM credentials WHERE tenant = $1 AND expires_at <= $2",
    ];
    let (now, mut outcome) = (store.now(), Ok(()));
    for tenant in store.all(sql(holders).bind(now), Row::take::<TenantId>).await? {
        let statements = removals.map(|removal| sql(removal).bind(&tenant).bind(now));
        outcome = outcome.and(store.write(Transaction::new(&tenant, statements)).await.map(drop));
    }
    outcome
}

#[async_trait]
impl Upkeep for SqlStore {
    async fn retention(&self, tenant: &TenantId) -> Result<Retention> {
        let query = sql("SELECT retention FROM tenants WHERE id = $1 AND retention IS NOT NULL");
        Ok(self.one(query.bind(tenant), Row::record).await?.unwrap_or_default())
    }

    async fn remove_events(&self, tenant: &TenantId, before: Timestamp) -> Result<()> {
        events::settle(self, tenant).await?;
        let last_old =
            "SELECT seq FROM (SELECT seq, at FROM events WHERE tenant = $1 ORDER BY seq LIMIT $3) AS oldest
                        WHERE at < $2 ORDER BY seq DESC LIMIT 1";
        let removals = [
            "DELETE FROM events WHERE tenant = $1 AND seq <= $2",
            "UPDATE tenants SET expired_seq = $2 WHERE id = $1 AND expired_seq < $2",
        ];
        while let Some(seq) =
            self.one(sql(last_old).bind(tenant).bind(before).bind(AT_ONCE), Row::take::<u64>).await?
        {
            let statements = removals.map(|removal| sql(removal).bind(tenant).bind(seq));
            self.write(Transaction::new(tenant, statements)).await?;
        }
        Ok(())
    }

    async fn remove_audit(&self, tenant: &TenantId, before: Timestamp) -> Result<()> {
        loop {
            let oldest = self.audit_log(tenant, 0, AT_ONCE).await?.into_iter();
            let Some((seq, _)) = oldest.take_while(|(_, entry)| entry.at < before).last() else {
                return Ok(());
            };
            let removal = sql("DELETE FROM audit WHERE tenant = $1 AND seq <= $2").bind(tenant).bind(seq);
            self.write(Transaction::new(tenant, [removal])).await?;
        }
    }

    async fn remove_images(
        &self,
        tenant: &TenantId,
        rendered_before: Option<Timestamp>,
        attached_before: Timestamp,
    ) -> Result<()> {
        let of_lapsed = |text| sql(text).bind(tenant).bind(rendered_before).bind(attached_before);
        let holders = of_lapsed(concat!("SELECT DISTINCT session FROM blob_users WHERE ", lapsed!()));
        for session in self.all(holders, Row::take::<SessionId>).await? {
            let removal = of_lapsed(concat!("DELETE FROM blob_users WHERE session = $4 AND ", lapsed!()));
            self.write(Transaction::new(tenant, [removal.bind(session)])).await?;
        }
        let unused = "DELETE FROM blobs WHERE tenant = $1 AND hash IN (
                          SELECT hash FROM blobs AS blob WHERE tenant = $1 AND NOT EXISTS (
                              SELECT 1 FROM blob_users WHERE tenant = $1 AND hash = blob.hash)
                          LIMIT $2) RETURNING 1";
        let removal = || Transaction::new(tenant, [sql(unused).bind(tenant).bind(AT_ONCE)]);
        while !self.write(removal()).await?.is_empty() {}
        objects::free_space(self, tenant).await;
        Ok(())
    }

    async fn idle_sessions(&self, tenant: &TenantId, since: Timestamp) -> Result<Vec<SessionId>> {
        let query =
            "SELECT id FROM sessions WHERE tenant = $1 AND updated_at < $2 ORDER BY updated_at LIMIT $3";
        self.all(sql(query).bind(tenant).bind(since).bind(AT_ONCE), Row::take).await
    }

    async fn export(&self, tenant: &TenantId, cursor: Option<&str>) -> Result<Option<ExportPage>> {
        events::settle(self, tenant).await?;
        export::page(self, tenant, cursor).await
    }
}
