//! Reads a file that an editor may be saving at this moment.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    time::Duration,
};

use agentic_html_engine::ParseError;
use agentic_html_store::{Hash, SourceFile};
use tokio::time::sleep;

use super::{FileError, is_html};
use crate::{Result, node::blocking};

/// A save is over when the file has held the same bytes for this long.
const QUIET: Duration = Duration::from_millis(50);
/// How many such spells a file may stay missing, empty or changing before we take it as it is.
const PATIENCE: usize = 20;

#[derive(Clone)]
pub(crate) struct DiskFile {
    path: PathBuf,
    /// The folder that it must stay in, should it become a symlink.
    bounds: PathBuf,
}

impl DiskFile {
    pub(crate) fn new(project: &Path, stored: &str) -> Self {
        let path = project.join(stored);
        let bounds = if path.starts_with(project) { project } else { path.parent().unwrap_or(&path) };
        Self { bounds: bounds.into(), path }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The regular file that the path leads to now.
    pub(super) fn target(&self) -> Result<PathBuf, FileError> {
        let target = self.path.canonicalize().map_err(FileError::at(&self.path))?;
        if !target.starts_with(&self.bounds) {
            Err(FileError::OutsideProject(target))
        } else if !is_html(&target) || !target.is_file() {
            Err(FileError::NotHtml(target))
        } else {
            Ok(target)
        }
    }

    /// Bytes with the `known` hash are returned at once. Others must first stay as they are.
    pub(crate) async fn read_settled(&self, known: Option<Hash>, limit: usize) -> Result<Vec<u8>> {
        let mut last = None;
        for _ in 0..PATIENCE {
            match self.read(limit).await? {
                // Editors that save by truncating leave it empty, and those that rename leave none.
                Ok(bytes) if bytes.is_empty() => last = None,
                Err(FileError::Missing(_)) => last = None,
                Ok(bytes) => {
                    let hash = Some(Hash::of(&bytes));
                    if hash == known || hash == last {
                        return Ok(bytes);
                    }
                    last = hash;
                }
                Err(error) => return Err(error.into()),
            }
            sleep(QUIET).await;
        }
        Ok(self.read(limit).await??)
    }

    async fn read(&self, limit: usize) -> Result<Result<Vec<u8>, FileError>> {
        let this = self.clone();
        blocking(move || {
            let (target, failed) = (this.target()?, FileError::at(&this.path));
            let file = File::open(target).map_err(&failed)?;
            let size = usize::try_from(file.metadata().map_err(&failed)?.len()).unwrap_or(usize::MAX);
            if size > limit {
                return Err(FileError::Unusable(this.path.clone(), ParseError::TooLarge { size, limit }));
            }
            // It may still be growing. One byte too many is enough for the parser to refuse it.
            let mut bytes = Vec::with_capacity(size);
            file.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes).map_err(&failed)?;
            Ok(bytes)
        })
        .await
    }

    /// What a caller should know before making edits that cannot be written.
    pub(crate) fn warning(&self, file: &SourceFile) -> Option<String> {
        let is_refused = file.write_back && matches!(check_writable(&self.path), Err(FileError::ReadOnly(_)));
        is_refused.then(|| {
            "The file is read-only, so edits will be refused. Make it writable, or turn `write_back` off."
                .into()
        })
    }
}

/// A swap needs only the folder's permission, but the file's own says what its owner wants.
pub(super) fn check_writable(path: &Path) -> Result<(), FileError> {
    let is_read_only = fs::metadata(path).map_err(FileError::at(path))?.permissions().readonly();
    #[cfg(unix)]
    let is_read_only = is_read_only || rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_err();
    if is_read_only { Err(FileError::ReadOnly(path.into())) } else { Ok(()) }
}
