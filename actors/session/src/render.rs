//! A version, or a draft of one, as the renderer loads it.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_browser as browser;
use agentic_html_engine::Document;
use agentic_html_files::{Site, media, with_index};
use agentic_html_model::{File, FileMap, SessionRecord, Slot};
use async_trait::async_trait;
use bytes::Bytes;

use crate::{
    Result, Session, Snapshot,
    chain::{Change, Draft},
    contents::Parsed,
    cores::blocking,
};

#[derive(Clone)]
pub(crate) struct Rendition {
    session: Session,
    record: Arc<SessionRecord>,
    site: Arc<Site>,
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) files: FileMap,
    /// Where it has other bytes than the snapshot.
    others: Arc<BTreeMap<String, Other>>,
}

#[derive(Clone)]
enum Other {
    Bytes(Arc<[u8]>, Option<Arc<Document>>),
    Stored(File),
    OnDisk,
}

impl Rendition {
    pub(crate) async fn of(session: &Session, snapshot: Arc<Snapshot>) -> Result<Self> {
        let record = session.record().await?;
        let (site, files) = (session.site(&record).into(), snapshot.files.clone());
        Ok(Self {
            session: session.clone(),
            record: record.into(),
            site,
            snapshot,
            files,
            others: Arc::default(),
        })
    }

    pub(crate) async fn of_draft(session: &Session, draft: &Draft) -> Result<Self> {
        let other = |change: &Change| match change {
            Change::Written(text) | Change::Read(text) => {
                let page =
                    if let Some(Parsed::Page(page)) = &text.parsed { Some(page.clone()) } else { None };
                Other::Bytes(text.bytes.clone(), page)
            }
            Change::Restored(Slot::File(file)) => Other::Stored(file.clone()),
            Change::Restored(_) | Change::Listed(_) => Other::OnDisk,
        };
        let others = draft.changes.iter().map(|(path, change)| (path.clone(), other(change))).collect();
        Ok(Self {
            files: draft.files(),
            others: Arc::new(others),
            ..Self::of(session, draft.parent.clone()).await?
        })
    }

    /// With this in place of a file that its pages may load at run time, and that no version holds.
    pub(crate) fn with_unheld(mut self, path: &str, file: &File) -> Self {
        if self.record.runtime_files.contains(path) {
            self.files.insert(path, file.clone());
            Arc::make_mut(&mut self.others).insert(path.into(), Other::Stored(file.clone()));
        }
        self
    }

    pub(crate) async fn page(&self, path: &str, fragment: &str) -> Result<browser::Page> {
        let document = match self.others.get(path) {
            None => self.session.document(&self.snapshot, path).await?,
            Some(Other::Bytes(_, Some(page))) => page.clone(),
            Some(_) => self.session.contents().parse(self.read(path).await?.unwrap_or_default()).await?,
        };
        // The page's own bytes are left out, so that the next edit finds the render of this one.
        let others = self.files.fingerprint_without(path);
        // The session and the caller count, since a page may load from its folder what no version holds.
        let fingerprint = format!("{} {} {others}", self.session.id(), self.session.call.is_guest);
        Ok(browser::Page {
            document,
            path: page_url(&self.site, &self.record, path),
            fragment: fragment.strip_prefix('#').unwrap_or(fragment).to_owned(),
            assets: Arc::new(Assets { rendition: self.clone(), fingerprint }),
        })
    }

    /// The file that it holds at a URL path.
    pub(crate) fn path_at(&self, url: &str) -> Option<String> {
        self.site.paths_at(&with_index(url)).into_iter().find(|path| self.files.contains(path))
    }

    async fn read(&self, path: &str) -> Result<Option<Arc<[u8]>>> {
        let Self { session, snapshot, .. } = self;
        match self.others.get(path) {
            Some(Other::Bytes(bytes, _)) => Ok(Some(bytes.clone())),
            Some(Other::Stored(file)) => session.contents().read_file(&session.key, file).await.map(Some),
            Some(Other::OnDisk) => self.read_disk(self.site.url_of(path).unwrap_or_default()).await,
            None => session.read(snapshot, path).await.map(Some),
        }
    }

    pub(crate) async fn get(&self, url: &str) -> Result<Option<Arc<[u8]>>> {
        match self.path_at(url) {
            Some(path) => self.read(&path).await,
            None if media::type_of(with_index(url).as_ref()).is_some() => {
                self.read_disk(with_index(url)).await
            }
            None => Ok(None),
        }
    }

    /// The owner gets any file of the site, and a guest those that the owner's preview has loaded.
    async fn read_disk(&self, url: String) -> Result<Option<Arc<[u8]>>> {
        let (Self { record, site, .. }, is_guest, limit) =
            (self.clone(), self.session.call.is_guest, self.session.limits().asset_bytes);
        blocking(move || {
            let (path, file) = record.file.as_ref().and_then(|_| site.find(&url))?;
            let may_have =
                (!is_guest || record.runtime_files.contains(&path)) && file.metadata().ok()?.len() <= limit;
            may_have.then(|| std::fs::read(file).ok())?.map(Into::into)
        })
        .await
    }
}

/// An app reads its route from the URL, so it is not to see the name of its file, and is to see its base.
pub(crate) fn page_url(site: &Site, record: &SessionRecord, path: &str) -> String {
    let url = site.url_of(path).unwrap_or_else(|| path.into());
    url.strip_suffix("index.html")
        .filter(|_| record.is_single_page && path == site.entry)
        .map_or_else(|| url.clone(), |folder| if folder.is_empty() { site.base_url() } else { folder }.into())
}

struct Assets {
    rendition: Rendition,
    fingerprint: String,
}

#[async_trait]
impl browser::Assets for Assets {
    async fn get(&self, url: &str) -> Option<Bytes> {
        let found = self.rendition.get(url).await;
        found
            .inspect_err(|error| tracing::warn!(%error, "a render went without an asset"))
            .ok()?
            .map(Bytes::from_owner)
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }
}
