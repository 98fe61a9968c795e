//! Works out what brings a working copy level with a session on another machine.
//!
//! Each file is compared three ways: on disk, in the head, and in the [`Base`]. The caller writes
//! first and sends second, as one pulls before a push, and either may be cut short and planned again.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use agentic_html_engine::Document;
use agentic_html_model::{CHUNK_BYTES, Hash};
use serde::Deserialize;

use crate::{
    Base, FileError, FileId, FileWrite, Limits, OnDisk, References, WorkingCopy, merge::merge,
    scan::left_out_warning, urls_in, urls_in_page,
};

/// How long an asset that a save has emptied gets to be filled again.
const SAVE: Duration = Duration::from_millis(500);

pub struct Upload {
    pub path: String,
    pub bytes: Vec<u8>,
    /// How many of the file's bytes came before these. Zero starts it afresh.
    pub offset: u64,
}

/// The files of the session's head.
#[derive(Deserialize)]
pub struct Listing {
    pub page_hash: Hash,
    pub assets: Vec<Listed>,
    /// Assets that somebody has deleted, and that are not to be sent again as they were.
    pub removed: BTreeSet<String>,
}

#[derive(Deserialize)]
pub struct Listed {
    pub path: String,
    pub bytes: u64,
    pub hash: Hash,
    /// It came from someone who may change the page past the gate.
    pub authored: bool,
}

/// Where the session's bytes come from.
pub trait Upstream {
    type Error: From<FileError> + From<Conflict>;

    fn head(&self, file: &FileId) -> impl Future<Output = Result<Vec<u8>, Self::Error>> + Send;

    /// The bytes that the base names by `digest`, if they can still be had.
    fn base(
        &self,
        file: &FileId,
        digest: Hash,
    ) -> impl Future<Output = Result<Option<Vec<u8>>, Self::Error>> + Send;
}

/// Both sides changed a file, and the changes cannot be merged.
#[derive(Debug)]
pub struct Conflict {
    pub file: FileId,
    pub path: PathBuf,
    /// Where they overlap, as the file was before either.
    pub line: Option<usize>,
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} and the session have both changed", self.path.display())?;
        self.line.map_or(Ok(()), |line| write!(formatter, ", in the same place near line {line}"))
    }
}

#[derive(Clone)]
struct Content {
    digest: Hash,
    bytes: Arc<[u8]>,
}

impl Content {
    fn new(file: &FileId, bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        Self { digest: file.digest(&bytes), bytes }
    }

    /// The first release named even an asset of several chunks by its plain hash.
    fn is_named_by(&self, base: Hash) -> bool {
        base == self.digest || (self.bytes.len() > CHUNK_BYTES && base == Hash::of(&self.bytes))
    }
}

/// One file, and what both sides should come to hold.
struct Step {
    file: FileId,
    on_disk: Option<Content>,
    in_head: Option<Hash>,
    merged: Content,
    may_write: bool,
}

impl Step {
    fn differs_on_disk(&self) -> bool {
        self.on_disk.as_ref().map(|found| found.digest) != Some(self.merged.digest)
    }

    fn must_send(&self) -> bool {
        self.in_head != Some(self.merged.digest)
    }

    fn record_in(&self, base: &mut Base) {
        let on_disk = if self.may_write { Some(&self.merged) } else { self.on_disk.as_ref() };
        on_disk.into_iter().for_each(|content| base.set(&self.file, content.digest));
    }
}

#[derive(Default)]
pub struct Plan {
    /// The page comes first.
    steps: Vec<Step>,
    /// Assets to take out of the session.
    pub removals: Vec<String>,
    /// Every file whose coming, going or changing would alter the plan, other than the page.
    pub looked_at: Vec<PathBuf>,
    /// Assets that the working copy has no more to do with.
    untracked: Vec<String>,
    left_out: Vec<String>,
    withheld: Vec<String>,
}

impl Plan {
    pub fn writes(&self) -> Vec<FileWrite> {
        let write = |step: &Step| FileWrite {
            file: step.file.clone(),
            from: step.on_disk.as_ref().map(|found| Hash::of(&found.bytes)),
            bytes: Some(step.merged.bytes.clone()),
        };
        self.steps.iter().filter(|step| step.may_write && step.differs_on_disk()).map(write).collect()
    }

    /// The files that go on differing from the session, whose next merge needs these bytes as its base.
    pub fn unwritten(&self) -> impl Iterator<Item = (Hash, &[u8])> {
        let steps = self
            .steps
            .iter()
            .filter(|step| !step.may_write && step.differs_on_disk() && step.file.can_be_merged());
        steps.filter_map(|step| step.on_disk.as_ref()).map(|found| (found.digest, &*found.bytes))
    }

    pub fn page_to_send(&self) -> Option<&[u8]> {
        self.steps.first().filter(|page| page.must_send()).map(|page| &*page.merged.bytes)
    }

    pub fn assets_to_send(&self) -> Vec<Upload> {
        let upload = |step: &Step| match &step.file {
            FileId::Held(path) => {
                Some(Upload { path: path.clone(), bytes: step.merged.bytes.to_vec(), offset: 0 })
            }
            FileId::Entry | FileId::Source(_) => None,
        };
        self.steps.iter().filter(|step| step.must_send()).filter_map(upload).collect()
    }

