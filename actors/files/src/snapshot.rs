//! A file's bytes at one moment.

use std::{
    fs, io,
    path::Path,
    time::{Duration, SystemTime},
};

use agentic_html_model::Hash;

/// A file this fresh could change again without its time of change moving.
pub(crate) const TOO_FRESH_TO_TRUST: Duration = Duration::from_secs(2);

pub(crate) struct Snapshot {
    pub(crate) hash: Hash,
    pub(crate) bytes: Vec<u8>,
    pub(crate) stamp: Option<Stamp>,
}

pub(crate) type Stamp = (u64, SystemTime);

pub(crate) fn stamp_of(path: &Path) -> io::Result<Stamp> {
    let metadata = path.symlink_metadata()?;
    if metadata.is_file() {
        Ok((metadata.len(), metadata.modified()?))
    } else {
        Err(io::ErrorKind::NotFound.into())
    }
}

impl Snapshot {
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        let (stamp, bytes) = (Some(stamp_of(path)?), fs::read(path)?);
        Ok(Self { hash: Hash::of(&bytes), bytes, stamp })
    }

    /// If it has been written to since it held `hash`, those bytes are unknown.
    pub(crate) fn of_file_that_held(self, hash: Hash) -> Self {
        if self.hash == hash { self } else { Self { hash, bytes: Vec::new(), stamp: None } }
    }
}
