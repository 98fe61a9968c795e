//! Whether another program is still writing a file.
//!
//! Bytes that hold still prove little: a build that streams its output pauses as it likes. If we took
//! its half in and swapped the file, the rest would go to a file that no longer has a name.

use std::path::Path;

/// Sees the processes of this user. `file` is a canonical path.
#[cfg(target_os = "linux")]
pub(crate) fn is_open_for_writing(file: &Path) -> bool {
    use std::{fs, os::unix::fs::PermissionsExt};

    const OPEN_FOR_WRITING: u32 = 0o200;
    let entries = |folder: std::path::PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let processes =
        entries("/proc".into()).filter(|entry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit());
    processes.flat_map(|process| entries(process.path().join("fd"))).any(|descriptor| {
        fs::read_link(descriptor.path()).is_ok_and(|target| target == file)
            // The link's own mode says how the file was opened.
            && descriptor.metadata().is_ok_and(|link| link.permissions().mode() & OPEN_FOR_WRITING != 0)
    })
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn is_open_for_writing(_: &Path) -> bool {
    false
}
