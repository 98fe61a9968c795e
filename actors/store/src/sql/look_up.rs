//! Finds the tenant that a secret belongs to.
//!
//! Anybody can ask, so these queries share a few connections. A secret that has been found before uses its own
//! tenant's, where a flood of wrong ones does not reach.

use quick_cache::sync::Cache;

use super::{
    SqlStore,
    statement::{Row, Statement},
};
use crate::{Hash, Result, TenantId};

const CAPACITY: usize = 100_000;

/// It decides only where a query waits, and never its answer.
pub(super) struct KnownSecrets(Cache<Hash, TenantId>);

impl Default for KnownSecrets {
    fn default() -> Self {
        Self(Cache::new(CAPACITY))
    }
}

/// The first column of `query` is the tenant.
pub(super) async fn by_secret<T>(
    store: &SqlStore,
    secret: Hash,
    query: Statement,
    read: impl FnOnce(TenantId, &mut Row) -> Result<T>,
) -> Result<Option<T>> {
    let known = &store.known_secrets.0;
    let Some(mut row) = store.read(query.on_behalf_of(known.get(&secret))).await?.pop() else {
        known.remove(&secret);
        return Ok(None);
    };
    let tenant: TenantId = row.take()?;
    known.insert(secret, tenant.clone());
    read(tenant, &mut row).map(Some)
}
