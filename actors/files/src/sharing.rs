//! Windows will not rename or replace a file that another program has open, unless that program allows it.
//!
//! Virus scanners, indexers and dev servers open each file that changes, for a moment, so we wait for them.

use std::{
    fs, io,
    path::Path,
    thread,
    time::{Duration, Instant},
};

const TIMEOUT: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(10);
const ERROR_SHARING_VIOLATION: i32 = 32;

pub(crate) fn is_held_open(error: &io::Error) -> bool {
    cfg!(windows) && error.raw_os_error() == Some(ERROR_SHARING_VIOLATION)
}

/// Takes the step, again and again while another program may be in its way.
pub(crate) fn once_free<T>(step: impl Fn() -> io::Result<T>) -> io::Result<T> {
    // A rename over an open file is reported as a lack of permission.
    let may_pass = |error: &io::Error| {
        is_held_open(error) || (cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied)
    };
    let started = Instant::now();
    loop {
        match step() {
            Err(error) if may_pass(&error) && started.elapsed() < TIMEOUT => thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
}

/// [`fs::rename`], which on Windows waits up to a second for other programs to close either file.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    once_free(|| fs::rename(from, to))
}

/// Fails if a program keeps the file from being replaced, so that a change is refused before it is stored.
#[cfg(windows)]
pub(crate) fn check_replaceable(path: &Path) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;

    const DELETE: u32 = 0x1_0000;
    once_free(|| fs::File::options().access_mode(DELETE).open(path)).map(drop)
}

#[cfg(not(windows))]
pub(crate) fn check_replaceable(_: &Path) -> io::Result<()> {
    Ok(())
}
