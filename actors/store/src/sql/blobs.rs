//! A session's blobs, which are kept in their rows, in the bucket, or as deltas.

use std::{ops::Range, sync::Arc};

use bytes::Bytes;

use super::{
    SqlStore,
    statement::{Row, Statement, in_session},
};
use crate::{content::Content, *};

pub(super) const WHOLE: Range<u64> = 0..u64::MAX;
/// Neither database has a larger value.
const LARGEST_ROW: u64 = (1 << 30) - 1;
/// Far beyond any real chain, so it only ends the walk through a damaged one.
const LONGEST_CHAIN: u32 = 4096;

pub(super) fn of_use(key: &SessionKey, purpose: BlobUse, hash: Hash, now: Timestamp) -> Statement {
    let purpose = match purpose {
        BlobUse::Asset => "asset",
        BlobUse::Source => "source",
        BlobUse::Render => "render",
        BlobUse::Attachment => "attachment",
    };
    let link = "INSERT INTO blob_users (tenant, session, hash, purpose, at) VALUES ($1, $2, $3, $4, $5)
                ON CONFLICT (tenant, session, hash, purpose) DO UPDATE SET at = excluded.at";
    in_session(key, link).bind(hash).bind(purpose).bind(now)
}

/// A delta is added only if its base can be read and it cannot, so chains never form a circle.
pub(super) fn of_delta(key: &SessionKey, delta: Delta, now: Timestamp) -> [Statement; 3] {
    let has_base = "SELECT 1 FROM blob_users WHERE tenant = $1 AND session = $2 AND hash = $3
                    UNION ALL SELECT 1 FROM deltas WHERE tenant = $1 AND session = $2 AND hash = $3";
    let no_base = StoreError::Corrupt(format!("{} lacks the base of a delta", key.session));
    // Bytes that the session has for another purpose could expire, or be left out of a copy.
    let keep = "INSERT INTO blob_users (tenant, session, hash, purpose, at)
                SELECT DISTINCT tenant, session, hash, 'asset', CAST($5 AS BIGINT) FROM blob_users
                WHERE tenant = $1 AND session = $2 AND hash IN ($3, $4) ON CONFLICT DO NOTHING";
    let insert =
        "INSERT INTO deltas (tenant, session, hash, base, size, content) SELECT $1, $2, $3, $4, $5, $6
                  WHERE NOT EXISTS (SELECT 1 FROM blob_users WHERE tenant = $1 AND session = $2 AND hash = $3)
                  ON CONFLICT DO NOTHING";
    let Delta { hash, base, size, content } = delta;
    [
        in_session(key, has_base).bind(base).or_refuse(no_base),
        in_session(key, keep).bind(hash).bind(base).bind(now),
        in_session(key, insert).bind(hash).bind(base).bind(size).bind(content.frame),
    ]
}

/// Where a part of a blob is.
#[derive(PartialEq)]
enum Location {
    Row(Arc<[u8]>),
    Object { name: String, part: Range<u64> },
}

fn within(size: u64, part: &Range<u64>) -> Range<u64> {
    let start = part.start.min(size);
    start..part.end.clamp(start, size)
}

/// As much of `part` as the blob has.
pub(super) async fn read(
    store: &SqlStore,
    key: &SessionKey,
    hash: Hash,
    part: Range<u64>,
) -> Result<Option<Bytes>> {
    if let Some(bytes) = stored(store, key, hash, &part).await? {
        return Ok(Some(bytes));
    }
    let Some(bytes) = rebuilt(store, key, hash).await? else { return Ok(None) };
    let part = within(bytes.len() as u64, &part);
    Ok(Some(Bytes::from(bytes).slice(part.start as usize..part.end as usize)))
}

async fn stored(store: &SqlStore, key: &SessionKey, hash: Hash, part: &Range<u64>) -> Result<Option<Bytes>> {
    let mut location = locate(store, key, hash, part).await?;
    loop {
        match &location {
            None => return Ok(None),
            Some(Location::Row(bytes)) => return Ok(Some(Bytes::from_owner(bytes.clone()))),
            Some(Location::Object { part, .. }) if part.is_empty() => return Ok(Some(Bytes::new())),
            Some(Location::Object { name, part }) => {
                let lacking =
                    "this node has none, and a file is kept there. Give every node the same `--bucket`";
                let bucket = store.bucket.as_ref().ok_or_else(|| StoreError::Bucket(lacking.into()))?;
                let bytes = bucket.get(&key.tenant, name, part.clone()).await?;
                if let Some(bytes) = bytes.filter(|bytes| bytes.len() as u64 == part.end - part.start) {
                    return Ok(Some(bytes));
                }
            }
        }
        // The blob may have been deleted since its row was read.
        let now = locate(store, key, hash, part).await?;
        if let Some(Location::Object { name, .. }) = &now
            && now == location
        {
            let tenant = key.tenant.as_str();
            return Err(StoreError::Corrupt(format!(
                "the bucket lacks all or part of the object {tenant}/{name}"
            )));
        }
        location = now;
    }
}

async fn locate(
    store: &SqlStore,
    key: &SessionKey,
    hash: Hash,
    part: &Range<u64>,
) -> Result<Option<Location>> {
    // Numbers are bound as 64 bits, and PostgreSQL's `substr` takes 32.
    let query = "WITH held AS (SELECT 1 FROM blob_users WHERE tenant = $1 AND session = $2 AND hash = $3 LIMIT 1)
                 SELECT substr(content, CAST(CAST($4 AS BIGINT) AS INTEGER), CAST(CAST($5 AS BIGINT) AS INTEGER)), object, size
                 FROM held CROSS JOIN blobs WHERE tenant = $1 AND hash = $3";
    let in_row = within(LARGEST_ROW, part);
    let query = in_session(key, query).bind(hash).bind(in_row.start + 1).bind(in_row.end - in_row.start);
    let read = |row: &mut Row| {
        // SQLite's `substr` of no bytes is null.
        let bytes = row.take::<Option<_>>()?.unwrap_or_default();
        let Some(name) = row.take()? else { return Ok(Location::Row(bytes)) };
        Ok(Location::Object { name, part: within(row.take()?, part) })
    };
    store.one(query, read).await
}

async fn rebuilt(store: &SqlStore, key: &SessionKey, hash: Hash) -> Result<Option<Vec<u8>>> {
    let query = "WITH RECURSIVE chain (depth, base, content) AS (
                     SELECT 1, base, content FROM deltas WHERE tenant = $1 AND session = $2 AND hash = $3
                     UNION ALL
                     SELECT chain.depth + 1, d.base, d.content FROM chain CROSS JOIN deltas AS d
                     WHERE d.tenant = $1 AND d.session = $2 AND d.hash = chain.base AND chain.depth < CAST($4 AS BIGINT)
                 )
                 SELECT content, base FROM chain ORDER BY depth DESC";
    let mut rows = store.read(in_session(key, query).bind(hash).bind(LONGEST_CHAIN)).await?;
    let chain = rows.iter_mut().map(|row| Ok(Content { is_delta: true, frame: row.take()? }));
    let chain: Vec<_> = chain.collect::<Result<_>>()?;
    let Some(oldest) = rows.first_mut() else { return Ok(None) };

    let base = stored(store, key, oldest.take()?, &WHOLE).await?;
    let unpack = move || Content::unpack(base?.into(), chain).filter(|bytes| Hash::of(bytes) == hash);
    let bytes = tokio::task::spawn_blocking(unpack).await.ok().flatten();
    bytes.ok_or_else(|| StoreError::Corrupt(format!("the blob {hash} does not match its hash"))).map(Some)
}
