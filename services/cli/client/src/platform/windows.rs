use std::{
    fs::{File, OpenOptions},
    io,
    os::windows::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use tokio::signal::windows::{CtrlC, CtrlClose, ctrl_c, ctrl_close};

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

/// The standard library has no stable identity for a file here, so this notices only a deletion.
pub fn is_at(_: &File, path: &Path) -> io::Result<bool> {
    path.try_exists()
}

/// The standard library cannot tell this here.
pub fn file_id(_: &Path) -> Option<super::FileId> {
    None
}

/// Nor this.
pub fn has_other_links(_: &Path) -> bool {
    false
}

/// `cmd` does not read the escapes that an ordinary argument gets. With `/S` it only drops the outer quotes.
pub fn shell_command(line: &str) -> tokio::process::Command {
    let mut shell = tokio::process::Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{line}\""));
    shell
}

/// Starts the server without a console, so that neither Ctrl-C nor closing the terminal reaches it.
pub fn prepare_to_detach(server: &mut tokio::process::Command) {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    server.creation_flags(CREATE_NO_WINDOW);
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
