//! The life of an object in the bucket, which is never listed: the database knows all that is in it.
//!
//! An object is *used* while a row of `blobs` names it. `loose_objects` has those that may not be: staging
//! adds a row that holds the object until its commit, and a trigger adds one for each blob that is deleted.
//! Staging takes up only a used object, and a commit only a held one. So an object that is neither stays
//! so, and any node may remove it without a lock.

use std::{sync::Arc, time::Duration};

use tokio::time::timeout;

use super::{
    SqlStore, commit,
    statement::{Row, Statement, sql},
    transaction::{Scope, Transaction},
};
use crate::{bucket::Bucket, commit::Staged, hold::HoldId, *};

/// Up to here a blob is quicker in its row.
const LARGEST_IN_ROW: usize = 256 << 10;
/// How long a hold outlives a crash, and so the longest that a caller may take from staging to commit.
const GRACE: SignedDuration = SignedDuration::from_hours(6);
const REMOVED_AT_ONCE: u32 = 200;
/// What a sweep has not removed by then is left to the next.
const LONGEST_SWEEP: Duration = Duration::from_secs(5);

/// The condition that a blob uses the object of a row of `loose_objects`.
macro_rules! is_used {
    () => {
        "EXISTS (SELECT 1 FROM blobs WHERE blobs.tenant = loose_objects.tenant AND blobs.hash = loose_objects.hash
                 AND blobs.object = loose_objects.object)"
    };
}

fn on_hold(tenant: &TenantId, id: &HoldId, text: &'static str) -> Statement {
    sql(text).bind(tenant).bind(&*id.object).bind(&*id.hold)
}

fn release(tenant: &TenantId, id: &HoldId) -> Statement {
    on_hold(
        tenant,
        id,
        "UPDATE loose_objects SET held_until = NULL WHERE tenant = $1 AND object = $2 AND hold = $3",
    )
}

/// Makes the blob the tenant's, unless it has those bytes already.
pub(super) fn add_blob(transaction: &mut Transaction, blob: &Blob) {
    match &blob.staged {
        Staged::Bytes(bytes) => drop(transaction.blobs.insert(blob.hash.to_string(), bytes.clone())),
        Staged::Object(hold) => {
            let tenant = &transaction.tenant;
            let insert = "INSERT INTO blobs (tenant, hash, content, object, size)
                          SELECT tenant, hash, $4, object, size FROM loose_objects
                          WHERE tenant = $1 AND object = $2 AND hold = $3 AND held_until IS NOT NULL
                          ON CONFLICT DO NOTHING";
            let is_stored =
                sql("SELECT 1 FROM blobs WHERE tenant = $1 AND hash = $2").bind(tenant).bind(blob.hash);
            transaction.statements.extend([
                on_hold(tenant, &hold.id, insert).bind(Arc::<[u8]>::default()),
                is_stored.or_refuse(StoreError::Bucket("an upload expired before its commit".into())),
                release(tenant, &hold.id),
            ]);
            transaction.holds.push(hold.clone());
            // Other sessions may be adding the same blobs, in another order.
            transaction.scope = Scope::Tenant;
        }
    }
}

pub(super) async fn stage(
    store: &SqlStore,
    tenant: &TenantId,
    hash: Hash,
    bytes: Arc<[u8]>,
) -> Result<Staged> {
    let Some(bucket) = store.bucket.as_ref().filter(|_| bytes.len() > LARGEST_IN_ROW) else {
        return Ok(Staged::Bytes(bytes));
    };
    let size = bytes.len() as u64;
    let id = match hold(store, tenant, hash, size).await {
        // An upload that was given up may be what takes the room.
        Err(StoreError::Quota(_)) => {
            sweep(store, tenant).await;
            hold(store, tenant, hash, size).await
        }
        held => held,
    }?;
    let is_new = id.object == id.hold;
    if is_new && let Err(error) = bucket.put(tenant, &id.object, bytes).await {
        // It may yet arrive, so the hold stays. But an outage is not to use up the tenant's room.
        let uncount = "UPDATE loose_objects SET size = 0 WHERE tenant = $1 AND object = $2 AND hold = $3";
        drop(store.write(Transaction::new(tenant, [on_hold(tenant, &id, uncount)])).await);
        return Err(error);
    }
    Ok(Staged::Object(store.dropped_holds.watch(tenant, id)))
}

