//! The bytes of a version's files, and what they parse to. A file is parsed when it is first needed.

use std::{ops::Range, sync::Arc};

use agentic_html_engine::{Document, Edit, Stylesheet};
use agentic_html_model::{Edits, File, Hash, SessionKey, VersionNo};
use agentic_html_store::StoreError;
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};

use super::{Contents, Snapshot};
use crate::{Address, Error, Result};

#[derive(Clone)]
pub(crate) enum Parsed {
    Page(Arc<Document>),
    Stylesheet(Arc<Stylesheet>),
}

impl Parsed {
    pub(crate) fn bytes(&self) -> &Arc<[u8]> {
        match self {
            Self::Page(page) => page.bytes(),
            Self::Stylesheet(sheet) => sheet.bytes(),
        }
    }
}

fn held<'a>(snapshot: &'a Snapshot, path: &str) -> Result<&'a File> {
    snapshot.files.get(path).ok_or_else(|| Error::no_file(path))
}

fn lost() -> StoreError {
    StoreError::Corrupt("part of a file is missing".into())
}

impl Contents {
    pub(crate) async fn parse(&self, bytes: Arc<[u8]>) -> Result<Arc<Document>> {
        let limits = self.limits.of_page();
        Ok(Arc::new(self.cores.run_over(bytes.len(), move || Document::parse(bytes, limits)).await??))
    }

    pub(crate) async fn document(
        &self,
        key: &SessionKey,
        snapshot: &Snapshot,
        path: &str,
    ) -> Result<Arc<Document>> {
        let load = async {
            let document = self.parse(self.read(key, snapshot, path).await?).await?;
            let weight = document.heap_size();
            Ok((document, weight))
        };
        self.pages.get_or_load(key, held(snapshot, path)?.digest(), load).await
    }

    pub(crate) async fn stylesheet(
        &self,
        key: &SessionKey,
        snapshot: &Snapshot,
        path: &str,
    ) -> Result<Arc<Stylesheet>> {
        let load = async {
            let (bytes, limits) = (self.read(key, snapshot, path).await?, self.limits.of_page());
            let sheet = self.cores.run_over(bytes.len(), move || Stylesheet::parse(bytes, limits)).await??;
            let weight = sheet.heap_size();
            Ok((Arc::new(sheet), weight))
        };
        self.stylesheets.get_or_load(key, held(snapshot, path)?.digest(), load).await
    }

    /// Takes in a file that has been committed, in place of the one that it replaces.
    pub(crate) fn keep_parsed(&self, key: &SessionKey, digest: Hash, parsed: Parsed, replaces: Option<Hash>) {
        if let Some(old) = replaces {
            self.pages.remove(key, old);
            self.stylesheets.remove(key, old);
        }
        match parsed {
            Parsed::Page(page) => self.pages.insert(key, digest, page.clone(), page.heap_size()),
            Parsed::Stylesheet(sheet) => {
                self.stylesheets.insert(key, digest, sheet.clone(), sheet.heap_size());
            }
        }
    }

    /// A file's exact bytes, even if the limits have since been set too low to parse them.
    pub(crate) async fn read(&self, key: &SessionKey, snapshot: &Snapshot, path: &str) -> Result<Arc<[u8]>> {
        let file = held(snapshot, path)?;
        let cached = self.pages.get(key, file.digest()).map(Parsed::Page);
        match cached.or_else(|| self.stylesheets.get(key, file.digest()).map(Parsed::Stylesheet)) {
            Some(parsed) => Ok(parsed.bytes().clone()),
            None if path == snapshot.entry => Ok(self.entry(key, snapshot.id.part).await?.into()),
            None => self.read_file(key, file).await,
        }
    }

    /// [`Self::read`], with nothing for a file that the version lacks.
    pub(crate) async fn read_or_empty(
        &self,
        key: &SessionKey,
        snapshot: &Snapshot,
        path: &str,
    ) -> Result<Arc<[u8]>> {
        if snapshot.files.contains(path) { self.read(key, snapshot, path).await } else { Ok(Arc::default()) }
    }

    pub(crate) async fn entry(&self, key: &SessionKey, number: VersionNo) -> Result<Vec<u8>> {
        self.store.content(key, number).await?.ok_or_else(|| key.session.id(number).not_found())
    }

    /// Of any file but an entry.
    pub(crate) async fn read_file(&self, key: &SessionKey, file: &File) -> Result<Arc<[u8]>> {
        let mut bytes = Vec::new();
        for &chunk in &file.chunks {
            bytes.append(&mut self.store.blob(key, chunk).await?.ok_or_else(lost)?);
        }
        Ok(bytes.into())
    }

    /// The bytes in `range`, a piece at a time. It must lie within the file, which must not be an entry.
    pub(crate) fn stream(
        &self,
        key: &SessionKey,
        file: &File,
        range: Range<u64>,
    ) -> BoxStream<'static, Result<Bytes>> {
        let start = (self.store.clone(), key.clone(), file.chunks.clone().into_iter(), range);
        let pieces = stream::try_unfold(start, async |(store, key, mut chunks, range)| {
            if range.is_empty() {
                return Ok(None);
            }
            let hash = chunks.next().ok_or_else(lost)?;
            // Uploads come in pieces of any size, so only the store knows where a chunk ends.
            let size = store.blob_size(&key, hash).await?.ok_or_else(lost)?;
            let (part, rest) = (
                range.start..range.end.min(size),
                range.start.saturating_sub(size)..range.end.saturating_sub(size),
            );
            let piece = match part.is_empty() {
                true => Bytes::new(),
                false => Bytes::from_owner(store.blob_part(&key, hash, part).await?.ok_or_else(lost)?),
            };
            Ok::<_, Error>(Some((piece, (store, key, chunks, rest))))
        });
        pieces.try_filter(|piece| std::future::ready(!piece.is_empty())).boxed()
    }

    pub(crate) async fn edits(&self, key: &SessionKey, number: VersionNo) -> Result<Edits> {
        let lost = || StoreError::Corrupt(format!("{} has no record of its edit", key.session.id(number)));
        Ok(self.store.edits(key, number).await?.ok_or_else(lost)?)
    }

    /// How one file of `before` became that of `after`: as it was patched, or else as a diff.
    pub(crate) async fn edit(
        &self,
        key: &SessionKey,
        [before, after]: [&Snapshot; 2],
        path: &str,
    ) -> Result<Edit> {
        if before.id.session == after.id.session && after.version.parent == Some(before.id.part) {
            let Edits { entry, mut files, .. } = self.edits(key, after.id.part).await?;
            if let Some(edit) = if path == after.entry { Some(entry) } else { files.remove(path) } {
                return Ok(edit);
            }
        }
        let (old, new) =
            (self.read_or_empty(key, before, path).await?, self.read_or_empty(key, after, path).await?);
        self.cores.run_over(new.len(), move || Edit::between(&old, &new)).await
    }
}
