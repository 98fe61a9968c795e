//! What a URL on a page's own origin leads to, which depends on who is asking.

use std::{ops::Range, sync::Arc};

use agentic_html_files::{FileError, Site, media, with_index};
use agentic_html_store::{Asset, Hash, SessionKey, Store, StoreError, VersionNo};
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream, stream::BoxStream};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncSeekExt, SeekFrom},
};

use super::page_path;
use crate::{
    Call, Page, Result, Sessions,
    node::{Node, blocking},
};

/// Past this many, a file that a script asks for is still the owner's to see, but no guest's.
const MOST_RUNTIME_FILES: usize = 1000;
const READ_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requester {
    /// Gets any file of the site, and so lets guests have those that the page asks for at run time.
    OwnersPreview,
    /// Gets the same files, and shares none: the page may be an edit that is never made.
    OwnersRender,
    /// Gets what the version holds and what the owner's preview has loaded.
    Guest,
}

pub enum Resource {
    Page(Arc<Page>),
    Asset(OpenAsset),
}

/// An asset whose bytes are read only as they are needed.
pub struct OpenAsset {
    pub media_type: &'static str,
    pub page_encoding: &'static str,
    pub size: u64,
    content: Content,
}

enum Content {
    Disk(File, String),
    Stored(Chunks),
}

struct Chunks {
    store: Arc<dyn Store>,
    key: SessionKey,
    hashes: std::vec::IntoIter<Hash>,
}

impl Sessions {
    /// Answers a request from a preview of `version`, by default the head.
    pub async fn resource(
        &self,
        key: &SessionKey,
        requester: Requester,
        version: Option<VersionNo>,
        path: &str,
    ) -> Result<Option<Resource>> {
        let record = self.record(&Call::internal(&key.tenant), key.session).await?;
        let page = self.node.page(key, version.unwrap_or(record.head)).await?;
        let site = record.file.as_ref().map(|file| Site::of(&self.node.project, file));
        let path = with_index(path);
        if path == page_path(&record, site.as_ref()) {
            return Ok(Some(Resource::Page(page)));
        }
        let Some(media_type) = media::type_of(path.as_ref()) else { return Ok(None) };

        let (held, is_shared) = (page.assets.assets.get(&path), record.runtime_files.contains(&path));
        let is_guest = requester == Requester::Guest;
        // The owner's live preview shows the disk as it is, watched or not.
        let shows_disk = site.is_some() && version.is_none() && !is_guest;
        let found = match (held.filter(|_| !shows_disk), site) {
            (Some(asset), _) => Some(self.open_stored(key, asset)),
            (None, Some(site)) if is_shared || !is_guest => self.open_on_disk(site, path.clone()).await?,
            (None, _) => None,
        };
        let Some((size, content)) = found else { return Ok(None) };
        let has_room = record.runtime_files.len() < MOST_RUNTIME_FILES;
        if requester == Requester::OwnersPreview && held.is_none() && !is_shared && has_room {
            self.share_runtime_file(key, path).await;
        }
        let page_encoding = page.document.encoding();
        Ok(Some(Resource::Asset(OpenAsset { media_type, page_encoding, size, content })))
    }

    fn open_stored(&self, key: &SessionKey, asset: &Asset) -> (u64, Content) {
        let (store, key, hashes) = (self.node.store.clone(), key.clone(), asset.chunks.clone().into_iter());
        (asset.size, Content::Stored(Chunks { store, key, hashes }))
    }

    async fn open_on_disk(&self, site: Site, path: String) -> Result<Option<(u64, Content)>> {
        let limit = self.limits().asset_bytes;
        let open = move || {
            let file = std::fs::File::open(site.find(&path)?).ok()?;
            let size = file.metadata().ok()?.len();
            (size <= limit).then(|| (size, Content::Disk(file.into(), path)))
        };
        blocking(open).await
    }

    /// It makes no version, which would leave an agent's base stale whenever someone looked at the page.
    async fn share_runtime_file(&self, key: &SessionKey, path: String) {
        let call = Call::internal(&key.tenant);
        let shared = self.turn(&call, key.session, |mut turn| {
            let files = &mut turn.state.record.runtime_files;
            if files.len() < MOST_RUNTIME_FILES {
                files.insert(path);
            }
            async move { turn.commit().await }.boxed()
        });
        if let Err(error) = shared.await {
            tracing::warn!(%error, "guests will lack a file until the page loads it again");
        }
    }
}

impl Node {
    /// `range` must lie within the asset.
    pub(crate) async fn asset_content(
        &self,
        key: &SessionKey,
        asset: &Asset,
        mut range: Range<u64>,
    ) -> Result<Vec<u8>> {
        let mut chunks =
            Chunks { store: self.store.clone(), key: key.clone(), hashes: asset.chunks.clone().into_iter() };
        let mut bytes = Vec::new();
        while !range.is_empty() {
            bytes.extend_from_slice(&chunks.next(&mut range).await?);
        }
        Ok(bytes)
    }
}

impl OpenAsset {
    /// The bytes in `range`, a piece at a time.
    pub fn read(self, range: Range<u64>) -> BoxStream<'static, Result<Bytes>> {
        let pieces = stream::try_unfold((self.content, range), async |(mut content, mut range)| {
            if range.is_empty() {
                return Ok(None);
            }
            let piece = match &mut content {
                Content::Disk(file, path) => next_of_file(file, &mut range)
                    .await
                    .map_err(|error| FileError::Io(path.as_str().into(), error))?,
                Content::Stored(chunks) => chunks.next(&mut range).await?,
            };
            Ok(Some((piece, (content, range))))
        });
        pieces.boxed()
    }

    pub async fn read_whole(self) -> Result<Vec<u8>> {
        let (mut whole, all) = (Vec::new(), 0..self.size);
        let mut pieces = self.read(all);
        while let Some(piece) = pieces.try_next().await? {
            whole.extend_from_slice(&piece);
        }
        Ok(whole)
    }
}

/// Takes the piece off `range`.
async fn next_of_file(file: &mut File, range: &mut Range<u64>) -> std::io::Result<Bytes> {
    let mut piece = vec![0; (range.end - range.start).min(READ_BYTES) as usize];
    file.seek(SeekFrom::Start(range.start)).await?;
    file.read_exact(&mut piece).await?;
    range.start += piece.len() as u64;
    Ok(piece.into())
}

impl Chunks {
    /// The next chunk's share of `range`, which may be nothing. `range` then counts from the chunk after.
    async fn next(&mut self, range: &mut Range<u64>) -> Result<Bytes> {
        let lost = || StoreError::Corrupt("part of an asset is missing".into());
        let hash = self.hashes.next().ok_or_else(lost)?;
        // Uploads come in pieces of any size, so only the store knows where a chunk ends.
        let size = self.store.blob_size(&self.key, hash).await?.ok_or_else(lost)?;
        let part = range.start..range.end.min(size);
        *range = range.start.saturating_sub(size)..range.end.saturating_sub(size);
        if part.is_empty() {
            return Ok(Bytes::new());
        }
        Ok(Bytes::from_owner(self.store.blob_part(&self.key, hash, part).await?.ok_or_else(lost)?))
    }
}
