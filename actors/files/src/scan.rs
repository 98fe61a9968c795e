//! Reads a site from disk: its pages, what they refer to, and what that refers to in turn.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs,
    io::{self, Read},
    mem,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use agentic_html_model::{CHUNK_BYTES, File, FileMap, Hash, SourceFile, Timestamp};

use crate::{
    FileKind, MOST_FILES, MOUNT, References, Site,
    names::any_page_in,
    snapshot::{TOO_FRESH_TO_TRUST, was_still_by},
    urls_in, walk,
    writers::Writers,
};

/// A save or a build is over when its files have held still for this long.
const QUIET: Duration = Duration::from_millis(50);
/// A program that has kept a file open for so long without a write is only holding it.
const ABANDONED: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub page: agentic_html_engine::Limits,
    /// Of one version's files together, apart from the page that it opened at.
    pub asset_bytes: u64,
}

/// What was read last time, by path. A file that looks the same is not read again.
#[derive(Default)]
pub struct Stamps(HashMap<String, Stamp>);

struct Stamp {
    changed_at: SystemTime,
    digest: Hash,
    refers_to: Vec<String>,
}

/// A file that the known version lacks, or has otherwise.
pub struct Found {
    pub file: File,
    /// The bytes of a page or stylesheet. Any other file's went to [`Scanner::keep`].
    pub text: Option<Arc<[u8]>>,
}

#[derive(Default)]
pub struct Scan {
    pub found: BTreeMap<String, Found>,
    /// Known files that are still wanted, and are no longer on disk.
    pub gone: Vec<String>,
    /// Known files that nothing refers to any more.
    pub unused: Vec<String>,
    /// Every file whose coming, going or changing would alter the result.
    pub looked_at: HashSet<PathBuf>,
    /// A file that is empty or open, as it is in the middle of a save.
    pub unsettled: Option<PathBuf>,
    /// A file changed a moment ago, so others may follow.
    pub is_fresh: bool,
    pub stamps: Stamps,
    /// What [`SourceFile::unwritten`] and [`SourceFile::large_files`] are now.
    pub unwritten: BTreeMap<String, Option<Hash>>,
    pub large_files: BTreeMap<String, (Timestamp, Hash)>,
    left_out: Vec<String>,
    missing: Vec<String>,
}

impl Scan {
    pub fn has_changes(&self) -> bool {
        !self.found.is_empty() || !self.gone.is_empty()
    }

    /// The paths at which the known version may not say what the disk holds.
    pub fn into_doubtful(self) -> Vec<String> {
        self.found.into_keys().chain(self.gone).chain(self.unused).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let missing = self.missing.first().map(|first| {
            let (count, first) = (self.missing.len(), first.strip_prefix(MOUNT).unwrap_or(first));
            format!("The preview lacks {count} of the page's assets, such as {first}. Check the name and its case, or give `root`.")
        });
        left_out_warning(&self.left_out).into_iter().chain(missing).collect()
    }
}

pub(crate) fn left_out_warning(paths: &[String]) -> Option<String> {
    let (count, first) = (paths.len(), paths.first()?);
    Some(format!(
        "Versions will not keep {count} of the assets, such as {first}: they pass the limit `asset_bytes`."
    ))
}

/// The paths of the pages in a folder of the project.
pub fn pages_under(site: &Site, folder: &str) -> Vec<String> {
    let pages = site.place_of_source(folder).map(|folder| walk::pages_in(&folder).files).unwrap_or_default();
    pages.iter().map(|page| site.path_of(page)).collect()
}

pub struct Scanner<'a> {
    pub site: &'a Site,
    pub file: &'a SourceFile,
    pub limits: Limits,
    pub known: &'a FileMap,
    /// Takes each new piece of a file as it is read.
    pub keep: &'a mut dyn FnMut(Hash, Arc<[u8]>),
}

