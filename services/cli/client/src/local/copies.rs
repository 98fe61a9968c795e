//! Tells a project that was copied from one that was moved.
//!
//! Both arrive with the port and the links of where they came from. A moved project keeps them. A copy
//! must not, or the links that people hold would lead to whichever of the two started first.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use agentic_html_files::DATABASE_FILE;
use agentic_html_files::model::new_secret;
use serde::{Deserialize, Serialize};

use super::presence::{RECORD_FILE, START_LOCK_FILE};
use crate::{
    failure::Failure,
    files,
    platform::{self, FileId},
};

const STAMP_FILE: &str = "identity.json";

/// Which data folder this is, and where it was when a server last started on it.
#[derive(PartialEq, Serialize, Deserialize)]
struct Stamp {
    id: String,
    path: String,
    file: Option<FileId>,
}

impl Stamp {
    fn new(id: String, folder: &Path) -> Self {
        Self { id, path: folder.to_string_lossy().into(), file: platform::file_id(folder) }
    }

    fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(STAMP_FILE)).ok()?).ok()
    }

    /// Whether `folder`, which holds this stamp, is a copy of the one that was stamped.
    fn was_copied_to(&self, folder: &Path) -> bool {
        let (old, file) = (PathBuf::from(&self.path), platform::file_id(folder));
        // A backup was put back, or one folder has two paths, as it does in a container.
        if old == folder || (file.is_some() && platform::file_id(&old) == file) {
            return false;
        }
        let is_still_there = Self::read(&old).is_some_and(|there| there.id == self.id);
        // Within one device a move keeps the inode. So this holds even if the original has moved on.
        let is_another =
            self.file.zip(file).is_some_and(|(then, now)| then.device == now.device && then != now);
        is_still_there || is_another
    }
}

/// Whether the data folder is a copy on which no server has started yet.
pub fn is_copy(folder: &Path) -> bool {
    Stamp::read(folder).is_some_and(|stamp| stamp.was_copied_to(folder))
}

/// Records where the folder is now, which makes a copy an original.
pub fn stamp(folder: &Path) -> Result<(), Failure> {
    let before = Stamp::read(folder);
    let kept = before.as_ref().filter(|stamp| !stamp.was_copied_to(folder));
    let now = Stamp::new(kept.map_or_else(new_secret, |stamp| stamp.id.clone()), folder);
    if before.as_ref() == Some(&now) {
        return Ok(());
    }
    files::write_atomically(
        &folder.join(STAMP_FILE),
        &serde_json::to_vec(&now).expect("a stamp has string keys"),
    )
}

/// Forgets the original's port. A copy made of hard links also shares its locks and its database, and
/// gets its own.
pub fn part_from_original(folder: &Path) -> io::Result<()> {
    let write_ahead_log = format!("{DATABASE_FILE}-wal");
    for entry in fs::read_dir(folder)? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        let is_shared = platform::has_other_links(&path);
        if is_shared && (name == DATABASE_FILE || name == *write_ahead_log) {
            let mut own = tempfile::NamedTempFile::new_in(folder)?;
            io::copy(&mut File::open(&path)?, &mut own)?;
            own.as_file().sync_all()?;
            files::persist(own, &path)?;
        } else if name == RECORD_FILE || (is_shared && name != STAMP_FILE && name != START_LOCK_FILE) {
            fs::remove_file(&path)?;
        }
    }
    Ok(())
}
