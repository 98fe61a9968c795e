//! Names a file, reads one within a limit, and writes one whole or not at all.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;
use url::Url;

use crate::{failure::Failure, platform};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// A path, or the `file:` URL that a browser shows for it.
pub fn named_by(word: &str) -> PathBuf {
    let url = Url::parse(word).ok().filter(|_| word.starts_with("file://"));
    url.and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| word.into())
}

/// Reads a byte more than `limit` at most, so that a parser can refuse a file that has no end.
pub fn read_just_past(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Replaces the file, keeping its mode and any symlinks that lead to it.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    replace(path, bytes).map_err(|error| Failure::io(&format!("write {}", path.display()), &error))
}

pub fn write_in_new_folders(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(|error| Failure::io(&format!("make {}", folder.display()), &error))?;
    write_atomically(path, bytes)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = match fs::metadata(path) {
        // A pipe or a device is written to, never replaced.
        Ok(metadata) if !metadata.is_file() => return fs::write(path, bytes),
        Ok(metadata) if metadata.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        Ok(metadata) => Some(metadata.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = follow_links(std::path::absolute(path)?);
    let mut staged = platform::ordinary_temporary_file().tempfile_in(target.parent().unwrap_or(&target))?;
    if let Some(permissions) = existing {
        staged.as_file().set_permissions(permissions)?;
    }
    staged.write_all(bytes)?;
    staged.as_file().sync_all()?;
    persist(staged, &target).map(drop)
}

/// Unlike the file's own `persist`, this replaces a file that another process has open on Windows.
pub(crate) fn persist(staged: NamedTempFile, path: &Path) -> io::Result<File> {
    let (file, name) = staged.keep()?;
    agentic_html_files::rename(&name, path).inspect_err(|_| drop(fs::remove_file(&name)))?;
    Ok(file)
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet.
fn follow_links(path: PathBuf) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.clone()), next).take(MOST_LINKS).last().unwrap_or(path)
}
