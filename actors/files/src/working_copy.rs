//! One session's files on disk.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use agentic_html_model::{Hash, SourceFile};
use serde::{Deserialize, Serialize};

use crate::{
    Bundle, DiskFile, Displaced, FileError, Result, Site, media,
    swap::{hash_of, if_present},
};

/// A file of a version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileId {
    Page,
    /// By its URL path.
    Asset(String),
}

impl FileId {
    /// The hash by which a version would name these bytes.
    pub fn digest(&self, bytes: &[u8]) -> Hash {
        match self {
            Self::Page => Hash::of(bytes),
            Self::Asset(_) => Bundle::asset_of(bytes).digest(),
        }
    }

    fn media_type(&self) -> &'static str {
        match self {
            Self::Page => "text/html",
            Self::Asset(path) => media::type_of(path.as_ref()).unwrap_or_default(),
        }
    }

    pub(crate) fn can_be_merged(&self) -> bool {
        let media_type = self.media_type();
        media_type.starts_with("text/") || media_type.ends_with("json") || media_type.ends_with("xml")
    }

    /// No tool of a project would run it, or take orders from it.
    pub(crate) fn is_inert(&self) -> bool {
        [
            "text/css",
            "text/vtt",
            "image/",
            "font/",
            "audio/",
            "video/",
            "model/",
            "application/vnd.ms-fontobject",
        ]
        .iter()
        .any(|kind| self.media_type().starts_with(kind))
    }
}

/// What lies where an asset belongs.
pub enum OnDisk {
    Missing,
    TooLarge(u64),
    Bytes(Arc<[u8]>),
}

/// Its methods wait on the disk. The caller keeps two writes of one session from running together.
#[derive(Clone)]
pub struct WorkingCopy {
    pub(crate) page: DiskFile,
    pub(crate) site: Arc<Site>,
    pub(crate) session: String,
    pub(crate) displaced: Displaced,
}

impl WorkingCopy {
    /// `project` must be a canonical path.
    pub fn new(project: &Path, file: &SourceFile, session: impl ToString, displaced: Displaced) -> Self {
        let (page, site) = (DiskFile::new(project, &file.path), Arc::new(Site::of(project, file)));
        Self { page, site, session: session.to_string(), displaced }
    }

    pub fn page(&self) -> &DiskFile {
        &self.page
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn page_has(&self, hash: Hash) -> bool {
        self.page.target().is_ok_and(|page| hash_of(&page).is_ok_and(|found| found == Some(hash)))
    }

    /// `None` if the page may have no file by this URL path.
    pub fn asset(&self, path: &str, most_bytes: u64) -> Result<Option<OnDisk>> {
        let Some(place) = self.site.place_of(path).filter(|place| place != self.page.path()) else {
            return Ok(None);
        };
        let read = || match place.metadata()?.len() {
            size if size > most_bytes => Ok(OnDisk::TooLarge(size)),
            _ => Ok(OnDisk::Bytes(fs::read(&place)?.into())),
        };
        Ok(Some(if_present(read()).map_err(FileError::at(&place))?.unwrap_or(OnDisk::Missing)))
    }

    pub(crate) fn target(&self, file: &FileId) -> Result<PathBuf> {
        match file {
            FileId::Page => self.page.target(),
            FileId::Asset(path) => self.site.place_of(path).ok_or_else(|| {
                FileError::Io(path.into(), io::Error::other("it does not lead to a file of the page's site"))
            }),
        }
    }
}
