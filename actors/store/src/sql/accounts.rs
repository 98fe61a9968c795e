use std::collections::HashMap;

use async_trait::async_trait;

use super::{
    SqlStore, commit, events,
    log::Log,
    look_up, objects,
    quota::{self, Charge},
    statement::{Row, Statement, among, sql},
    transaction::Transaction,
};
use crate::*;

fn tenant_and_usage(row: &mut Row) -> Result<(Tenant, Usage)> {
    Ok((row.record()?, Usage { sessions: row.take()?, bytes: row.take()? }))
}

/// The condition that the credential `c` works at the time `$1`.
macro_rules! works {
    () => {
        "(c.expires_at IS NULL OR c.expires_at > $1) AND (c.source IS NULL OR EXISTS (
             SELECT 1 FROM credentials AS s WHERE s.tenant = c.tenant AND s.id = c.source
             AND s.kind IN ('key', 'member') AND (s.expires_at IS NULL OR s.expires_at > $1)))"
    };
}

/// Those of tenant `$2` that have one of two kinds, after a time and an id, and meet the condition.
macro_rules! listed {
    ($condition:literal) => {
        concat!(
            "SELECT record FROM credentials AS c WHERE tenant = $2 AND kind IN ($3, $4) AND (created_at, id) > ($5, $6) AND ",
            $condition,
            works!(),
            " ORDER BY created_at, id LIMIT $7"
        )
    };
}

/// The viewer that has `$2` in this column, with its credential.
macro_rules! admitted {
    ($column:literal) => {
        concat!(
            "SELECT v.tenant, v.session, v.record, c.record FROM viewers AS v JOIN credentials AS c ON c.secret = v.credential
             WHERE v.", $column, " = $2 AND v.expires_at > $1 AND ",
            works!()
        )
    };
}

/// Finds no row if tenant `$2` has `$3` of this kind. They are counted only once it may have that many.
macro_rules! count_one_more {
    ($kind:literal) => {
        concat!(
            "UPDATE tenants SET ", $kind, "s_at_most = 1 + ", count_one_more!(so_far $kind),
            " WHERE id = $2 AND ", count_one_more!(so_far $kind), " < $3 RETURNING 1"
        )
    };
    (so_far $kind:literal) => {
        concat!(
            "CASE WHEN ", $kind, "s_at_most < $3 THEN ", $kind, "s_at_most ELSE (
                 SELECT count(*) FROM credentials AS c WHERE c.tenant = $2 AND c.kind = '", $kind, "' AND ", works!(), ") END"
        )
    };
}

fn kind(credential: &Credential) -> &'static str {
    match credential.grant {
        Grant::Key { .. } if credential.superseded => "old_key",
        Grant::Key { .. } => "key",
        Grant::Member { .. } => "member",
        Grant::SignIn => "sign_in",
        Grant::Connection { .. } => "connection",
        Grant::ShareLink { .. } => "share_link",
        Grant::ReviewLink { .. } => "review_link",
        Grant::OwnLink { .. } => "own_link",
    }
}

pub(super) fn of_credential(tenant: &TenantId, credential: &Credential) -> Statement {
    sql("INSERT INTO credentials (tenant, session, secret, id, kind, source, is_admin, created_at, expires_at, record)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)")
    .bind(tenant)
    .bind(credential.grant.session())
    .bind(credential.secret)
    .bind(&*credential.id)
    .bind(kind(credential))
    .bind(credential.source.as_deref())
    .bind(credential.grant.is_admin())
    .bind(credential.created_at)
    .bind(credential.expires_at)
    .bind_record(credential)
}

fn require(tenant: &TenantId, secret: Hash, now: Timestamp) -> Statement {
    let query = concat!("SELECT 1 FROM credentials AS c WHERE tenant = $2 AND secret = $3 AND ", works!());
    sql(query).bind(now).bind(tenant).bind(secret).or_refuse(StoreError::Revoked)
}

fn require_open_review(tenant: &TenantId, write: &AccountWrite) -> Option<Statement> {
    let session = match write {
        AccountWrite::Credential(credential) => credential.grant.session()?,
        AccountWrite::Admit(session, ..) => *session,
        _ => return None,
    };
    let is_open = "SELECT 1 FROM sessions WHERE tenant = $1 AND id = $2 AND is_open = 1";
    Some(sql(is_open).bind(tenant).bind(session).or_refuse(StoreError::NoSession))
}

