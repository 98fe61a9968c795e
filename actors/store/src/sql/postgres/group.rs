//! Transactions of one tenant, committed as one.

use std::{
    collections::BTreeMap,
    time::{Duration, SystemTime},
};

use deadpool_postgres::tokio_postgres::types::Type;
use tokio::time::timeout;

use super::{
    TIMEOUT,
    clock::Clock,
    failure::Failure,
    pipeline::{self, Query},
    pool::Pool,
};
use crate::{
    TenantId,
    sql::{
        statement::{Row, sql},
        transaction::{Scope, Transaction, insert_blob},
    },
};

/// A larger transaction has its tenant to itself, so that those which cannot see each other are small beside
/// the margin in `settle`.
pub(super) const LARGE: usize = 1 << 20;
/// What a large write may add to [`TIMEOUT`].
const SLOWEST_BYTES_PER_SECOND: usize = 4 << 20;

pub(super) fn time_limit(bytes: usize) -> Duration {
    TIMEOUT + Duration::from_secs((bytes / SLOWEST_BYTES_PER_SECOND) as u64)
}

/// All of the group or none of it. It gives the rows of each one's last statement.
pub(super) async fn commit(
    pool: &Pool,
    clock: &Clock,
    tenant: &TenantId,
    group: &[&Transaction],
) -> Result<Vec<Vec<Row>>, Failure> {
    let blobs: BTreeMap<_, _> = group.iter().flat_map(|member| &member.blobs).collect();
    let uploads = blobs.into_iter().map(|(hash, content)| insert_blob(tenant, hash, content));
    let lock = match group.iter().any(|member| member.scope == Scope::Tenant || member.size() > LARGE) {
        true => "SELECT lock_tenant($1)",
        false => "SELECT share_tenant($1)",
    };
    let opening: Vec<_> = uploads.chain([sql(lock).bind(tenant)]).collect();
    let statements = opening.iter().chain(group.iter().flat_map(|member| &member.statements));

    let connection = pool.get(Some(tenant)).await.map_err(Failure::Lost)?;
    let limit = time_limit(group.iter().map(|member| member.size()).sum());
    let closing =
        Closing::of(tenant, group, SystemTime::UNIX_EPOCH + clock.now().as_duration().unsigned_abs() + limit);
    let queries: Vec<_> = statements.map(Query::of).chain([closing.query()]).collect();
    let answer = timeout(limit, pipeline::transact(&connection, &queries)).await;

    let mut results = connection.release(answer)?.into_iter().skip(opening.len());
    let last_rows = |member: &&Transaction| {
        let rows = results.by_ref().take(member.statements.len()).last().unwrap_or_default();
        // It is committed, so this failure must not have it run again.
        pipeline::into_rows(&rows).map_err(|error| Failure::Lost(error.into()))
    };
    group.iter().map(last_rows).collect()
}

/// The arguments of `settle`, which adds a group's logs and bytes to its tenant.
struct Closing<'a> {
    tenant: &'a str,
    bytes: i64,
    new_sessions: i64,
    sessions: Vec<&'a str>,
    kinds: Vec<&'a str>,
    times: Vec<i64>,
    events: Vec<&'a str>,
    audits: Vec<&'a str>,
    is_limited: bool,
    must_wait: bool,
    /// A transaction that is held up on the network brings its COMMIT along. It must not take effect long after
    /// its caller was told that it failed.
    deadline: SystemTime,
}

impl<'a> Closing<'a> {
    fn of(tenant: &'a TenantId, group: &[&'a Transaction], deadline: SystemTime) -> Self {
        let logs = || group.iter().map(|&member| &member.log);
        let events = || logs().flat_map(|log| &log.events);
        Self {
            tenant: tenant.as_str(),
            bytes: logs().map(|log| log.bytes() as i64).sum(),
            new_sessions: logs().map(|log| i64::from(log.new_sessions)).sum(),
            sessions: events().map(|event| &*event.session).collect(),
            kinds: events().map(|event| &*event.kind).collect(),
            times: events().map(|event| event.at.as_microsecond()).collect(),
            events: events().map(|event| &*event.record).collect(),
            audits: logs().flat_map(|log| &log.audits).map(String::as_str).collect(),
            is_limited: group.iter().any(|member| member.is_limited),
            must_wait: group.iter().any(|member| member.scope == Scope::Log),
            deadline,
        }
    }

    fn query(&self) -> Query<'_> {
        // The triggers of migration 3 have summed the growth of the other tables.
        let settle = "SELECT settle($1, growth() + $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)";
        Query::new(
            settle,
            vec![
                (&self.tenant, Type::TEXT),
                (&self.bytes, Type::INT8),
                (&self.new_sessions, Type::INT8),
                (&self.sessions, Type::TEXT_ARRAY),
                (&self.kinds, Type::TEXT_ARRAY),
                (&self.times, Type::INT8_ARRAY),
                (&self.events, Type::TEXT_ARRAY),
                (&self.audits, Type::TEXT_ARRAY),
                (&self.is_limited, Type::BOOL),
                (&self.must_wait, Type::BOOL),
                (&self.deadline, Type::TIMESTAMPTZ),
            ],
        )
    }
}
