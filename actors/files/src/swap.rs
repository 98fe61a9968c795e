//! Replaces a file in one step, and only if it holds what we think it does.
//!
//! Looking and then renaming would leave a gap for an editor's save to fall into. An exchange has
//! none: the old file ends up under the swap's name, where it is checked and, if need be, put back.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use agentic_html_model::Hash;

use crate::{DiskFile, FileError, disk::check_writable};

#[derive(Debug, PartialEq, Eq)]
pub enum Swapped {
    In,
    /// The file held someone else's bytes, and still does.
    Declined,
}

pub struct Swap {
    file: DiskFile,
    session: String,
    expected: Hash,
    new: Hash,
    /// Our bytes, while they wait beside the file.
    staged: Option<PathBuf>,
}

impl Swap {
    pub fn new(file: DiskFile, session: &str, expected: Hash, new: Hash) -> Self {
        Self { file, session: session.into(), expected, new, staged: None }
    }

    pub fn new_hash(&self) -> Hash {
        self.new
    }

    fn path_beside(&self, target: &Path) -> PathBuf {
        path_beside(target, &self.session)
    }

    pub fn stage(mut self, bytes: &[u8]) -> Result<Self, FileError> {
        let target = self.file.target()?;
        check_writable(&target)?;
        let path = self.staged.insert(self.path_beside(&target));
        write_like(&target, path, bytes).map_err(FileError::at(&target))?;
        Ok(self)
    }

    pub fn swap_in(mut self) -> Result<Swapped, FileError> {
        let target = self.file.target()?;
        self.replace(&target).map_err(FileError::at(&target))
    }

    pub fn discard_staged(file: &DiskFile, session: &str) {
        let Ok(target) = file.target() else { return };
        remove_staged(&path_beside(&target, session));
    }

    fn replace(&mut self, target: &Path) -> io::Result<Swapped> {
        let path = self.path_beside(target);
        if exchange(&path, target)? {
            // From here it may be someone's only copy, so a failure must leave it be.
            self.staged = None;
            return self.settle(&path, target);
        }
        if hash_of(target)? != self.expected {
            return Ok(Swapped::Declined);
        }
        fs::rename(&path, target)?;
        sync_folder(target).map(|()| Swapped::In)
    }

    /// Finishes a write that a crash or an error cut short at any point.
    pub fn resume(self, bytes: &[u8]) -> Result<Swapped, FileError> {
        let target = self.file.target()?;
        let (path, failed) = (self.path_beside(&target), FileError::at(&target));
        match hash_of(&target).map_err(&failed)? {
            hash if hash == self.new && path.is_file() => self.settle(&path, &target).map_err(&failed),
            hash if hash == self.new => Ok(Swapped::In),
            hash if hash == self.expected => self.stage(bytes)?.swap_in(),
            _ => remove_if_present(&path).map(|()| Swapped::Declined).map_err(&failed),
        }
    }

    /// Judges what an exchange has displaced.
    fn settle(&self, displaced: &Path, target: &Path) -> io::Result<Swapped> {
        let hash = hash_of(displaced)?;
        let swapped = if hash == self.expected || hash == self.new {
            Swapped::In
        } else {
            exchange(displaced, target)?;
            // The editor saved once more while ours was in place, and its latest save wins.
            if hash_of(displaced)? != self.new {
                exchange(displaced, target)?;
            }
            Swapped::Declined
        };
        sync_folder(target)?;
        fs::remove_file(displaced).map(|()| swapped)
    }
}

impl Drop for Swap {
    fn drop(&mut self) {
        if let Some(staged) = &self.staged {
            remove_staged(staged);
        }
    }
}

fn path_beside(target: &Path, session: &str) -> PathBuf {
    target.with_file_name(format!(".agentic-html-{session}.swap"))
}

fn remove_staged(path: &Path) {
    if let Err(error) = remove_if_present(path) {
        tracing::warn!(%error, "could not remove a swap file");
    }
}

/// Writes a new file at `path` with the mode and owner of `model`.
fn write_like(model: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let model = fs::metadata(model)?;
    // Never through whatever is there, which could be a link.
    remove_if_present(path)?;
    let mut file = OpenOptions::new().write(true).create_new(true).open(path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. Others keep the group if they are in it.
        let _ = fchown(&file, Some(model.uid()), Some(model.gid()))
            .or_else(|_| fchown(&file, None, Some(model.gid())));
    }
    file.set_permissions(model.permissions())?;
    file.write_all(bytes)?;
    file.sync_all()
}

fn hash_of(path: &Path) -> io::Result<Hash> {
    Hash::of_reader(File::open(path)?)
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn sync_folder(file: &Path) -> io::Result<()> {
    match file.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

/// `false` where the system or the file system cannot.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn exchange(one: &Path, other: &Path) -> io::Result<bool> {
    use rustix::{
        fs::{CWD, RenameFlags, renameat_with},
        io::Errno,
    };
    match renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE) {
        Ok(()) => Ok(true),
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn exchange(_: &Path, _: &Path) -> io::Result<bool> {
    Ok(false)
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::*;

    /// The file and the swap's name, as a crash or an editor left them.
    fn outcome(
        file: &str,
        beside: Option<&str>,
        act: fn(Swap) -> Result<Swapped, FileError>,
    ) -> (Swapped, String) {
        let folder = tempfile::tempdir().unwrap();
        let project = folder.path().canonicalize().unwrap();
        let target = project.join("page.html");
        let disk = DiskFile::new(&project, "page.html");
        let swap = Swap::new(disk, "session", Hash::of(b"old"), Hash::of(b"new"));
        fs::write(&target, file).unwrap();
        if let Some(beside) = beside {
            fs::write(swap.path_beside(&target), beside).unwrap();
        }
        let swapped = act(swap).unwrap();
        assert_eq!(fs::read_dir(&project).unwrap().count(), 1, "a swap file was left");
        (swapped, fs::read_to_string(&target).unwrap())
    }

    #[test]
    fn a_save_just_before_the_swap_is_put_back() {
        let swap = |swap: Swap| swap.stage(b"new")?.swap_in();
        assert_eq!(outcome("old", None, swap), (Swapped::In, "new".into()));
        assert_eq!(outcome("theirs", None, swap), (Swapped::Declined, "theirs".into()));
        assert_eq!(outcome("", None, swap), (Swapped::Declined, "".into()));
    }

    #[test]
    fn a_write_resumes_from_every_point_of_a_crash() {
        for (file, beside, swapped, holds) in [
            ("old", None, Swapped::In, "new"),
            ("old", Some("ne"), Swapped::In, "new"),
            ("old", Some("new"), Swapped::In, "new"),
            ("new", Some("old"), Swapped::In, "new"),
            ("new", None, Swapped::In, "new"),
            ("new", Some("theirs"), Swapped::Declined, "theirs"),
            ("theirs", Some("new"), Swapped::Declined, "theirs"),
        ] {
            assert_eq!(
                outcome(file, beside, |swap| swap.resume(b"new")),
                (swapped, holds.into()),
                "{file} {beside:?}"
            );
        }
    }
}