fn of_write(tenant: &TenantId, write: AccountWrite, log: &mut Log, now: Timestamp) -> Vec<Statement> {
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
            of(
                "UPDATE tenants SET max_sessions = $2, max_bytes = $3, record = $4, overdrafts = 0 WHERE id = $1",
            ),
            &record,
        ),
        AccountWrite::DeleteTenant => of("DELETE FROM tenants WHERE id = $1"),
        AccountWrite::Retention(retention) => {
            of("UPDATE tenants SET retention = $2 WHERE id = $1").bind_record(&retention)
        }
        AccountWrite::Require(secret) => require(tenant, secret, now),
        AccountWrite::RequireAdmin { members_count, until } => {
            of("SELECT 1 FROM credentials WHERE tenant = $1 AND kind IN ('key', $2) AND is_admin = 1
                AND (expires_at IS NULL OR expires_at >= $3) LIMIT 1")
            .bind(if members_count { "member" } else { "key" })
            .bind(until)
            .or_refuse(StoreError::LastAdmin)
        }
        AccountWrite::RoomForMember { most } => sql(count_one_more!("member"))
            .bind(now)
            .bind(tenant)
            .bind(most)
            .or_refuse(StoreError::Quota("members")),
        AccountWrite::RoomForShareLink { most } => sql(count_one_more!("share_link"))
            .bind(now)
            .bind(tenant)
            .bind(most)
            .or_refuse(StoreError::Quota("share_links")),
        AccountWrite::RoomForKey { most } => {
            let has_room = concat!(
                "SELECT 1 WHERE (SELECT count(*) FROM credentials AS c WHERE c.tenant = $2 AND c.kind = 'key' AND ",
                works!(),
                ") < $3"
            );
            sql(has_room).bind(now).bind(tenant).bind(most).or_refuse(StoreError::Quota("api_keys"))
        }
        AccountWrite::Credential(credential) => of_credential(tenant, &credential),
        AccountWrite::Supersede(key) => {
            of("UPDATE credentials SET kind = 'old_key', expires_at = $3, record = $4
                WHERE tenant = $1 AND secret = $2 AND kind = 'key' RETURNING 1")
            .bind(key.secret)
            .bind(key.expires_at)
            .bind_record(&Credential { superseded: true, ..key })
            .or_refuse(StoreError::KeyChanged)
        }
        AccountWrite::Revoke(id) => {
            // With an `OR`, a planner may read all of the tenant's.
            let removals = [
                "DELETE FROM credentials WHERE tenant = $1 AND id = $2",
                "DELETE FROM credentials WHERE tenant = $1 AND source = $2",
            ];
            return removals.map(|removal| of(removal).bind(&*id)).into();
        }
        AccountWrite::RevokeSecrets(id) => {
            of("DELETE FROM credentials WHERE tenant = $1 AND id = $2").bind(id)
        }
        AccountWrite::RevokeSecret(secret) => {
            of("DELETE FROM credentials WHERE tenant = $1 AND secret = $2").bind(secret)
        }
        AccountWrite::Admit(session, credential, viewer) => {
            let insert = of(
                "INSERT INTO viewers (tenant, session, secret, grant_host, credential, expires_at, record)
                             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            )
            .bind(session)
            .bind(viewer.secret)
            .bind(&*viewer.grant)
            .bind(credential)
            .bind(viewer.expires_at)
            .bind_record(&viewer);
            let trim = quota::trim_viewers(tenant, credential, viewer.secret);
            return vec![require(tenant, credential, now), insert, trim];
        }
        AccountWrite::Viewer(viewer) => {
            of("UPDATE viewers SET record = $3 WHERE tenant = $1 AND secret = $2")
                .bind(viewer.secret)
                .bind_record(&viewer)
        }
        AccountWrite::Receipt(id, receipt) => commit::of_receipt(tenant, None, id, &receipt, now),
        AccountWrite::Outbox(write) => return super::outbox::of_write(tenant, *write, now),
        AccountWrite::Audit(entry) => {
            log.add_audit(&entry);
            return Vec::new();
        }
    }]
}

#[async_trait]
impl Accounts for SqlStore {
    async fn administer(&self, tenant: &TenantId, writes: Vec<AccountWrite>) -> Result<()> {
        let is_new = matches!(writes.first(), Some(AccountWrite::CreateTenant(_)));
        let deletes = writes.iter().any(|write| matches!(write, AccountWrite::DeleteTenant));
        let charge = Charge::of(&writes);
        let mut statements: Vec<_> =
            writes.iter().filter_map(|write| require_open_review(tenant, write)).collect();
        statements.extend((!is_new).then(|| commit::tenant_exists(tenant)));
        statements.extend((charge == Charge::Overdraft).then(|| quota::count_overdraft(tenant)));
        let mut log = Log::default();
        statements.extend(writes.into_iter().flat_map(|write| of_write(tenant, write, &mut log, self.now())));
        let is_limited = charge == Charge::Limited;
        self.write(Transaction { log, is_limited, ..Transaction::new(tenant, statements) }).await?;
        if deletes {
            objects::free_space(self, tenant).await;
        }
        Ok(())
    }