impl Scanner<'_> {
    /// The site as the disk has it now. `urls` are what its entry refers to, and `paths` what else it holds.
    pub fn everything(self, urls: &[String], paths: &[String], stamps: Stamps) -> Scan {
        let (site, known) = (self.site, self.known);
        let mut reading = Reading::new(self, urls, stamps, 0);
        reading.follow_references();
        let folder = site.folder.as_deref().map(walk::pages_in).unwrap_or_default();
        reading.scan.looked_at.extend(folder.folders.iter().map(|folder| any_page_in(folder)));
        for path in paths.iter().cloned().chain(folder.files.iter().map(|file| site.path_of(file))) {
            reading.take_path(path);
        }

        let Reading { mut scan, reached, .. } = reading;
        for path in known.paths().filter(|path| !reached.contains(*path)) {
            let is_deleted_page = FileKind::of(path) == FileKind::Page && site.is_in_folder(path);
            if is_deleted_page { &mut scan.gone } else { &mut scan.unused }.push(path.into());
        }
        let mut recent =
            scan.found.iter().filter(|(_, found)| found.text.is_some()).filter_map(|(path, _)| {
                site.file_at(path)
                    .filter(|file| age(file.metadata().and_then(|it| it.modified()).ok()) < ABANDONED)
            });
        let writers = std::cell::LazyCell::new(Writers::now);
        scan.unsettled = scan.unsettled.take().or_else(|| recent.find(|file| writers.hold(file)));
        scan
    }

    /// Only what the known version lacks of these, and of what they refer to.
    pub fn additions(self, urls: &[String], paths: &[String]) -> Scan {
        let known = self.known;
        let is_new = |url: &&String| !self.site.paths_at(url).iter().any(|path| known.contains(path));
        let urls: Vec<_> = urls.iter().filter(is_new).cloned().collect();
        if urls.is_empty() && paths.is_empty() {
            return Scan::default();
        }
        let used = known.iter().filter(|(path, _)| *path != self.site.entry).map(|(_, file)| file.size).sum();
        let mut reading = Reading { skips_known: true, ..Reading::new(self, &urls, Stamps::default(), used) };
        reading.follow_references();
        paths.iter().for_each(|path| reading.take_path(path.clone()));
        reading.scan
    }
}

fn age(time: Option<SystemTime>) -> Duration {
    // A time in the future says nothing of a save that is under way.
    time.and_then(|time| time.elapsed().ok()).unwrap_or(Duration::MAX)
}

struct Reading<'a> {
    scanner: Scanner<'a>,
    old_stamps: Stamps,
    references: References,
    reached: HashSet<String>,
    skips_known: bool,
    room: u64,
    scan: Scan,
}

impl<'a> Reading<'a> {
    fn new(scanner: Scanner<'a>, urls: &[String], old_stamps: Stamps, used: u64) -> Self {
        let (reached, room) =
            (HashSet::from([scanner.site.entry.clone()]), scanner.limits.asset_bytes.saturating_sub(used));
        Self {
            scanner,
            old_stamps,
            references: References::of(urls),
            reached,
            skips_known: false,
            room,
            scan: Scan::default(),
        }
    }

    /// A page's assets come before the next page, so that a limit leaves out whole pages.
    fn take_path(&mut self, path: String) {
        let site = self.scanner.site;
        let Some(url) = site.url_of(&path).filter(|_| !self.reached.contains(&path)) else { return };
        self.scan.looked_at.extend(site.places(&path));
        self.take(&url, site.file_at(&path), path);
        self.follow_references();
    }

    fn follow_references(&mut self) {
        let Scanner { site, known, .. } = self.scanner;
        while let Some(url) = self.references.next() {
            let (candidates, found) = (site.candidates(&url), site.find(&url));
            let held = || site.paths_at(&url).into_iter().find(|path| known.contains(path));
            match found {
                Some((path, real)) => self.take(&url, Some(real), path),
                None if candidates.is_empty() && !site.withholds(&url) => {}
                None => {
                    held().into_iter().for_each(|path| self.take(&url, None, path));
                    self.scan.missing.push(url);
                }
            }
            self.scan.looked_at.extend(candidates);
        }
    }

    fn take(&mut self, url: &str, real: Option<PathBuf>, path: String) {
        let is_known = self.scanner.known.contains(&path);
        if !self.reached.insert(path.clone()) || (self.skips_known && is_known) {
            return;
        }
        self.scan.looked_at.extend(real.clone());
        if real.and_then(|real| self.read(url, &path, real).ok()) == Some(true) {
            return;
        }
        if self.scanner.file.unwritten.get(&path) == Some(&None) {
            self.scan.unwritten.insert(path, None);
        } else if is_known {
            self.scan.gone.push(path);
        }
    }

