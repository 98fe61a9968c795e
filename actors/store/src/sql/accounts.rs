use async_trait::async_trait;

use super::{
    SqlStore, commit,
    statement::{Row, Statement, sql},
};
use crate::*;

fn tenant_and_usage(row: &mut Row) -> Result<(Tenant, Usage)> {
    Ok((row.record()?, Usage { sessions: row.take()?, bytes: row.take()? }))
}

fn of_write(tenant: &TenantId, write: AccountWrite, now: Timestamp) -> Vec<Statement> {
    let of = |text| sql(text).bind(tenant);
    let with = |statement: Statement, record: &Tenant| {
        statement.bind(record.quotas.sessions).bind(record.quotas.bytes).bind_record(record)
    };
    vec![match write {
        AccountWrite::CreateTenant(record) => with(
            of("INSERT INTO tenants (id, max_sessions, max_bytes, record) VALUES ($1, $2, $3, $4)"),
            &record,
        ),
        AccountWrite::UpdateTenant(record) => with(
            of("UPDATE tenants SET max_sessions = $2, max_bytes = $3, record = $4 WHERE id = $1"),
            &record,
        ),
        AccountWrite::DeleteTenant => of("DELETE FROM tenants WHERE id = $1"),
        AccountWrite::Retention(retention) => {
            of("UPDATE tenants SET retention = $2 WHERE id = $1").bind_record(&retention)
        }
        AccountWrite::Credential(credential) => {
            let session = if let Grant::Link { session } = credential.grant { Some(session) } else { None };
            let insert = of("INSERT INTO credentials (tenant, session, secret, id, created_at, expires_at, record)
                             VALUES ($1, $2, $3, $4, $5, $6, $7)
                             ON CONFLICT (secret) DO UPDATE SET expires_at = excluded.expires_at, record = excluded.record")
                .bind(session)
                .bind(credential.secret)
                .bind(&*credential.id)
                .bind(credential.created_at)
                .bind(credential.expires_at)
                .bind_record(&credential);
            // The lock keeps a link from being made while its review is being closed.
            let is_open =
                "UPDATE sessions SET bytes = bytes WHERE tenant = $1 AND id = $2 AND is_open = 1 RETURNING 1";
            let check = session.map(|session| of(is_open).bind(session).or_refuse(StoreError::NoSession));
            return check.into_iter().chain([insert]).collect();
        }
        AccountWrite::Revoke(id) => of("DELETE FROM credentials WHERE tenant = $1 AND id = $2").bind(id),
        AccountWrite::RevokeSecret(secret) => {
            of("DELETE FROM credentials WHERE tenant = $1 AND secret = $2").bind(secret)
        }
        AccountWrite::Receipt(id, receipt) => commit::of_receipt(tenant, None, id, &receipt, now),
        AccountWrite::Audit(entry) => return commit::of_audit(tenant, &entry).into(),
    }]
}

#[async_trait]
impl Accounts for SqlStore {
    async fn administer(&self, tenant: &TenantId, writes: Vec<AccountWrite>) -> Result<()> {
        let is_new = matches!(writes.first(), Some(AccountWrite::CreateTenant(_)));
        let mut statements = Vec::from_iter((!is_new).then(|| commit::tenant_exists(tenant)));
        statements.extend(writes.into_iter().flat_map(|write| of_write(tenant, write, self.now())));
        self.write(statements).await.map(drop)
    }

    async fn tenant(&self, tenant: &TenantId) -> Result<Option<(Tenant, Usage)>> {
        self.one(
            sql("SELECT record, sessions, bytes FROM tenants WHERE id = $1").bind(tenant),
            tenant_and_usage,
        )
        .await
    }

    async fn tenants(&self, after: &str, limit: u32) -> Result<Vec<(TenantId, Tenant, Usage)>> {
        let query = "SELECT id, record, sessions, bytes FROM tenants WHERE id > $1 ORDER BY id LIMIT $2";
        let read = |row: &mut Row| {
            let (id, (tenant, usage)) = (row.take()?, tenant_and_usage(row)?);
            Ok((id, tenant, usage))
        };
        self.all(sql(query).bind(after).bind(limit), read).await
    }

    async fn largest_tenants(&self, limit: u32) -> Result<Vec<(TenantId, Usage)>> {
        let query =
            sql("SELECT id, sessions, bytes FROM tenants ORDER BY bytes DESC, id LIMIT $1").bind(limit);
        self.all(query, |row| Ok((row.take()?, Usage { sessions: row.take()?, bytes: row.take()? }))).await
    }

    async fn credentials_with_id(&self, id: &str) -> Result<Vec<(TenantId, Credential)>> {
        let query = "SELECT tenant, record FROM credentials WHERE id = $1 AND (expires_at IS NULL OR expires_at > $2) ORDER BY tenant";
        self.all(sql(query).bind(id).bind(self.now()), |row| Ok((row.take()?, row.record()?))).await
    }

    async fn credential(&self, secret: Hash) -> Result<Option<(TenantId, Credential)>> {
        let query = "SELECT tenant, record FROM credentials WHERE secret = $1 AND (expires_at IS NULL OR expires_at > $2)";
        self.one(sql(query).bind(secret).bind(self.now()), |row| Ok((row.take()?, row.record()?))).await
    }

    async fn credentials(&self, tenant: &TenantId) -> Result<Vec<Credential>> {
        let query = "SELECT record FROM credentials WHERE tenant = $1 AND (expires_at IS NULL OR expires_at > $2) ORDER BY id";
        self.all(sql(query).bind(tenant).bind(self.now()), Row::record).await
    }

    async fn audit_log(
        &self,
        tenant: &TenantId,
        after_seq: u64,
        limit: u32,
    ) -> Result<Vec<(u64, AuditEntry)>> {
        let query = "SELECT seq, record FROM audit WHERE tenant = $1 AND seq > $2 ORDER BY seq LIMIT $3";
        self.all(sql(query).bind(tenant).bind(after_seq).bind(limit), |row| Ok((row.take()?, row.record()?)))
            .await
    }
}
