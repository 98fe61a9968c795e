//! A session's blobs, which are kept whole or as deltas.

use std::sync::Arc;

use super::{
    SqlStore,
    statement::{Statement, in_session},
};
use crate::{content::Content, *};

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

impl SqlStore {
    pub(super) async fn whole_blob(&self, key: &SessionKey, hash: Hash) -> Result<Option<Vec<u8>>> {
        let query = "SELECT content FROM blob_users JOIN blobs USING (tenant, hash)
                     WHERE tenant = $1 AND session = $2 AND hash = $3 LIMIT 1";
        self.one(in_session(key, query).bind(hash), |row| Ok(row.take::<Arc<[u8]>>()?.to_vec())).await
    }

    pub(super) async fn rebuilt_blob(&self, key: &SessionKey, hash: Hash) -> Result<Option<Vec<u8>>> {
        let query = "WITH RECURSIVE chain (depth, base, content) AS (
                         SELECT 1, base, content FROM deltas WHERE tenant = $1 AND session = $2 AND hash = $3
                         UNION ALL
                         SELECT chain.depth + 1, d.base, d.content FROM chain CROSS JOIN deltas AS d
                         WHERE d.tenant = $1 AND d.session = $2 AND d.hash = chain.base AND chain.depth < CAST($4 AS BIGINT)
                     )
                     SELECT content, base FROM chain ORDER BY depth DESC";
        let mut rows = self.read(in_session(key, query).bind(hash).bind(LONGEST_CHAIN)).await?;
        let chain = rows.iter_mut().map(|row| Ok(Content { is_delta: true, frame: row.take()? }));
        let chain: Vec<_> = chain.collect::<Result<_>>()?;
        let Some(oldest) = rows.first_mut() else { return Ok(None) };

        let base = self.whole_blob(key, oldest.take()?).await?;
        let unpack = move || Content::unpack(base?, chain).filter(|bytes| Hash::of(bytes) == hash);
        let bytes = tokio::task::spawn_blocking(unpack).await.ok().flatten();
        bytes.ok_or_else(|| StoreError::Corrupt(format!("the blob {hash} does not match its hash"))).map(Some)
    }
}