    /// The files now have all that the head had.
    pub fn record_writes(&self, base: &mut Base) {
        for step in &self.steps {
            match step.in_head {
                _ if !step.must_send() => step.record_in(base),
                Some(in_head) if step.may_write => base.set(&step.file, in_head),
                _ => {}
            }
        }
        self.untracked.iter().for_each(|path| base.forget(path));
    }

    pub fn record_page_sent(&self, base: &mut Base) {
        self.steps.iter().take(1).for_each(|page| page.record_in(base));
    }

    pub fn record_assets_sent(&self, base: &mut Base) {
        self.steps.iter().skip(1).for_each(|asset| asset.record_in(base));
        self.removals.iter().for_each(|path| base.forget(path));
    }

    /// Its removals make room, which another plan may use.
    pub fn makes_room(&self) -> bool {
        !self.left_out.is_empty() && !self.removals.is_empty()
    }

    pub fn warnings(&self) -> Vec<String> {
        let withheld = (!self.withheld.is_empty()).then(|| {
            let count = self.withheld.len();
            format!(
                "{count} of the session's scripts, frames or data files differ from the files here, and were not \
                 written: a key that may not sync the source sent them. list_assets shows them as not `authored`."
            )
        });
        left_out_warning(&self.left_out).into_iter().chain(withheld).collect()
    }
}

impl WorkingCopy {
    /// Changes nothing.
    pub async fn reconcile<U: Upstream>(
        &self,
        base: &Base,
        head: &Listing,
        upstream: &U,
        limits: Limits,
    ) -> Result<Plan, U::Error> {
        let listed = head.assets.iter().map(|asset| (&*asset.path, asset)).collect();
        let planner = Planner { copy: self, base, head, listed, upstream, limits };
        let (page, document) = planner.page().await?;
        let mut plan = Plan { steps: vec![page], ..Plan::default() };
        let in_use = planner.assets(&document, &mut plan).await?;
        planner.leftovers(&in_use, &mut plan)?;
        Ok(plan)
    }
}

struct Planner<'a, U> {
    copy: &'a WorkingCopy,
    base: &'a Base,
    head: &'a Listing,
    listed: BTreeMap<&'a str, &'a Listed>,
    upstream: &'a U,
    limits: Limits,
}

