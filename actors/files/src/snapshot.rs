//! A file's bytes at one moment.

use std::{
    fs, io,
    path::Path,
    time::{Duration, SystemTime},
};

use agentic_html_model::Hash;

/// A file this fresh could change again without its time of change moving.
pub(crate) const TOO_FRESH_TO_TRUST: Duration = Duration::from_secs(2);
const TOO_FRESH_BY_A_FINE_CLOCK: Duration = Duration::from_millis(50);

/// Whether any change after `time` would have moved a file's time. It is sure sooner than [`TOO_FRESH_TO_TRUST`]
/// where the file system keeps fractions of a second, which is worth it for what is slow to read again.
pub(crate) fn was_still_by(changed: SystemTime, time: SystemTime) -> bool {
    let is_fine = changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() > 0);
    let too_fresh = if is_fine { TOO_FRESH_BY_A_FINE_CLOCK } else { TOO_FRESH_TO_TRUST };
    time.duration_since(changed).is_ok_and(|age| age > too_fresh)
}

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
