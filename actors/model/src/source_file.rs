use serde::{Deserialize, Serialize};

use crate::Hash;

/// The local file that a session follows. Paths inside the project are relative to it, so that a
/// project that is moved or copied follows its own files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: String,
    /// Where root-relative URLs resolve from.
    pub root: Option<String>,
    pub watch: bool,
    pub write_back: bool,
    /// What the file held when it was last read or written.
    pub disk_hash: Hash,
    /// The head is committed, but may not have reached the file.
    pub pending_write: bool,
}