    /// `false` if there is no room for it.
    fn read(&mut self, url: &str, path: &str, real: PathBuf) -> io::Result<bool> {
        let metadata = real.metadata()?;
        let (size, changed_at, known) = (metadata.len(), metadata.modified()?, self.scanner.known.get(path));
        if size > self.room || self.reached.len() > MOST_FILES {
            self.scan.left_out.push(path.to_owned());
            return Ok(false);
        }
        self.room -= size;
        let is_large = size > CHUNK_BYTES as u64 && !FileKind::of(path).leads_on();
        let is_large_and_still = is_large && was_still_by(changed_at, SystemTime::now());

        // A stamp counts only for bytes that the store is known to hold.
        let is_current = |stamp: &Stamp| {
            stamp.changed_at == changed_at
                && known.is_some_and(|file| (file.size, file.digest()) == (size, stamp.digest))
        };
        let stamp =
            match self.old_stamps.0.remove(path).or_else(|| self.stored_stamp(path)).filter(is_current) {
                Some(stamp) if !self.scanner.file.unwritten.contains_key(path) => stamp,
                _ => self.read_anew(url, path, real, size, changed_at)?,
            };
        self.references.push(&stamp.refers_to);
        if is_large_and_still || age(Some(changed_at)) > TOO_FRESH_TO_TRUST {
            if is_large {
                let at = Timestamp::try_from(changed_at).ok();
                self.scan.large_files.extend(at.map(|at| (path.to_owned(), (at, stamp.digest))));
            }
            self.scan.stamps.0.insert(path.to_owned(), stamp);
        }
        Ok(true)
    }

    fn stored_stamp(&self, path: &str) -> Option<Stamp> {
        let &(changed_at, digest) = self.scanner.file.large_files.get(path)?;
        Some(Stamp { changed_at: changed_at.try_into().ok()?, digest, refers_to: Vec::new() })
    }

    fn read_anew(
        &mut self,
        url: &str,
        path: &str,
        real: PathBuf,
        size: u64,
        changed_at: SystemTime,
    ) -> io::Result<Stamp> {
        let (kind, known) = (FileKind::of(path), self.scanner.known.get(path));
        let unwritten = self.scanner.file.unwritten.get(path).copied().flatten();
        let is_read_whole = kind.leads_on() && size <= self.scanner.limits.page.max_bytes as u64;
        let whole: Option<Arc<[u8]>> = is_read_whole.then(|| fs::read(&real)).transpose()?.map(Into::into);
        let refers_to = whole.as_ref().map(|bytes| urls_in(url, bytes)).unwrap_or_default();
        let text = whole.clone().filter(|_| kind.is_editable());
        let file = match (&text, whole) {
            (Some(text), _) => kind.file(text),
            (None, Some(bytes)) => self.pass_on(&*bytes, known)?,
            (None, None) => self.pass_on(fs::File::open(&real)?.take(size), known)?,
        };

        let digest = file.digest();
        if unwritten == Some(digest) {
            self.scan.unwritten.insert(path.to_owned(), unwritten);
        } else if known.map(File::digest) != Some(digest) {
            let age = age(Some(changed_at));
            self.scan.is_fresh |= age < QUIET;
            if file.size == 0 && age < TOO_FRESH_TO_TRUST {
                self.scan.unsettled = Some(real);
            }
            self.scan.found.insert(path.to_owned(), Found { file, text });
        }
        Ok(Stamp { changed_at, digest, refers_to })
    }

    fn pass_on(&mut self, mut reader: impl Read, known: Option<&File>) -> io::Result<File> {
        let (mut file, mut chunk) = (File::default(), Vec::new());
        while reader.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)? > 0 {
            let (hash, bytes) = (Hash::of(&chunk), mem::take(&mut chunk));
            file.size += bytes.len() as u64;
            file.chunks.push(hash);
            if known.is_none_or(|known| !known.chunks.contains(&hash)) {
                (self.scanner.keep)(hash, bytes.into());
            }
        }
        Ok(file)
    }
}
