//! The server's log. It goes to stderr, which for a background server is a file of bounded size.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use crate::platform;

pub const LOG_FILE: &str = "server.log";
const OLDER_LOG_FILE: &str = "server.log.1";
const MOST_BYTES: u64 = 1 << 20;

pub(super) fn open(folder: &Path) -> io::Result<File> {
    trim(folder);
    platform::private_file().create(true).append(true).open(folder.join(LOG_FILE))
}

/// Moves a long log's lines aside. The file itself stays, since it is the server's stderr.
pub fn trim(folder: &Path) {
    let path = folder.join(LOG_FILE);
    if fs::metadata(&path).is_ok_and(|log| log.len() > MOST_BYTES) {
        // On a full disk the copy fails, and emptying the log matters all the more.
        let _ = fs::copy(&path, folder.join(OLDER_LOG_FILE));
        let _ = File::options().write(true).truncate(true).open(&path);
    }
}
