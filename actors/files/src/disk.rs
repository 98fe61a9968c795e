//! Reads a file that an editor may be saving at this moment.

use std::{
    fs::{self, File},
    io::Read,
    mem,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use agentic_html_engine::ParseError;
use agentic_html_model::{Hash, SourceFile};
use tokio::time::sleep;

use crate::{
    FileError, Result,
    names::{is_html, real_path},
    writers::Writers,
};

/// A save is over when the file has held the same bytes for this long, and nobody is writing it.
const QUIET: Duration = Duration::from_millis(50);
/// How long a save may leave the file missing, empty or open before a caller is told.
const SAVE: Duration = Duration::from_secs(1);
/// A program that has kept the file open for so long without a write is only holding it.
const ABANDONED: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct DiskFile {
    path: PathBuf,
    /// The folder that it must stay in, should it become a symlink.
    bounds: PathBuf,
}

impl DiskFile {
    pub fn new(project: &Path, stored: &str) -> Self {
        let path = project.join(stored);
        let bounds = if path.starts_with(project) { project } else { path.parent().unwrap_or(&path) };
        Self { bounds: bounds.into(), path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The regular file that the path leads to now.
    pub(crate) fn target(&self) -> Result<PathBuf, FileError> {
        let target = real_path(&self.path).map_err(FileError::at(&self.path))?;
        if !target.starts_with(&self.bounds) {
            Err(FileError::OutsideProject(target))
        } else if !is_html(&target) || !target.is_file() {
            Err(FileError::NotHtml(target))
        } else {
            Ok(target)
        }
    }

    /// `false` also if it cannot be read. It waits on the disk.
    pub fn holds(&self, hash: Hash, limit: usize) -> bool {
        let file = self.target().ok().and_then(|target| File::open(target).ok());
        let within_limit = file.filter(|file| file.metadata().is_ok_and(|it| it.len() <= limit as u64));
        within_limit.is_some_and(|file| Hash::of_reader(file).is_ok_and(|found| found == hash))
    }

    /// Bytes with the `known` hash are returned at once. Others must first stay as they are.
    pub async fn read_settled(&self, known: Option<Hash>, limit: usize) -> Result<Vec<u8>> {
        let (start, mut last) = (Instant::now(), None);
        loop {
            let unsettled = match self.read(limit).await {
                Ok(bytes) => {
                    let hash = Some(Hash::of(&bytes));
                    let held_still = mem::replace(&mut last, hash) == hash;
                    if hash == known {
                        return Ok(bytes);
                    } else if bytes.is_empty() {
                        FileError::Unusable(self.path.clone(), ParseError::Empty)
                    } else if !held_still && start.elapsed() < SAVE {
                        sleep(QUIET).await;
                        continue;
                    } else if held_still && !self.has_writer().await? {
                        return Ok(bytes);
                    } else {
                        FileError::BeingWritten(self.path.clone())
                    }
                }
                // An editor that saves by rename leaves no file for a moment.
                Err(missing @ FileError::Missing(_)) => missing,
                Err(error) => return Err(error),
            };
            if start.elapsed() > SAVE || self.unchanged_for() > SAVE {
                return Err(unsettled);
            }
            sleep(QUIET).await;
        }
    }

    async fn has_writer(&self) -> Result<bool> {
        self.blocking(|this| Ok(this.unchanged_for() < ABANDONED && Writers::now().hold(&this.path))).await
    }

    /// A missing file last changed when its folder did.
    fn unchanged_for(&self) -> Duration {
        let changed = self.path.ancestors().find_map(|path| path.metadata().ok()?.modified().ok());
        changed.and_then(|changed| changed.elapsed().ok()).unwrap_or_default()
    }

    async fn read(&self, limit: usize) -> Result<Vec<u8>> {
        self.blocking(move |this| {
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

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let this = self.clone();
        let done = tokio::task::spawn_blocking(move || work(this)).await;
        done.map_err(|error| FileError::Io(self.path.clone(), error.into()))?
    }

    /// What a caller should know before making edits that cannot be written.
    pub fn warning(&self, file: &SourceFile) -> Option<String> {
        let is_refused = file.write_back && matches!(check_writable(&self.path), Err(FileError::ReadOnly(_)));
        is_refused.then(|| {
            "The file is read-only, so edits will be refused. Make it writable, or turn `write_back` off."
                .into()
        })
    }
}

/// A swap needs only the folder's permission, but the file's own says what its owner wants.
pub(crate) fn check_writable(path: &Path) -> Result<(), FileError> {
    let is_read_only = fs::metadata(path).map_err(FileError::at(path))?.permissions().readonly();
    #[cfg(unix)]
    let is_read_only = is_read_only || rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_err();
    if is_read_only { Err(FileError::ReadOnly(path.into())) } else { Ok(()) }
}
