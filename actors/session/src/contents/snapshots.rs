//! A version with the map of its files.

use std::sync::Arc;

use agentic_html_files::{FileKind, MOUNT};
use agentic_html_model::{
    BaseMap, DocumentKind, File, FileMap, Hash, Id, JoinedFile, Note, SessionId, SessionKey, SessionRecord,
    Slot, Slots, StoredMap, Version, VersionNo,
};
use agentic_html_store::StoreError;

use super::Contents;
use crate::{Address, Error, Result, cores::blocking};

const BYTES_PER_FILE: usize = 200;

/// It never changes.
pub struct Snapshot {
    pub id: Id<VersionNo>,
    pub version: Version,
    /// The entry is among them.
    pub files: FileMap,
    /// The path of the page that the session opened at.
    pub entry: String,
}

impl Snapshot {
    /// The entry comes first.
    pub fn pages(&self) -> impl Iterator<Item = &str> {
        let others =
            self.files.paths().filter(|path| *path != self.entry && FileKind::of(path) == FileKind::Page);
        [self.entry.as_str()].into_iter().chain(others)
    }

    /// An uploaded entry is a page whatever it is called.
    pub fn kind_of(&self, path: &str) -> FileKind {
        if path == self.entry { FileKind::Page } else { FileKind::of(path) }
    }

    pub fn page_of<'a>(&'a self, note: &'a Note) -> &'a str {
        note.body.path.as_deref().unwrap_or(&self.entry)
    }

    fn weight(&self) -> usize {
        1024 + BYTES_PER_FILE * (self.files.base().len() + 2 * self.files.unshared())
    }
}

/// Refuses a sketch where a page is needed.
pub(crate) fn expect_page(record: &SessionRecord, session: SessionId) -> Result<()> {
    match record.kind {
        DocumentKind::Page => Ok(()),
        DocumentKind::Sketch(_) => Err(Error::NotAPage(session)),
    }
}

impl Contents {
    pub(crate) async fn snapshot(
        &self,
        key: &SessionKey,
        record: &SessionRecord,
        number: VersionNo,
    ) -> Result<Arc<Snapshot>> {
        let load = async {
            let snapshot = self.snapshot_of(key, record, self.version(key, number).await?).await?;
            let weight = snapshot.weight();
            Ok((snapshot, weight))
        };
        self.snapshots.get_or_load(key, (number, record.counts.joined), load).await
    }

    /// For a walk through the history, which reads many records at once and would only crowd the cache.
    pub(crate) async fn snapshot_of(
        &self,
        key: &SessionKey,
        record: &SessionRecord,
        version: Version,
    ) -> Result<Arc<Snapshot>> {
        expect_page(record, key.session)?;
        let (mut files, entry) =
            (self.file_map(key, record, version.stored_map()).await?, self.site(record).entry);
        files.insert(&entry, File::whole(version.size, version.hash));
        for joined in self.joined(key, record).await?.iter().filter(|joined| version.number <= joined.until) {
            if !files.contains(&joined.path) {
                files.insert(&joined.path, joined.file.clone());
            }
        }
        Ok(Arc::new(Snapshot { id: key.session.id(version.number), version, files, entry }))
    }

    /// Takes in a version that has been committed. The head before it is seldom read again.
    pub(crate) fn keep_snapshot(&self, key: &SessionKey, joined: u32, snapshot: Arc<Snapshot>) {
        let (number, weight) = (snapshot.version.number, snapshot.weight());
        if let Some(parent) = snapshot.version.parent.filter(|_| !snapshot.version.fork) {
            self.snapshots.remove(key, (parent, joined));
        }
        self.snapshots.insert(key, (number, joined), snapshot, weight);
    }

    pub(crate) async fn version(&self, key: &SessionKey, number: VersionNo) -> Result<Version> {
        let found = self.store.versions(key, number, 1).await?.pop();
        found.filter(|version| version.number == number).ok_or_else(|| key.session.id(number).not_found())
    }

    pub(crate) async fn joined(&self, key: &SessionKey, record: &SessionRecord) -> Result<Arc<[JoinedFile]>> {
        let count = record.counts.joined;
        if count == 0 {
            return Ok(Arc::default());
        }
        let load = async {
            let joined = self.store.joined_files(key).await?.into_iter().take(count as usize);
            Ok((joined.collect(), BYTES_PER_FILE * count as usize))
        };
        self.joined.get_or_load(key, count, load).await
    }

    pub(crate) async fn file_map(
        &self,
        key: &SessionKey,
        record: &SessionRecord,
        stored: StoredMap,
    ) -> Result<FileMap> {
        let base = match stored.base {
            Some(hash) => self.bases.get_or_load(key, hash, self.load_base(key, record, hash)).await?,
            None => Arc::default(),
        };
        Ok(FileMap::new(base, stored))
    }

    async fn load_base(
        &self,
        key: &SessionKey,
        record: &SessionRecord,
        hash: Hash,
    ) -> Result<(Arc<Slots>, usize)> {
        let lost = || StoreError::Corrupt(format!("the list of files {hash} is missing"));
        let json = self.store.blob(key, hash).await?.ok_or_else(lost)?;
        let (site, has_paths) = (self.site(record), record.file.is_some() || record.project.is_some());
        let read = move || -> Result<Slots> {
            let BaseMap { mut files, assets } = serde_json::from_slice(&json)?;
            let was_mounted = assets.keys().any(|url| url.starts_with(MOUNT));
            for (url, file) in assets {
                let path = if has_paths { site.path_of_listed(&url, was_mounted) } else { Some(url) };
                files.extend(path.map(|path| (path, Slot::File(file))));
            }
            Ok(files)
        };
        let base = blocking(read).await??;
        let weight = BYTES_PER_FILE * base.len();
        Ok((base.into(), weight))
    }
}