/// Holds the tenant's object with these bytes, or else a new one that is named after the hold.
async fn hold(store: &SqlStore, tenant: &TenantId, hash: Hash, size: u64) -> Result<HoldId> {
    let insert = "INSERT INTO loose_objects (tenant, hold, hash, size, held_until, object)
                  VALUES ($1, $2, $3, $4, $5, coalesce((SELECT object FROM blobs WHERE tenant = $1 AND hash = $3), $2))";
    let has_room = concat!(
        "SELECT 1 FROM tenants WHERE id = $1 AND (max_bytes IS NULL OR max_bytes >= bytes + (
             SELECT coalesce(sum(size), 0) FROM loose_objects WHERE tenant = $1 AND NOT ",
        is_used!(),
        "))"
    );
    let hold = new_secret();
    let statements = [
        commit::tenant_exists(tenant),
        sql(insert).bind(tenant).bind(&*hold).bind(hash).bind(size).bind(store.now() + GRACE),
        sql(has_room).bind(tenant).or_refuse(StoreError::Quota("bytes")),
        sql("SELECT object FROM blobs WHERE tenant = $1 AND hash = $2 AND object IS NOT NULL")
            .bind(tenant)
            .bind(hash),
    ];
    let known =
        store.write(Transaction::new(tenant, statements)).await?.first_mut().map(Row::take).transpose()?;
    Ok(HoldId { object: known.unwrap_or_else(|| hold.clone()), hold })
}

/// Gives back the space of what was just deleted. That is committed, so a failure here fails nothing.
pub(super) async fn free_space(store: &SqlStore, tenant: &TenantId) {
    sweep(store, tenant).await;
    if let Err(error) = store.database.shrink().await {
        tracing::warn!(%error, "the database could not be made smaller");
    }
}

async fn sweep(store: &SqlStore, tenant: &TenantId) {
    let Some(bucket) = &store.bucket else { return };
    let sweep = sweep_tenant(store, bucket, tenant, store.dropped_holds.take(tenant));
    if let Ok(Err(error)) = timeout(LONGEST_SWEEP, sweep).await {
        tracing::warn!(%error, "unused objects are left to housekeeping");
    }
}

/// Of every tenant, deleted ones too. One that fails does not keep the others from their turn.
pub(super) async fn sweep_all(store: &SqlStore) -> Result<()> {
    let Some(bucket) = &store.bucket else { return Ok(()) };
    let tenants = store.all(sql("SELECT DISTINCT tenant FROM loose_objects"), Row::take::<TenantId>).await?;
    let (mut dropped, mut outcome) = (store.dropped_holds.take_all(), Ok(()));
    for tenant in tenants {
        let sweep = sweep_tenant(store, bucket, &tenant, dropped.remove(&tenant).unwrap_or_default());
        outcome = outcome.and(timeout(LONGEST_SWEEP, sweep).await.unwrap_or(Ok(())));
    }
    outcome
}

async fn sweep_tenant(
    store: &SqlStore,
    bucket: &Bucket,
    tenant: &TenantId,
    dropped: Vec<HoldId>,
) -> Result<()> {
    if store.read(sql("SELECT 1 FROM loose_objects WHERE tenant = $1 LIMIT 1").bind(tenant)).await?.is_empty()
    {
        return Ok(());
    }
    let expire = "UPDATE loose_objects SET held_until = NULL WHERE tenant = $1 AND held_until <= $2";
    let forget_used =
        concat!("DELETE FROM loose_objects WHERE tenant = $1 AND held_until IS NULL AND ", is_used!());
    let mut statements: Vec<_> = dropped.iter().map(|id| release(tenant, id)).collect();
    statements.extend([sql(expire).bind(tenant).bind(store.now()), sql(forget_used).bind(tenant)]);
    store.write(Transaction::new(tenant, statements)).await?;

    let unwanted = concat!(
        "SELECT object FROM loose_objects WHERE tenant = $1 AND NOT ",
        is_used!(),
        " GROUP BY object HAVING count(held_until) = 0 LIMIT $2"
    );
    loop {
        let objects: Vec<String> =
            store.all(sql(unwanted).bind(tenant).bind(REMOVED_AT_ONCE), Row::take).await?;
        if objects.is_empty() {
            return Ok(());
        }
        bucket.remove(tenant, &objects).await?;
        let forget = |object| {
            sql("DELETE FROM loose_objects WHERE tenant = $1 AND object = $2").bind(tenant).bind(object)
        };
        store.write(Transaction::new(tenant, Vec::from_iter(objects.into_iter().map(forget)))).await?;
    }
}
