//! What a session has stored, as immutable values from caches. Reading them needs no actor.

mod cache;
mod captures;
mod files;
mod snapshots;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use agentic_html_engine::{Document, Stylesheet};
use agentic_html_files::Site;
use agentic_html_model::{Hash, JoinedFile, SessionKey, SessionRecord, Slots, VersionNo};
use agentic_html_store::Store;

pub(crate) use self::{cache::Cache, files::Parsed, snapshots::expect_page};
pub use self::{captures::CapturedPage, snapshots::Snapshot};
use crate::{Cores, Limits};

/// The URL path of an uploaded page that was given none. Its assets' paths start from the same folder.
const UPLOADED_PAGE: &str = "index.html";

/// By page, some URLs and whether a guest named them.
type Unloaded = BTreeMap<String, (Vec<String>, bool)>;

pub(crate) struct Contents {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) cores: Cores,
    pub(crate) limits: Limits,
    pub(crate) project: PathBuf,
    /// Zips, by their version and its number of files.
    pub(crate) archives: Cache<(VersionNo, usize), Arc<[u8]>>,
    /// By their blobs.
    pub(crate) captures: Cache<Hash, Arc<CapturedPage>>,
    /// By version and page, the URLs that a reviewer's preview could not load, and whether that was a guest.
    /// Studios say so again if it is lost.
    pub(crate) unloaded: Cache<VersionNo, Arc<Unloaded>>,
    /// By number, and by how many files had joined.
    snapshots: Cache<(VersionNo, u32), Arc<Snapshot>>,
    bases: Cache<Hash, Arc<Slots>>,
    joined: Cache<u32, Arc<[JoinedFile]>>,
    pages: Cache<Hash, Arc<Document>>,
    stylesheets: Cache<Hash, Arc<Stylesheet>>,
}

impl Contents {
    pub(crate) fn new(store: Arc<dyn Store>, project: PathBuf, limits: Limits) -> Self {
        // Pages take nearly all of it. The others are small, and seldom fill their share.
        let share = limits.cache_bytes / 8;
        Self {
            store,
            cores: Cores::default(),
            limits,
            project,
            archives: Cache::new(2 * share),
            captures: Cache::new(2 * share),
            unloaded: Cache::new(share),
            snapshots: Cache::new(share),
            bases: Cache::new(share),
            joined: Cache::new(share),
            pages: Cache::new(limits.cache_bytes),
            stylesheets: Cache::new(share),
        }
    }

    pub(crate) fn site(&self, record: &SessionRecord) -> Site {
        match &record.file {
            Some(file) => Site::of(&self.project, file),
            None => {
                Site::of_upload(record.page_path.as_deref().unwrap_or(UPLOADED_PAGE), record.project.as_ref())
                    .under(record.base_url.clone())
            }
        }
    }

    pub(crate) fn forget(&self, key: &SessionKey) {
        self.archives.forget(key);
        self.captures.forget(key);
        self.unloaded.forget(key);
        self.snapshots.forget(key);
        self.bases.forget(key);
        self.joined.forget(key);
        self.pages.forget(key);
        self.stylesheets.forget(key);
    }
}