impl<U: Upstream> Planner<'_, U> {
    async fn page(&self) -> Result<(Step, Document), U::Error> {
        let disk = &self.copy.page;
        let bytes = disk.read_settled(Some(self.base.file.disk_hash), self.limits.page.max_bytes).await?;
        let step =
            self.compare(FileId::Entry, Content::new(&FileId::Entry, bytes), self.head.page_hash).await?;
        let document = Document::parse(step.merged.bytes.clone(), self.limits.page);
        Ok((step, document.map_err(|cause| FileError::Unusable(disk.path().into(), cause))?))
    }

    /// Plans for what the merged page refers to. Returns the paths that it has dealt with.
    async fn assets(&self, page: &Document, plan: &mut Plan) -> Result<BTreeSet<String>, U::Error> {
        let mut references = References::of(&urls_in_page(&self.copy.site.entry_url(), page));
        let mut total: u64 = self.head.assets.iter().map(|asset| asset.bytes).sum();
        let mut in_use = BTreeSet::new();
        while let Some(reference) = references.next() {
            let (path, file) = (&reference, FileId::Held(reference.clone()));
            let (in_base, listed) = (self.base.get(&file), self.listed.get(&**path).copied());
            plan.looked_at.extend(self.copy.site.candidates(path));
            let ours = match self.read(path).await? {
                Some(OnDisk::Bytes(bytes)) => Some(Content::new(&file, bytes)),
                Some(OnDisk::Missing) if listed.is_some_and(|listed| Some(listed.hash) != in_base) => None,
                Some(OnDisk::Missing) | None => continue,
                Some(OnDisk::TooLarge(_)) => {
                    plan.left_out.push(path.clone());
                    continue;
                }
            };
            in_use.insert(path.clone());
            let Some(step) = self.asset(path, ours, listed).await? else { continue };
            references.push(&urls_in(path, &step.merged.bytes));

            let with_it = total - listed.map_or(0, |listed| listed.bytes) + step.merged.bytes.len() as u64;
            if step.must_send() && with_it > self.limits.asset_bytes {
                plan.left_out.push(path.clone());
                continue;
            }
            total = with_it;
            if self.base.file.write_back && !step.may_write && step.differs_on_disk() {
                plan.withheld.push(path.clone());
            }
            plan.steps.push(step);
        }
        Ok(in_use)
    }

    /// `None` if neither side is to have it from the other.
    async fn asset(
        &self,
        path: &str,
        ours: Option<Content>,
        listed: Option<&Listed>,
    ) -> Result<Option<Step>, U::Error> {
        let (file, may_write) = (FileId::Held(path.into()), self.base.file.write_back);
        let step = match (ours, listed) {
            (None, None) => return Ok(None),
            (Some(ours), None)
                if self.head.removed.contains(path) && self.base.get(&file) == Some(ours.digest) =>
            {
                return Ok(None);
            }
            (Some(ours), Some(listed)) if !is_unfinished_upload(&file, &ours, listed) => {
                self.compare(file, ours, listed.hash).await?
            }
            (Some(ours), listed) => Step {
                file,
                on_disk: Some(ours.clone()),
                in_head: listed.map(|listed| listed.hash),
                merged: ours,
                may_write,
            },
            (None, Some(_)) => {
                let theirs = Content::new(&file, self.upstream.head(&file).await?);
                Step { file, on_disk: None, in_head: Some(theirs.digest), merged: theirs, may_write }
            }
        };

        // The gate keeps an agent's scripts out of the page. They must not reach the disk as assets either.
        let is_trusted = |listed: &Listed| listed.authored || self.base.has_ever_had(path, listed.hash);
        if !step.differs_on_disk() || step.file.is_inert() || listed.is_some_and(is_trusted) {
            Ok(Some(step))
        } else if step.must_send() {
            Err(self.conflict(step.file, None)?.into())
        } else {
            Ok(Some(Step { may_write: false, ..step }))
        }
    }

    /// A file that both sides have.
    async fn compare(&self, file: FileId, ours: Content, mut in_head: Hash) -> Result<Step, U::Error> {
        let base = self.base.get(&file);
        let mut merged = ours.clone();
        if in_head != ours.digest && Some(in_head) != base {
            let theirs = Content::new(&file, self.upstream.head(&file).await?);
            // An asset that was sent in other pieces than ours is listed under another digest.
            in_head = theirs.digest;
            if in_head != ours.digest && !base.is_some_and(|base| theirs.is_named_by(base)) {
                merged = if self.is_unchanged(&file, &ours) {
                    theirs
                } else {
                    self.merge(&file, &ours, &theirs).await?
                };
            }
        }
        Ok(Step {
            file,
            on_disk: Some(ours),
            in_head: Some(in_head),
            merged,
            may_write: self.base.file.write_back,
        })
    }

    fn is_unchanged(&self, file: &FileId, ours: &Content) -> bool {
        match (self.base.get(file), file) {
            (None, FileId::Held(path)) => self.base.has_ever_had(path, ours.digest),
            (base, _) => base.is_some_and(|base| ours.is_named_by(base)),
        }
    }

    async fn merge(&self, file: &FileId, ours: &Content, theirs: &Content) -> Result<Content, U::Error> {
        let base = match self.base.get(file).filter(|_| file.can_be_merged()) {
            Some(digest) => {
                self.upstream.base(file, digest).await?.filter(|bytes| file.digest(bytes) == digest)
            }
            None => None,
        };
        let line = match base.map(|base| merge(&base, &ours.bytes, &theirs.bytes)) {
            Some(Ok(merged)) => return Ok(Content::new(file, merged)),
            Some(Err(overlap)) => Some(overlap.line),
            None => None,
        };
        Err(self.conflict(file.clone(), line)?.into())
    }

    fn conflict(&self, file: FileId, line: Option<usize>) -> Result<Conflict, FileError> {
        Ok(Conflict { path: self.copy.target(&file)?, file, line })
    }

    async fn read(&self, path: &str) -> Result<Option<OnDisk>, FileError> {
        let found = self.copy.read(path, self.limits.asset_bytes)?;
        let was_filled = self.base.assets.get(path).is_some_and(|&digest| digest != Hash::of(b""));
        if was_filled && matches!(&found, Some(OnDisk::Bytes(bytes)) if bytes.is_empty()) {
            tokio::time::sleep(SAVE).await;
            return self.copy.read(path, self.limits.asset_bytes);
        }
        Ok(found)
    }

    /// Plans for the assets that were deleted, have outgrown the limit, or are no longer referred to.
    fn leftovers(&self, in_use: &BTreeSet<String>, plan: &mut Plan) -> Result<(), FileError> {
        // Merely dropping a reference is not worth a version, which would make the agent's next patch stale.
        let sends_anyway = !plan.left_out.is_empty() || plan.steps.iter().any(Step::must_send);
        for (path, &digest) in self.base.assets.iter().filter(|(path, _)| !in_use.contains(*path)) {
            plan.looked_at.extend(self.copy.site.candidates(path));
            if self.listed.get(&**path).is_none_or(|listed| listed.hash != digest) {
                plan.untracked.push(path.clone());
            } else if sends_anyway || matches!(self.copy.read(path, 0)?, Some(OnDisk::Missing) | None) {
                plan.removals.push(path.clone());
            }
        }
        Ok(())
    }
}

/// A large asset goes in pieces, and each piece makes a version.
fn is_unfinished_upload(file: &FileId, ours: &Content, listed: &Listed) -> bool {
    let sent = usize::try_from(listed.bytes).unwrap_or(usize::MAX);
    (1..ours.bytes.len()).contains(&sent)
        && sent.is_multiple_of(CHUNK_BYTES)
        && file.digest(&ours.bytes[..sent]) == listed.hash
}
