//! Which files other programs have open for writing.
//!
//! Bytes that hold still prove little: a build that streams its output pauses as it likes.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use crate::names::real_path;

pub(crate) struct Writers(HashSet<PathBuf>);

impl Writers {
    /// Looks at every descriptor of this user's processes, so it is slow.
    #[cfg(target_os = "linux")]
    pub(crate) fn now() -> Self {
        use std::{fs, os::unix::fs::PermissionsExt};

        const OPEN_FOR_WRITING: u32 = 0o200;
        let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let processes =
            entries("/proc".into()).filter(|entry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit());
        let descriptors = processes.flat_map(|process| entries(process.path().join("fd")));
        let files = descriptors.filter_map(|descriptor| {
            let file = fs::read_link(descriptor.path()).ok().filter(|file| file.is_absolute())?;
            // The link's own mode says how the file was opened.
            (descriptor.metadata().ok()?.permissions().mode() & OPEN_FOR_WRITING != 0).then_some(file)
        });
        Self(files.collect())
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn now() -> Self {
        Self(HashSet::new())
    }

    pub(crate) fn hold(&self, file: &Path) -> bool {
        real_path(file).is_ok_and(|file| self.0.contains(&file))
    }
}
