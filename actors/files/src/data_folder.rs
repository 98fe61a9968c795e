//! The folder that holds a project's notes and versions, where git neither sees nor removes them.
//!
//! An ignore rule would not do: `git clean -x` and `git stash --all` take what is ignored, and the
//! rule's own file too. So `.html-editor/.git/service` rests on two things that need no rule, and
//! nothing from the project's own repository, which may be read-only or not exist yet:
//!
//! - Git never lists what is in a folder named `.git`, so `add`, `status` and `stash` pass it by.
//! - `git clean` spares a repository, so `service` is an empty one. `.html-editor` itself must not
//!   be, or `git add` would refuse it for having no commit.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

/// At the top of a project. It may also hold another tool's files, which are left alone.
pub const DATA_FOLDER: &str = ".html-editor";
/// In the [`data_folder`].
pub const DATABASE_FILE: &str = "sessions.db";
/// In the [`data_folder`]. A server holds it for as long as it may touch the database.
pub const SERVER_LOCK_FILE: &str = "server.lock";

/// Where a project's server keeps its data, made if need be. Only its owner can read it.
///
/// Data in the [`exposed_folder`] is moved here. While it cannot be, that folder is the answer.
pub fn data_folder(project: &Path) -> io::Result<PathBuf> {
    let (outer, folder) = (project.join(DATA_FOLDER), protected_folder(project));
    if !folder.exists() {
        fs::create_dir_all(outer.join(".git"))?;
        let exposed = exposed_folder(project);
        if can_be_moved(&exposed)
            && let Err(error) = fs::rename(&exposed, &folder)
        {
            tracing::debug!(%error, "the data folder was not moved");
        }
        if exposed.exists() {
            return Ok(exposed);
        }
        let mut private = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        private.recursive(true).create(&folder)?;
        // Only now and never again, or `git stash pop` would find a file in the way of its own.
        write_if_missing(&outer.join(".gitignore"), "/.gitignore\n/service/\n")?;
    }
    mark_as_repository(&folder)?;
    Ok(folder)
}

/// The [`data_folder`], without making or moving it.
pub fn folder_in_use(project: &Path) -> PathBuf {
    let (protected, exposed) = (protected_folder(project), exposed_folder(project));
    if exposed.exists() && !protected.exists() { exposed } else { protected }
}

/// Where a new [`data_folder`] is made.
pub fn protected_folder(project: &Path) -> PathBuf {
    project.join(DATA_FOLDER).join(".git").join("service")
}

/// Where the first release kept the data, and `git clean -x` removes it.
pub fn exposed_folder(project: &Path) -> PathBuf {
    project.join(DATA_FOLDER).join("service")
}

/// A link leads to a place of the user's choice, and a running server needs its paths to stay.
fn can_be_moved(folder: &Path) -> bool {
    let is_held = |lock: File| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock));
    folder.symlink_metadata().is_ok_and(|found| found.is_dir())
        && !File::open(folder.join(SERVER_LOCK_FILE)).is_ok_and(is_held)
}

/// It is checked at each use, since an archive may have dropped the empty folders.
fn mark_as_repository(folder: &Path) -> io::Result<()> {
    let repository = folder.join(".git");
    for part in ["objects", "refs"].map(|name| repository.join(name)) {
        if !part.is_dir() {
            fs::create_dir_all(part)?;
        }
    }
    let head = repository.join("HEAD");
    let is_written = head.metadata().is_ok_and(|head| head.len() > 0);
    if is_written { Ok(()) } else { fs::write(head, "ref: refs/heads/main\n") }
}

fn write_if_missing(path: &Path, text: &str) -> io::Result<()> {
    if path.symlink_metadata().is_ok() { Ok(()) } else { fs::write(path, text) }
}
