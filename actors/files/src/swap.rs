//! Replaces one file in one step, and only if it holds what we think it does.
//!
//! Looking and then renaming would leave a gap for an editor's save to fall into. An exchange has
//! none: the old file ends up beside the new one, where it is checked and, if need be, put back.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::OnceLock,
};

use agentic_html_model::Hash;

use crate::{
    sharing::{once_free, rename},
    snapshot::{Snapshot, Stamp, stamp_of},
};

/// Each step may be taken again after a crash.
pub(crate) struct Swap {
    pub(crate) target: PathBuf,
    /// Holds our bytes until the exchange, and the old file after it.
    pub(crate) beside: PathBuf,
    /// `None` makes a new file.
    pub(crate) from: Option<Hash>,
    /// `None` deletes it.
    pub(crate) to: Option<Hash>,
    /// How `beside` looked when this process had written it.
    staged: OnceLock<Stamp>,
}

pub(crate) enum Swapped {
    /// With the old file, if there is one beside it.
    In(Option<Snapshot>),
    /// The file held someone else's bytes, or ours are gone.
    Declined,
}

impl Swap {
    pub(crate) fn new(beside: PathBuf, target: PathBuf, from: Option<Hash>, to: Option<Hash>) -> Self {
        Self { target, beside, from, to, staged: OnceLock::new() }
    }

    pub(crate) fn stage(&self, bytes: &[u8]) -> io::Result<()> {
        // It may be a save that an exchange displaced just before a crash.
        if self.beside.is_file() && hash_of(&self.target)? == self.to {
            return Ok(());
        }
        // Never through whatever is there, which could be a link.
        remove_if_present(&self.beside)?;
        if let (None, Some(folder)) = (self.from, self.target.parent()) {
            fs::create_dir_all(folder)?;
        }
        let mut file = OpenOptions::new().write(true).create_new(true).open(&self.beside)?;
        if self.from.is_some() {
            copy_mode_and_owner(&self.target, &file)?;
        }
        file.write_all(bytes)?;
        sync(&file)?;
        let _ = self.staged.set(stamp_of(&self.beside)?);
        Ok(())
    }

    fn is_staged(&self) -> io::Result<bool> {
        let is_untouched =
            self.staged.get().is_some_and(|was| stamp_of(&self.beside).is_ok_and(|now| now == *was));
        Ok(is_untouched || hash_of(&self.beside)? == self.to)
    }

    pub(crate) fn swap_in(&self) -> io::Result<Swapped> {
        let now = hash_of(&self.target)?;
        if now != self.to {
            if now != self.from || !self.is_staged()? {
                return Ok(Swapped::Declined);
            }
            if self.to.is_none() {
                rename(&self.target, &self.beside)?;
            } else if self.from.is_some() {
                exchange(&self.beside, &self.target)?;
            } else if !rename_to_new(&self.beside, &self.target)? {
                return Ok(Swapped::Declined);
            }
        }
        Ok(match if_present(Snapshot::of(&self.beside))? {
            Some(old) if Some(old.hash) == self.from => Swapped::In(Some(old)),
            Some(old) if Some(old.hash) != self.to => Swapped::Declined,
            _ => Swapped::In(None),
        })
    }

    /// Takes back an exchange, if there was one and nobody has saved since.
    pub(crate) fn swap_back(&self) -> io::Result<()> {
        if hash_of(&self.target)? != self.to {
            return Ok(());
        }
        match hash_of(&self.beside)? {
            None if self.from.is_none() => rename(&self.target, &self.beside)?,
            Some(_) if self.to.is_none() => return rename_to_new(&self.beside, &self.target).map(drop),
            displaced @ Some(_) if displaced != self.to => exchange(&self.beside, &self.target)?,
            _ => return Ok(()),
        }
        // The editor saved once more while ours was in place, and its latest save wins.
        match (hash_of(&self.beside)? == self.to, self.target.exists()) {
            (true, _) => Ok(()),
            (false, true) => exchange(&self.beside, &self.target),
            (false, false) => rename(&self.beside, &self.target),
        }
    }
}

fn copy_mode_and_owner(model: &Path, file: &File) -> io::Result<()> {
    let model = fs::metadata(model)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. Others keep the group if they are in it.
        let _ = fchown(file, Some(model.uid()), Some(model.gid()))
            .or_else(|_| fchown(file, None, Some(model.gid())));
    }
    // A mount that gives all its files one mode may refuse to set even that one.
    let is_alike = file.metadata()?.permissions() == model.permissions();
    if is_alike { Ok(()) } else { file.set_permissions(model.permissions()) }
}

pub(crate) fn hash_of(path: &Path) -> io::Result<Option<Hash>> {
    if_present(File::open(path).and_then(Hash::of_reader))
}

pub(crate) fn remove_if_present(path: &Path) -> io::Result<()> {
    if_present(once_free(|| fs::remove_file(path))).map(drop)
}

pub(crate) fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

pub(crate) fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // On macOS it asks for the drive's own cache to be emptied, which a share cannot do.
        #[cfg(target_vendor = "apple")]
        Err(error) if rustix::io::Errno::from_io_error(&error) == Some(rustix::io::Errno::NOTSUP) => {
            Ok(rustix::fs::fsync(file)?)
        }
        synced => synced,
    }
}

pub(crate) fn sync_folder(file: &Path) -> io::Result<()> {
    let Some(folder) = file.parent().filter(|_| cfg!(unix)) else { return Ok(()) };
    match sync(&File::open(folder)?) {
        // Some shared folders have no such thing.
        Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => {
            Ok(())
        }
        synced => synced,
    }
}

fn exchange(beside: &Path, target: &Path) -> io::Result<()> {
    if rename_atomically(beside, target, Rename::Exchange)? {
        return Ok(());
    }
    // The target is still never missing, but a save that falls between these steps is not seen.
    let old = beside.with_extension("old");
    once_free(|| {
        // Anew each time, since the program that holds the target may have saved it.
        remove_if_present(&old)?;
        fs::hard_link(target, &old).or_else(|_| fs::copy(target, &old).map(drop))?;
        fs::rename(beside, target).inspect_err(|_| drop(fs::remove_file(&old)))
    })?;
    rename(&old, beside)
}

/// `false` if the name is taken.
fn rename_to_new(beside: &Path, target: &Path) -> io::Result<bool> {
    match rename_atomically(beside, target, Rename::NoReplace) {
        Ok(false) => {
            once_free(|| if target.exists() { Ok(false) } else { fs::rename(beside, target).map(|()| true) })
        }
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        renamed => renamed,
    }
}

enum Rename {
    Exchange,
    NoReplace,
}

/// `false` where the system or the file system cannot.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn rename_atomically(from: &Path, to: &Path, how: Rename) -> io::Result<bool> {
    use rustix::{
        fs::{CWD, RenameFlags, renameat_with},
        io::Errno,
    };
    let flags = match how {
        Rename::Exchange => RenameFlags::EXCHANGE,
        Rename::NoReplace => RenameFlags::NOREPLACE,
    };
    match renameat_with(CWD, from, CWD, to, flags) {
        Ok(()) => Ok(true),
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn rename_atomically(_: &Path, _: &Path, _: Rename) -> io::Result<bool> {
    Ok(false)
}
