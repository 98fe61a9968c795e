use std::{
    ffi::OsStr,
    fs::{self, File, OpenOptions, Permissions, TryLockError},
    io::{self, PipeWriter},
    os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
    process::Stdio,
};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::{
    process::{Child, Command},
    signal::unix::{Signal, SignalKind, signal},
};

/// The limits to ask for, in turn. macOS may refuse more than the second, whatever its hard limit says.
const OPEN_FILES: [u64; 2] = [65_536, 10_240];

/// Options that make a file which only its owner can read.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// A temporary file that may become an ordinary one, and so has the mode that the umask leaves.
pub fn ordinary_temporary_file() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(0o666));
    builder
}

/// Makes a private file that counts as held until it is closed, however this process ends.
pub fn create_held(path: &Path) -> io::Result<File> {
    let file = private_file().write(true).create_new(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// Opens a file for reading if the process that made it with [`create_held`] still has it open.
pub fn open_if_held(path: &Path) -> io::Result<Option<File>> {
    let file = File::open(path)?;
    match file.try_lock_shared() {
        Ok(()) => Ok(None),
        Err(TryLockError::WouldBlock) => Ok(Some(file)),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Whether `path` still leads to this open file.
pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    let (held, named) = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        named => (file.metadata()?, named?),
    };
    Ok((held.dev(), held.ino()) == (named.dev(), named.ino()))
}

pub fn file_id(path: &Path) -> Option<super::FileId> {
    fs::metadata(path).ok().map(|file| super::FileId { device: file.dev(), inode: file.ino() })
}

/// Whether it is a file that also has another name, by a hard link.
pub fn has_other_links(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && file.nlink() > 1)
}

pub fn shell_command(line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]);
    shell
}

/// Starts this program to outlive us. Here it finishes that itself, with [`detach`].
pub fn start_detached(
    words: &[&OsStr],
    folder: &Path,
    stdout: PipeWriter,
    stderr: File,
) -> io::Result<Child> {
    let mut command = Command::new(executable()?);
    command.args(words).current_dir(folder).stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn()
}

pub fn kill(mut child: Child) -> io::Result<()> {
    child.start_kill()
}

/// Leaves the terminal and process group, so that neither Ctrl-C nor a hang-up reaches us.
pub fn detach() {
    // It fails only for a group leader, which is a process that a shell started directly.
    let _ = rustix::process::setsid();
}

/// This program's path. After an upgrade that is the new binary, though Linux marks ours deleted.
pub fn executable() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    let replaced = path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from);
    Ok(replaced.unwrap_or(path))
}

pub fn cache_folder() -> Option<PathBuf> {
    let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    configured.filter(|path| path.is_absolute()).or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

pub fn adjust_process_limits() {
    // A write past `ulimit -f` becomes an error to report, where by default it ends the process. Tokio's handler
    // stays installed after its stream is dropped.
    let _ = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()));
    // Each stream is a socket, and the usual soft limit is 1,024 or less.
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    for wanted in OPEN_FILES.map(|files| files.min(maximum.unwrap_or(files))) {
        let is_enough = current.is_none_or(|current| current >= wanted);
        if is_enough || setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok() {
            break;
        }
    }
}

/// SIGTERM and Ctrl-C.
pub struct StopSignals([Signal; 2]);

impl StopSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    }

    pub async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}
