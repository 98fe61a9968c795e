use std::{
    fs::{File, OpenOptions},
    io,
    path::{Path, PathBuf},
};

use tokio::signal::windows::{CtrlC, CtrlClose, ctrl_c, ctrl_close};

/// A new file inherits its folder's access list, which under a user's profile admits only them.
pub(crate) fn private_file() -> OpenOptions {
    OpenOptions::new()
}

pub(crate) fn ordinary_temporary_file() -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new()
}

/// The standard library has no stable identity for a file here, so this notices only a deletion.
pub(crate) fn is_at(_: &File, path: &Path) -> io::Result<bool> {
    path.try_exists()
}

/// Starts the server without a console, so that neither Ctrl-C nor closing the terminal reaches it.
pub(crate) fn prepare_to_detach(server: &mut tokio::process::Command) {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    server.creation_flags(CREATE_NO_WINDOW);
}

pub(crate) fn detach() {}

pub(crate) fn executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub(crate) fn cache_folder() -> Option<PathBuf> {
    std::env::var_os("LOCALAPPDATA").map(PathBuf::from)
}

pub(crate) fn adjust_process_limits() {}

/// Ctrl-C and the closing of the console.
pub(crate) struct StopSignals(CtrlC, CtrlClose);

impl StopSignals {
    pub(crate) fn listen() -> io::Result<Self> {
        Ok(Self(ctrl_c()?, ctrl_close()?))
    }

    pub(crate) async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}
