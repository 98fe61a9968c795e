//! Reads what a local page refers to, and what its stylesheets and frames refer to in turn.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use agentic_html_engine::Document;
use agentic_html_model::{Asset, Manifest};
use url::Url;

use crate::{Bundle, Reference, References, Site, site::MOUNT};

/// A file this fresh could change again without its time of change moving.
const TOO_FRESH_TO_TRUST: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub page: agentic_html_engine::Limits,
    /// Of one page's assets together.
    pub asset_bytes: u64,
}

/// What was read last time, by URL path. A file that looks the same is not read again.
#[derive(Default)]
pub struct Stamps(HashMap<String, Stamp>);

struct Stamp {
    seen: (PathBuf, SystemTime),
    asset: Asset,
    refers_to: Vec<Url>,
}

#[derive(Default)]
pub struct Scan {
    pub bundle: Bundle,
    /// Something that the page uses differs from what was known.
    pub found_changes: bool,
    /// Every file whose coming, going or changing would alter the result.
    pub looked_at: HashSet<PathBuf>,
    /// A file is empty, as it is in the middle of a save.
    pub is_unsettled: bool,
    pub stamps: Stamps,
    left_out: Vec<String>,
    missing: Vec<String>,
}

impl Scan {
    /// The assets as the disk has them now.
    pub fn of_everything(
        site: Site,
        limits: Limits,
        document: &Document,
        known: Arc<Manifest>,
        stamps: Stamps,
    ) -> Self {
        Scanner::new(site, limits, document, known, stamps).run()
    }

    /// `known` as it is, and what the page uses besides.
    pub fn of_additions(site: Site, limits: Limits, document: &Document, known: Arc<Manifest>) -> Self {
        let mut scanner = Scanner::new(site, limits, document, known.clone(), Stamps::default());
        scanner.references.pass_over(known.assets.keys().cloned());
        scanner.scan.bundle = Bundle::of(known);
        scanner.run()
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

struct Scanner {
    site: Site,
    limits: Limits,
    known: Arc<Manifest>,
    old_stamps: Stamps,
    references: References,
    scan: Scan,
}

impl Scanner {
    fn new(
        site: Site,
        limits: Limits,
        document: &Document,
        known: Arc<Manifest>,
        old_stamps: Stamps,
    ) -> Self {
        let references = References::of(&site, document, limits.page);
        Self { site, limits, known, old_stamps, references, scan: Scan::default() }
    }

    fn run(mut self) -> Scan {
        let mut room = self.limits.asset_bytes.saturating_sub(self.scan.bundle.size());
        while let Some(reference) = self.references.next() {
            let stamp = self.find(&reference.path).and_then(|file| self.read(&reference, file, room));
            let path = reference.path;
            self.scan.found_changes |=
                self.known.assets.get(&path) != stamp.as_ref().map(|stamp| &stamp.asset);
            let Some(stamp) = stamp else { continue };
            room = room.saturating_sub(stamp.asset.size);
            self.references.push(stamp.refers_to.iter().cloned());
            self.scan.bundle.insert(path.clone(), stamp.asset.clone());
            if stamp.seen.1.elapsed().is_ok_and(|age| age > TOO_FRESH_TO_TRUST) {
                self.scan.stamps.0.insert(path, stamp);
            }
        }
        self.scan
    }

    fn find(&mut self, path: &str) -> Option<PathBuf> {
        let candidates = self.site.candidates(path);
        let could_be_a_file = !candidates.is_empty();
        let file = candidates.into_iter().find_map(|candidate| {
            let file = self.site.resolve(&candidate);
            self.scan.looked_at.insert(candidate);
            file
        });
        self.scan.looked_at.extend(file.clone());
        if file.is_none() && could_be_a_file {
            self.scan.missing.push(path.to_owned());
        }
        file
    }

    fn read(&mut self, reference: &Reference, file: PathBuf, room: u64) -> Option<Stamp> {
        let path = &reference.path;
        let metadata = file.metadata().ok()?;
        if metadata.len() > room {
            self.scan.left_out.push(path.to_owned());
            return None;
        }
        let seen = (file, metadata.modified().ok()?);
        self.scan.is_unsettled |=
            metadata.len() == 0 && seen.1.elapsed().is_ok_and(|age| age < TOO_FRESH_TO_TRUST);
        // A stamp counts only for bytes that the store is known to hold.
        let is_current = |stamp: &Stamp| {
            stamp.seen == seen
                && stamp.asset.size == metadata.len()
                && self.known.assets.get(path) == Some(&stamp.asset)
        };
        if let Some(stamp) = self.old_stamps.0.remove(path).filter(is_current) {
            return Some(stamp);
        }

        let bytes = fs::read(&seen.0).ok()?;
        let asset = self.scan.bundle.extend(Asset::default(), &bytes);
        Some(Stamp { seen, asset, refers_to: self.references.urls_in(reference, &bytes) })
    }
}
