//! Copies a session from one database into a tenant of another.

use super::{
    SqlStore, commit,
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
        let log = "SELECT record FROM events WHERE tenant = $1 AND session = $2 ORDER BY seq";
        let events = self.all(in_session(key, log), Row::record).await?;
        let mut statements =
            commit::creating(&copied, &record, Commit { writes: Vec::new(), events }, target.now());

        let blobs = (
            "SELECT hash, content FROM blobs WHERE tenant = $1
             AND hash IN (SELECT hash FROM blob_users WHERE tenant = $1 AND session = $2)",
            commit::INSERT_BLOB,
        );
        let copies = tables().iter().filter_map(|table| table.copy.as_ref());
        let copies: Vec<_> = copies.map(|copy| (&*copy.read, &*copy.insert)).chain([blobs]).collect();
        for (read, insert) in copies {
            let rows = self.read(in_session(key, read)).await?.into_iter().map(Row::into_values);
            statements.extend(rows.map(|row| sql(insert).bind(tenant).bind_all(row)));
        }

        let size = in_session(key, "SELECT bytes FROM sessions WHERE tenant = $1 AND id = $2");
        let bytes: u64 = self.one(size, Row::take).await?.ok_or(StoreError::NoSession)?;
        statements.push(
            in_session(&copied, "UPDATE sessions SET bytes = $3 WHERE tenant = $1 AND id = $2").bind(bytes),
        );
        statements.push(commit::counting_bytes(tenant, bytes));
        target.write(statements).await.map(|_| true)
    }
}
