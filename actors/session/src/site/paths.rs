//! Which files a caller's path or glob names.

use std::{collections::HashMap, sync::Arc};

use agentic_html_engine::{Patch, PatchFailure};
use agentic_html_files::{FileKind, pages_under};
use agentic_html_model::{Id, VersionNo};
use globset::{GlobBuilder, GlobSet};

use super::neighbours::look_at;
use crate::{Error, Limit, Result, Session, Snapshot, cores::blocking, sync};

const GLOB_BYTES: Limit = Limit::new("glob_bytes", 1024, "bytes in a glob");

/// The version, once it has taken in the local pages among `paths`. A guest cannot ask for one by name.
pub(super) async fn holding(
    session: &Session,
    version: Id<VersionNo>,
    mut paths: Vec<String>,
) -> Result<Arc<Snapshot>> {
    let snapshot = session.snapshot(version).await?;
    paths.retain(|path| FileKind::of(path) == FileKind::Page && !snapshot.files.contains(path));
    if paths.is_empty()
        || session.call.is_guest
        || session.record().await?.file.is_none_or(|file| file.dev_server.is_some())
    {
        return Ok(snapshot);
    }
    Box::pin(sync::join(session, paths)).await?;
    session.snapshot(version).await
}

pub(crate) fn plain_path(path: &str) -> String {
    let path = path.replace('\\', "/");
    path.strip_prefix("./").unwrap_or(&path).into()
}

/// The pages that a glob matches: the version's, and then those that are only on disk. Read them with [`look_at`].
///
/// `None` if `pattern` is a plain path.
pub async fn pages_matching(
    session: &Session,
    version: Id<VersionNo>,
    pattern: &str,
) -> Result<Option<(Arc<Snapshot>, Vec<String>)>> {
    let snapshot = session.snapshot(version).await?;
    let Some(glob) = Glob::parse(&snapshot, "path", &plain_path(pattern))? else { return Ok(None) };
    let mut paths = glob.held(&snapshot, FileKind::Page);
    paths.extend(Globs::new(session).unheld(&snapshot, &glob).await?);
    Ok(Some((snapshot, paths)))
}

struct Glob {
    matcher: GlobSet,
    /// All that it matches lies in here.
    folder: String,
}

impl Glob {
    /// `None` if it is a plain path.
    fn parse(snapshot: &Snapshot, parameter: &str, pattern: &str) -> Result<Option<Self>> {
        let Some(first_wild) =
            pattern.find(['*', '?', '[', '{']).filter(|_| !snapshot.files.contains(pattern))
        else {
            return Ok(None);
        };
        GLOB_BYTES.check(pattern.len())?;
        let glob = GlobBuilder::new(pattern).literal_separator(true).build();
        let matcher = glob.and_then(|glob| GlobSet::new([glob]));
        Ok(Some(Self {
            matcher: matcher
                .map_err(|cause| Error::invalid(parameter, format!("is not a glob: {}", cause.kind())))?,
            folder: pattern[..first_wild].rsplit_once('/').map_or("", |(folder, _)| folder).into(),
        }))
    }

    fn held(&self, snapshot: &Snapshot, kind: FileKind) -> Vec<String> {
        let is_match = |path: &&str| snapshot.kind_of(path) == kind && self.matcher.is_match(path);
        snapshot.files.paths().filter(is_match).map(Into::into).collect()
    }
}

pub(crate) struct Matched {
    /// With the pages that have joined for the patch.
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) paths: Vec<String>,
    /// The pages on disk that have not, since the patch fails on them.
    pub(crate) left_out: Vec<(String, PatchFailure)>,
}

/// The globs of one call, which lists a folder once.
pub(crate) struct Globs<'a> {
    session: &'a Session,
    pages_by_folder: HashMap<String, Vec<String>>,
}

impl<'a> Globs<'a> {
    pub(crate) fn new(session: &'a Session) -> Self {
        Self { session, pages_by_folder: HashMap::new() }
    }

    /// Guests see each page that joins, so a glob takes in only those that its patch would change.
    pub(crate) async fn for_patch(
        &mut self,
        version: Id<VersionNo>,
        parameter: &str,
        pattern: &str,
        kind: FileKind,
        patch: &Patch,
    ) -> Result<Matched> {
        let session = self.session;
        let (pattern, mut snapshot) = (plain_path(pattern), session.snapshot(version).await?);
        let Some(glob) = Glob::parse(&snapshot, parameter, &pattern)? else {
            let snapshot = holding(session, version, vec![pattern.clone()]).await?;
            return Ok(Matched { snapshot, paths: vec![pattern], left_out: Vec::new() });
        };
        let (mut joining, mut left_out, mut budget) = (Vec::new(), Vec::new(), u64::MAX);
        if kind == FileKind::Page {
            for path in self.unheld(&snapshot, &glob).await? {
                let Some(page) = look_at(session, &snapshot, &path, &mut budget).await? else { continue };
                let patch = patch.clone();
                match session.cores().run(move || page.patch(&[patch]).failures.pop()).await? {
                    None => joining.push(path),
                    Some(failure) => left_out.push((path, failure)),
                }
            }
            snapshot = holding(session, version, joining).await?;
        }
        Ok(Matched { paths: glob.held(&snapshot, kind), snapshot, left_out })
    }

    /// The pages on disk that match, and that the version lacks.
    async fn unheld(&mut self, snapshot: &Snapshot, glob: &Glob) -> Result<Vec<String>> {
        let (session, record) = (self.session, self.session.record().await?);
        // A folder's session holds its pages already.
        if session.call.is_guest
            || record.file.as_ref().is_none_or(|file| file.folder.is_some() || file.dev_server.is_some())
        {
            return Ok(Vec::new());
        }
        if !self.pages_by_folder.contains_key(&glob.folder) {
            let (site, folder) = (session.site(&record), glob.folder.clone());
            let of_site = move || {
                pages_under(&site, &folder).into_iter().filter(|path| site.url_of(path).is_some()).collect()
            };
            self.pages_by_folder.insert(glob.folder.clone(), blocking(of_site).await?);
        }
        let pages = self.pages_by_folder[&glob.folder].iter();
        Ok(pages
            .filter(|path| !snapshot.files.contains(path) && glob.matcher.is_match(path))
            .cloned()
            .collect())
    }
}
