//! The files that our writes have replaced, which an editor may still hold open and write to.
//!
//! Such a write would go to a file that has no name. Finding out who holds a file is too slow to do
//! for each patch, so every replaced file is parked for a while, with a record of what it held. A
//! sweep finds those that have changed, and lets the others go in batches.

use std::{
    cell::LazyCell,
    fs::{self, DirBuilder, File},
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, SystemTime},
};

use agentic_html_model::Hash;
use serde::{Deserialize, Serialize};

use crate::{
    FileError, FileId, Result,
    sharing::rename,
    snapshot::{Snapshot, Stamp, stamp_of},
    swap::{hash_of, remove_if_present},
    writers::Writers,
};

/// How long a file is kept for writers that cannot be seen, which on other systems is all of them.
const GRACE: Duration = Duration::from_secs(if cfg!(target_os = "linux") { 30 } else { 3600 });
/// With more than these, files are let go before their time.
const MOST_PARKED: usize = 128;
const MOST_PARKED_BYTES: u64 = 256 << 20;
/// A write is taken to be over after this long, although its file is still open.
const QUIET: Duration = Duration::from_secs(2);
const RECORD: &str = "record";

/// The folder where replaced files are parked.
#[derive(Clone)]
pub struct Displaced {
    folder: PathBuf,
    may_hold_files: Arc<AtomicBool>,
}

/// A file that was written to after it had been replaced.
pub struct LateWrite(Parked);

impl LateWrite {
    pub fn session(&self) -> &str {
        &self.0.header.session
    }

    /// Stops following it, and returns where it lies.
    pub fn abandon(self) -> Result<PathBuf> {
        remove_if_present(&self.0.record).map_err(FileError::at(&self.0.record))?;
        Ok(self.0.header.path)
    }

    pub(crate) fn file(&self) -> &FileId {
        &self.0.header.file
    }

    /// What the file holds now, and what it held before. The latter is empty if it cannot be merged.
    pub(crate) fn read(&self) -> io::Result<(Snapshot, Vec<u8>)> {
        Ok((Snapshot::of(&self.0.header.path)?, self.0.base()?))
    }

    /// The editor may write through the same handle again, and `taken_in` is the base of that write.
    pub(crate) fn follow_from(mut self, taken_in: &Snapshot) -> io::Result<()> {
        (self.0.header.hash, self.0.header.stamp) = (taken_in.hash, taken_in.stamp);
        self.0.write(&taken_in.bytes)
    }
}

/// A record's first line. After it come the bytes with this hash, if they can be merged.
#[derive(Serialize, Deserialize)]
struct Header {
    session: String,
    file: FileId,
    path: PathBuf,
    hash: Hash,
    stamp: Option<Stamp>,
}

struct Parked {
    record: PathBuf,
    header: Header,
}

fn parked_name(record: &Path) -> String {
    format!(".agentic-html-{}.old", record.file_stem().unwrap_or_default().display())
}

fn age(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_default()
}

impl Parked {
    fn read(record: PathBuf) -> Option<Self> {
        let line = BufReader::new(File::open(&record).ok()?).lines().next()?.ok()?;
        let mut header: Header = serde_json::from_str(&line).ok()?;
        // Once the project has been moved or copied, the recorded path is nothing, or the original's.
        let near = record.with_file_name(parked_name(&record));
        if near.exists() {
            header.path = near;
        }
        // Whatever a record says, only a file of ours is read or removed.
        (header.path.file_name()? == &*parked_name(&record)).then_some(Self { record, header })
    }

    fn base(&self) -> io::Result<Vec<u8>> {
        let (mut record, mut bytes) = (BufReader::new(File::open(&self.record)?), Vec::new());
        record.skip_until(b'\n')?;
        record.read_to_end(&mut bytes).map(|_| bytes)
    }

