use std::{
    ffi::OsStr,
    fs::{File, OpenOptions},
    io::{self, PipeWriter},
    os::windows::{fs::OpenOptionsExt, io::OwnedHandle},
    path::{Path, PathBuf},
};

use tokio::signal::windows::{CtrlC, CtrlClose, ctrl_c, ctrl_close};
use winapi_util::file::{Information, information};
use windows_spawn::{Child, Command, CreationFlags, SpawnOptions, Stdio};

/// A new file inherits its folder's access list, which under a user's profile admits only them.
pub fn private_file() -> OpenOptions {
    OpenOptions::new()
}

pub fn ordinary_temporary_file() -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new()
}

/// A lock would keep readers out here, so a file is held by not sharing it with writers.
pub fn create_held(path: &Path) -> io::Result<File> {
    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_DELETE: u32 = 4;
    private_file().write(true).create_new(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path)
}

pub fn open_if_held(path: &Path) -> io::Result<Option<File>> {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    match OpenOptions::new().write(true).open(path) {
        Ok(_) => Ok(None),
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => File::open(path).map(Some),
        Err(error) => Err(error),
    }
}

pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    match information_at(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        named => Ok(id_in(&named?) == id_in(&information(file)?)),
    }
}

pub fn file_id(path: &Path) -> Option<super::FileId> {
    information_at(path).ok().as_ref().map(id_in)
}

pub fn has_other_links(path: &Path) -> bool {
    path.is_file() && information_at(path).is_ok_and(|file| file.number_of_links() > 1)
}

fn information_at(path: &Path) -> io::Result<Information> {
    /// Without it a folder cannot be opened.
    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
    information(OpenOptions::new().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?)
}

fn id_in(file: &Information) -> super::FileId {
    super::FileId { device: file.volume_serial_number(), inode: file.file_index() }
}

/// `cmd` does not read the escapes that an ordinary argument gets. With `/S` it only drops the outer quotes.
pub fn shell_command(line: &str) -> tokio::process::Command {
    let mut shell = tokio::process::Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{line}\""));
    shell
}

/// Starts this program with no console, so that neither Ctrl-C nor closing the terminal reaches it.
///
/// The standard library would hand it every handle that we were handed. Whoever reads our output through a pipe
/// would then wait for the server to end.
pub fn start_detached(
    words: &[&OsStr],
    folder: &Path,
    stdout: PipeWriter,
    stderr: File,
) -> io::Result<Child> {
    let mut command = Command::new(executable()?);
    command
        .args(words)
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(OwnedHandle::from(stdout))
        .stderr(stderr);
    let mut start = |flags| command.spawn_with(SpawnOptions::new().creation_flags(flags));
    // Our caller may end its whole job with this command. Not every job lets a process leave it.
    start(CreationFlags::NO_WINDOW | CreationFlags::BREAKAWAY_FROM_JOB)
        .or_else(|_| start(CreationFlags::NO_WINDOW))
}

pub fn kill(mut child: Child) -> io::Result<()> {
    child.kill()
}

pub fn detach() {}

pub fn executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn cache_folder() -> Option<PathBuf> {
    std::env::var_os("LOCALAPPDATA").map(PathBuf::from)
}

pub fn adjust_process_limits() {}

/// Ctrl-C and the closing of the console.
pub struct StopSignals(CtrlC, CtrlClose);

impl StopSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self(ctrl_c()?, ctrl_close()?))
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}
