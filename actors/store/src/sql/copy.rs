//! Copies a session from one database into a tenant of another.

use super::{
    SqlStore,
    blobs::WHOLE,
    commit, events, objects,
    statement::{Row, in_session, sql},
    tables::tables,
};
use crate::*;

impl SqlStore {
    /// Copies all of it or none, with `record` in place of its own. Its ids stay, and its events go to
    /// the end of the tenant's log. `false` if it is there already. Nothing may change it meanwhile.
    pub async fn copy_session(
        &self,
        key: &SessionKey,
        record: SessionRecord,
        target: &Self,
        tenant: &TenantId,
    ) -> Result<bool> {
        if target.tenant_of(key.session).await?.is_some() {
            return Ok(false);
        }
        let copied = SessionKey { tenant: tenant.clone(), session: key.session };
        events::settle(self, &key.tenant).await?;
        let log = "SELECT record FROM events WHERE tenant = $1 AND session = $2 ORDER BY seq";
        let events = self.all(in_session(key, log), Row::record).await?;
        let mut transaction =
            commit::creating(&copied, &record, Commit { writes: Vec::new(), events }, target.now());

        let blobs =
            "SELECT DISTINCT hash FROM blob_users WHERE tenant = $1 AND session = $2 AND purpose <> 'source'";
        for hash in self.all(in_session(key, blobs), Row::take).await? {
            let bytes = self.blob_part(key, hash, WHOLE).await?.ok_or(StoreError::NoSession)?;
            objects::add_blob(&mut transaction, &target.stage(tenant, hash, bytes).await?);
        }
        for copy in tables().iter().filter_map(|table| table.copy.as_ref()) {
            let rows = self.read(in_session(key, &copy.read)).await?.into_iter().map(Row::into_values);
            transaction.statements.extend(rows.map(|row| sql(&copy.insert).bind(tenant).bind_all(row)));
        }
        target.write(transaction).await.map(|_| true)
    }
}