    /// A sweep may read the record at any moment, so it appears whole.
    fn write(&self, base: &[u8]) -> io::Result<()> {
        let base = if self.header.file.can_be_merged() { base } else { &[] };
        let draft = self.record.with_extension("draft");
        let header = serde_json::to_string(&self.header)? + "\n";
        let written = File::create(&draft)
            .and_then(|mut file| file.write_all(header.as_bytes()).and_then(|()| file.write_all(base)));
        written.and_then(|()| rename(&draft, &self.record)).inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    /// Puts off the next look at who holds it.
    fn renew(mut self, stamp: Option<Stamp>) -> io::Result<()> {
        self.header.stamp = stamp;
        self.write(&self.base()?)
    }

    fn has_changed(&self) -> bool {
        hash_of(&self.header.path).is_ok_and(|hash| hash.is_some_and(|hash| hash != self.header.hash))
    }

    fn release(&self) -> io::Result<()> {
        remove_if_present(&self.header.path).and_then(|()| remove_if_present(&self.record))
    }
}

impl Displaced {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, may_hold_files: Arc::new(true.into()) }
    }

    /// Nothing has been parked since a sweep found the folder empty.
    pub fn is_empty(&self) -> bool {
        !self.may_hold_files.load(Ordering::SeqCst)
    }

    /// Returns the late writes that are over, and lets go of the files that can get none.
    pub fn sweep(&self) -> Vec<LateWrite> {
        self.may_hold_files.store(false, Ordering::SeqCst);
        let records = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let records = records.filter(|path| path.extension().is_some_and(|extension| extension == RECORD));
        let parked: Vec<_> = records
            .filter_map(|record| Some((age(stamp_of(&record).ok()?.1), Parked::read(record)?)))
            .collect();
        self.may_hold_files.fetch_or(!parked.is_empty(), Ordering::SeqCst);

        let bytes: u64 = parked.iter().filter_map(|(_, parked)| Some(parked.header.stamp?.0)).sum();
        let is_crowded = parked.len() > MOST_PARKED || bytes > MOST_PARKED_BYTES;
        let is_batch_due = parked.iter().any(|(waited, _)| *waited > 2 * GRACE);
        let writers = LazyCell::new(Writers::now);
        let mut late = Vec::new();
        for (waited, parked) in parked {
            let is_due = is_crowded || (is_batch_due && waited > GRACE);
            let stamp = stamp_of(&parked.header.path).ok();
            if !is_due && stamp == parked.header.stamp {
                continue;
            }
            // In this order: what has no writer by now cannot change after it is read.
            let is_held = writers.hold(&parked.header.path);
            let outcome = match stamp.filter(|_| parked.has_changed()) {
                Some((size, changed)) if size > 0 || is_held => {
                    let is_over = size > 0 && (!is_held || age(changed) > QUIET);
                    late.extend(is_over.then_some(LateWrite(parked)));
                    continue;
                }
                _ if is_held => parked.renew(stamp),
                _ if is_due || stamp.is_none() => parked.release(),
                _ => Ok(()),
            };
            if let Err(error) = outcome {
                tracing::warn!(%error, "could not tidy the replaced files");
            }
        }
        late
    }

    fn make_folder(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)
    }

    /// Takes `beside` away, unless nobody could lose a write by its removal.
    pub(crate) fn park(&self, session: &str, file: &FileId, beside: &Path, old: Snapshot) -> io::Result<()> {
        if !is_only_name(beside)? {
            return Ok(());
        }
        self.make_folder()?;
        let record = self.folder.join(format!("{:.32}.{RECORD}", Hash::random().to_string()));
        let mut path = record.with_file_name(parked_name(&record));
        if let Err(error) = rename(beside, &path) {
            // A file cannot leave its file system and stay the one that the editor holds.
            if error.kind() != io::ErrorKind::CrossesDevices {
                return Err(error);
            }
            path = beside.with_file_name(parked_name(&record));
            rename(beside, &path)?;
        }
        let Snapshot { hash, bytes, stamp } = old;
        let parked = Parked {
            record,
            header: Header { session: session.into(), file: file.clone(), path, hash, stamp },
        };
        parked.write(&bytes).inspect_err(|_| drop(parked.release()))?;
        self.may_hold_files.store(true, Ordering::SeqCst);
        Ok(())
    }
}

#[cfg(unix)]
fn is_only_name(path: &Path) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&path.metadata()?) == 1)
}

#[cfg(not(unix))]
fn is_only_name(_: &Path) -> io::Result<bool> {
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_write_is_found_after_the_project_has_moved() {
        let folder = tempfile::tempdir().unwrap();
        let [page, before, after] = ["page.html", "before", "after"].map(|name| folder.path().join(name));
        fs::write(&page, "old").unwrap();
        let old = Snapshot::of(&page).unwrap();
        Displaced::new(before.clone()).park("session", &FileId::Entry, &page, old).unwrap();
        fs::rename(before, &after).unwrap();
        let mut files = fs::read_dir(&after).unwrap().map(|entry| entry.unwrap().path());
        fs::write(files.find(|file| file.extension().unwrap() != RECORD).unwrap(), "later").unwrap();

        let (late, base) = Displaced::new(after).sweep().pop().expect("it went unseen").read().unwrap();
        assert_eq!((late.bytes, base), (b"later".to_vec(), b"old".to_vec()));
    }
}