    async fn tenant(&self, tenant: &TenantId) -> Result<Option<(Tenant, Usage)>> {
        self.one(
            sql("SELECT record, sessions, bytes FROM tenants_now WHERE id = $1").bind(tenant),
            tenant_and_usage,
        )
        .await
    }

    async fn tenants(&self, after: &str, limit: u32) -> Result<Vec<(TenantId, Tenant, Usage)>> {
        let query = "SELECT id, record, sessions, bytes FROM tenants_now WHERE id > $1 ORDER BY id LIMIT $2";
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
        let query = concat!(
            "SELECT tenant, record FROM credentials AS c WHERE id = $2 AND ",
            works!(),
            " ORDER BY tenant"
        );
        self.all(sql(query).bind(self.now()).bind(id), |row| Ok((row.take()?, row.record()?))).await
    }

    async fn own_credentials_with_id(&self, tenant: &TenantId, id: &str) -> Result<Vec<Credential>> {
        let query =
            concat!("SELECT record FROM credentials AS c WHERE tenant = $2 AND id = $3 AND ", works!());
        self.all(sql(query).bind(self.now()).bind(tenant).bind(id), Row::record).await
    }

    async fn credentials_from(&self, tenant: &TenantId, source: &str) -> Result<Vec<Credential>> {
        let query =
            concat!("SELECT record FROM credentials AS c WHERE tenant = $2 AND source = $3 AND ", works!());
        self.all(sql(query).bind(self.now()).bind(tenant).bind(source), Row::record).await
    }

    async fn credential(&self, secret: Hash) -> Result<Option<(TenantId, Credential)>> {
        let query = concat!("SELECT tenant, record FROM credentials AS c WHERE secret = $2 AND ", works!());
        look_up::by_secret(self, secret, sql(query).bind(self.now()).bind(secret), |tenant, row| {
            Ok((tenant, row.record()?))
        })
        .await
    }

    async fn still_working(&self, secrets: &[Hash]) -> Result<HashMap<Hash, Option<Timestamp>>> {
        let query = among!(
            self,
            concat!("SELECT secret, expires_at FROM credentials AS c WHERE ", works!(), " AND secret"),
            "$2"
        );
        let query = query.bind(self.now()).bind_record(&Vec::from_iter(secrets.iter().map(Hash::to_string)));
        Ok(self.all(query, |row| Ok((row.take()?, row.take()?))).await?.into_iter().collect())
    }

    async fn credentials(&self, tenant: &TenantId, query: CredentialQuery) -> Result<Vec<Credential>> {
        let kinds = match query.which {
            Credentials::Keys => ["key"; 2],
            Credentials::Members => ["member"; 2],
            Credentials::ShareLinks => ["share_link"; 2],
            Credentials::GuestLinks => ["share_link", "review_link"],
            Credentials::OwnLinks => ["own_link"; 2],
        };
        let (created_at, id) = query.after.unwrap_or_default();
        let text = if query.session.is_some() { listed!("session = $8 AND ") } else { listed!("") };
        let statement = sql(text).bind(self.now()).bind(tenant).bind_all(kinds).bind(created_at).bind(id);
        self.all(statement.bind(query.limit).bind_all(query.session), Row::record).await
    }

    async fn viewer(&self, credential: ViewerCredential) -> Result<Option<Admission>> {
        let (secret, statement) = match credential {
            ViewerCredential::Secret(hash) => (hash, sql(admitted!("secret")).bind(self.now()).bind(hash)),
            ViewerCredential::Grant(grant) => (
                Hash::of_parts(&[b"grant", grant.as_bytes()]),
                sql(admitted!("grant_host")).bind(self.now()).bind(grant),
            ),
        };
        let read = |tenant, row: &mut Row| {
            let key = SessionKey { tenant, session: row.take()? };
            Ok(Admission { key, viewer: row.record()?, credential: row.record()? })
        };
        look_up::by_secret(self, secret, statement, read).await
    }

    async fn has_viewers(&self, tenant: &TenantId, secret: Hash) -> Result<bool> {
        let query = sql("SELECT 1 FROM viewers WHERE tenant = $1 AND credential = $2 LIMIT 1");
        Ok(!self.read(query.bind(tenant).bind(secret)).await?.is_empty())
    }

    async fn audit_log(
        &self,
        tenant: &TenantId,
        after_seq: u64,
        limit: u32,
    ) -> Result<Vec<(u64, AuditEntry)>> {
        events::settle(self, tenant).await?;
        let query = "SELECT seq, record FROM audit WHERE tenant = $1 AND seq > $2 ORDER BY seq LIMIT $3";
        self.all(sql(query).bind(tenant).bind(after_seq).bind(limit), |row| Ok((row.take()?, row.record()?)))
            .await
    }
}
