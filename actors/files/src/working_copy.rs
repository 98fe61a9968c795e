//! One session's files on disk.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use agentic_html_model::{Hash, SourceFile};

use crate::{DiskFile, Displaced, FileError, FileId, Result, Site, swap::if_present};

/// What lies where a file belongs.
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

    /// See [`Site::naming_files_by_url`].
    pub fn naming_files_by_url(self) -> Self {
        Self { site: Arc::unwrap_or_clone(self.site).naming_files_by_url().into(), ..self }
    }

    pub fn page(&self) -> &DiskFile {
        &self.page
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn page_has(&self, hash: Hash) -> bool {
        self.page.holds(hash, usize::MAX)
    }

    /// `None` if the page may have no file with this path.
    pub fn read(&self, path: &str, most_bytes: u64) -> Result<Option<OnDisk>> {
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
        let (path, place) = match file {
            FileId::Entry => return self.page.target(),
            FileId::Held(path) => (path, self.site.place_of(path)),
            FileId::Source(path) => (path, self.site.place_of_source(path)),
        };
        place.ok_or_else(|| {
            FileError::Io(path.into(), io::Error::other("it does not lead to a file of the page's site"))
        })
    }
}
