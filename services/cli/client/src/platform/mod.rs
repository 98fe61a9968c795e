//! Everything that depends on the operating system. Both sides have the same items.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use serde::{Deserialize, Serialize};

pub use self::system::*;

/// What a file is known by, whatever its path.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FileId {
    pub device: u64,
    inode: u64,
}
