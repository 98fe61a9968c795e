//! A version in the making, as the changes that it makes to its parent's files.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_engine::{Document, Edit};
use agentic_html_files::{FileKind, FileWrite, Found, Site, urls_in, urls_in_page};
use agentic_html_model::{
    Author, File, FileMap, Hash, Metadata, NoteNo, Origin, Slot, SourceChange, VersionNo,
};
use agentic_html_store::Write;

use crate::{Result, Session, Snapshot, contents::Parsed};

pub(crate) struct Draft {
    pub(crate) parent: Arc<Snapshot>,
    pub(crate) origin: Origin,
    pub(crate) fork: bool,
    /// By path.
    pub(crate) changes: BTreeMap<String, Change>,
    /// The blobs of the files that are only [listed](Change::Listed).
    pub(crate) blobs: Vec<Write>,
    /// The project's other files that change with it.
    pub(crate) sources: BTreeMap<String, SourceChange>,
    /// What brings `sources` about, if the disk does not have it yet.
    pub(crate) source_writes: Vec<FileWrite>,
    /// The note that each patch named.
    pub(crate) notes: BTreeMap<usize, NoteNo>,
    pub(crate) metadata: Option<Metadata>,
    /// By default the caller.
    pub(crate) author: Option<Author>,
    /// The earlier version that it brings back.
    pub(crate) copy_of: Option<VersionNo>,
    /// See [`Version::before`](agentic_html_model::Version::before), with the paths that differ from it.
    pub(crate) before: Option<(VersionNo, Vec<String>)>,
    /// The versions whose change it lacks, whatever a comparison might say.
    pub(crate) takes_back: Vec<VersionNo>,
}

pub(crate) enum Change {
    /// New bytes, for the store and for the disk.
    Written(Text),
    /// New bytes that came from the disk.
    Read(Text),
    /// Bytes that the store has from an earlier version, or no file at all, for the disk.
    Restored(Slot),
    /// Only the map changes: the disk has it already, and the bytes are stored or among the draft's `blobs`.
    Listed(Slot),
}

#[derive(Clone)]
pub(crate) struct Text {
    pub(crate) file: File,
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) parsed: Option<Parsed>,
    /// From the parent's file, if it is known what was done.
    pub(crate) edit: Option<Edit>,
}

/// These hash, so they belong on a core.
impl Text {
    pub(crate) fn new(kind: FileKind, bytes: Arc<[u8]>) -> Self {
        Self { file: kind.file(&bytes), bytes, parsed: None, edit: None }
    }

    pub(crate) fn of(parsed: Parsed, edit: Option<Edit>) -> Self {
        Self { edit, parsed: Some(parsed.clone()), ..Self::new(FileKind::Page, parsed.bytes().clone()) }
    }

    pub(crate) fn of_page(page: Arc<Document>) -> Self {
        Self::of(Parsed::Page(page), None)
    }

    /// The URL paths that it loads.
    pub(crate) fn urls(&self, site: &Site, path: &str) -> Vec<String> {
        match (site.url_of(path), &self.parsed) {
            (Some(url), Some(Parsed::Page(page))) => urls_in_page(&url, page),
            (Some(url), _) => urls_in(&url, &self.bytes),
            (None, _) => Vec::new(),
        }
    }
}

impl From<Found> for Change {
    fn from(Found { file, text }: Found) -> Self {
        match text {
            Some(bytes) => Self::Read(Text { file, bytes, parsed: None, edit: None }),
            None => Self::Listed(Slot::File(file)),
        }
    }
}

impl Change {
    pub(crate) fn text(&self) -> Option<&Text> {
        match self {
            Self::Written(text) | Self::Read(text) => Some(text),
            Self::Restored(_) | Self::Listed(_) => None,
        }
    }

    /// What it writes or has read. `None` if it takes the file away, or only lists it.
    pub(crate) async fn bytes(&self, session: &Session) -> Result<Option<Arc<[u8]>>> {
        match self {
            Self::Restored(Slot::File(file)) => {
                session.contents().read_file(&session.key, file).await.map(Some)
            }
            change => Ok(change.text().map(|text| text.bytes.clone())),
        }
    }

    /// `None` takes the file away.
    pub(crate) fn file(&self) -> Option<&File> {
        match self {
            Self::Written(text) | Self::Read(text) => Some(&text.file),
            Self::Restored(Slot::File(file)) | Self::Listed(Slot::File(file)) => Some(file),
            Self::Restored(_) | Self::Listed(_) => None,
        }
    }

    pub(crate) fn digest(&self) -> Option<Hash> {
        self.file().map(File::digest)
    }

    pub(crate) fn slot(&self) -> Slot {
        match self {
            Self::Written(text) | Self::Read(text) => Slot::File(text.file.clone()),
            Self::Restored(slot) | Self::Listed(slot) => slot.clone(),
        }
    }

    pub(crate) fn is_for_disk(&self) -> bool {
        matches!(self, Self::Written(_) | Self::Restored(_))
    }
}

impl Draft {
    /// It changes nothing yet.
    pub(crate) fn new(parent: Arc<Snapshot>, origin: Origin) -> Self {
        Self {
            parent,
            origin,
            fork: false,
            changes: BTreeMap::new(),
            blobs: Vec::new(),
            sources: BTreeMap::new(),
            source_writes: Vec::new(),
            notes: BTreeMap::new(),
            metadata: None,
            author: None,
            copy_of: None,
            before: None,
            takes_back: Vec::new(),
        }
    }

    pub(crate) fn with(mut self, path: &str, change: Change) -> Self {
        self.changes.insert(path.into(), change);
        self
    }

    pub(crate) fn files(&self) -> FileMap {
        let mut files = self.parent.files.clone();
        self.changes.iter().for_each(|(path, change)| files.set(path, change.slot()));
        files
    }

    /// The changes that alter a file's content.
    pub(crate) fn differences(&self) -> impl Iterator<Item = (&str, &Change)> {
        let changes = self.changes.iter().map(|(path, change)| (path.as_str(), change));
        changes.filter(|(path, change)| change.digest() != self.parent.files.digest(path))
    }

    pub(crate) fn alters(&self, path: &str) -> bool {
        self.changes.get(path).is_some_and(|change| change.digest() != self.parent.files.digest(path))
    }
}
