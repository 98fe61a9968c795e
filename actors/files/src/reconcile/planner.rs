//! Goes through the site: its pages, what they refer to, and what is left over.

use std::{collections::HashSet, path::PathBuf, time::Duration};

use agentic_html_engine::Document;
use agentic_html_model::Hash;

use super::{
    compare::Sides,
    index::{Entry, Index, is_settled},
    plan::{Content, Plan, Step},
    upstream::{Listed, Upstream},
};
use crate::{
    FileError, FileId, FileKind, Limits, MOST_FILES, OnDisk, References, media, snapshot::stamp_of, urls_in,
    urls_in_page, walk,
};

/// How long a file that a save has emptied gets to be filled again.
const SAVE: Duration = Duration::from_millis(500);

pub(super) struct Planner<'a, U> {
    sides: Sides<'a, U>,
    index: Index,
    limits: Limits,
    references: References,
    /// The URL paths that a file refers to only once it has the head's changes.
    theirs: HashSet<String>,
    reached: HashSet<String>,
    /// Those of them that the session is to keep.
    in_use: HashSet<String>,
    /// How many files the head will have beside its entry, and their bytes.
    count: usize,
    total: u64,
    plan: Plan,
}

impl<'a, U: Upstream> Planner<'a, U> {
    pub(super) fn new(sides: Sides<'a, U>, index: Index, limits: Limits) -> Self {
        let (count, total) = (sides.head.assets.len(), sides.head.assets.values().map(|it| it.bytes).sum());
        let reached = HashSet::from([sides.copy.site.entry.clone()]);
        let (references, theirs, in_use, plan) = Default::default();
        Self { sides, index, limits, references, theirs, reached, in_use, count, total, plan }
    }

    pub(super) async fn plan(mut self) -> Result<Plan, U::Error> {
        self.deletions()?;
        self.entry().await?;
        self.follow_references().await?;
        // A page's assets come before the next page, so that a limit leaves out whole pages.
        for path in self.roots() {
            let Some(url) = self.sides.copy.site.url_of(&path) else { continue };
            self.file(&url, path).await?;
            self.follow_references().await?;
        }
        self.leftovers()?;

        let Sides { base, head, .. } = self.sides;
        let uploads = head.assets.iter().filter_map(|(path, it)| Some((path.clone(), it.uploaded_hash?)));
        self.plan.own_uploads = uploads.filter(|(path, digest)| base.has_ever_had(path, *digest)).collect();
        Ok(self.plan)
    }

    /// The only file that is ever deleted is one that a patch added, and that nobody has changed.
    fn deletions(&mut self) -> Result<(), FileError> {
        let Sides { copy, base, head, .. } = self.sides;
        for path in base.added.intersection(&head.removed).filter(|_| base.file.write_back) {
            let file = FileId::Held(path.clone());
            if let Some(OnDisk::Bytes(bytes)) = copy.read(path, self.limits.asset_bytes)?
                && base.get(&file) == Some(file.digest(&bytes))
            {
                self.plan.deletions.insert(path.clone(), Hash::of(&bytes));
            }
        }
        Ok(())
    }

    async fn entry(&mut self) -> Result<(), U::Error> {
        let Sides { copy, base, head, .. } = self.sides;
        let bytes = copy.page.read_settled(Some(base.file.disk_hash), self.limits.page.max_bytes).await?;
        let step =
            self.sides.compare(FileId::Entry, Content::new(&FileId::Entry, bytes), head.page_hash).await?;
        let page = Document::parse(step.merged.bytes.clone(), self.limits.page)
            .map_err(|cause| FileError::Unusable(copy.page.path().into(), cause))?;
        let url = copy.site.entry_url();
        let urls = urls_in_page(&url, &page);
        self.follow(&url, &step, &urls);
        self.plan.steps.push(step);
        Ok(())
    }

    /// The files that belong to the site whether or not anything refers to them.
    fn roots(&mut self) -> Vec<String> {
        let Sides { copy, base, head, .. } = self.sides;
        let folder = copy.site.folder.as_deref();
        let on_disk = folder.map(walk::pages_in).unwrap_or_default();
        self.plan.looked_at.extend(on_disk.folders);

        let is_in_folder = |path: &str| {
            folder.is_some_and(|folder| copy.site.places(path).iter().any(|place| place.starts_with(folder)))
        };
        let is_root = |(path, listed): &(&String, &Listed)| {
            let (kind, in_base) = (FileKind::of(path), base.assets.get(*path));
            let is_known = in_base.is_some() || self.sides.is_trusted(path, listed);
            // One call may patch a stylesheet and drop the last link to it.
            let is_patched = kind.is_editable() && in_base.is_some_and(|&digest| digest != listed.hash);
            listed.added || is_patched || (kind == FileKind::Page && is_known && is_in_folder(path))
        };
        let in_head = head.assets.iter().filter(is_root).map(|(path, _)| path);
        let pages = on_disk.files.iter().filter_map(|page| copy.site.name_of(page));
        pages.chain(base.joined.iter().chain(in_head).cloned()).collect()
    }

    async fn follow_references(&mut self) -> Result<(), U::Error> {
        let Sides { copy, head, .. } = self.sides;
        while let Some(url) = self.references.next() {
            self.plan.looked_at.extend(copy.site.candidates(&url));
            let listed = || copy.site.paths_at(&url).into_iter().find(|path| head.assets.contains_key(path));
            if let Some(path) = copy.site.find(&url).map(|(path, _)| path).or_else(listed) {
                if self.is_unoffered(&url, &path) {
                    self.plan.unoffered.insert(path);
                } else {
                    self.file(&url, path).await?;
                }
            }
        }
        Ok(())
    }

    /// `urls` are what the file at `url` refers to after its step.
    fn follow(&mut self, url: &str, step: &Step, urls: &[String]) {
        self.references.push(urls);
        if step.differs_on_disk() {
            let ours: HashSet<String> =
                step.on_disk.iter().flat_map(|found| urls_in(url, &found.bytes)).collect();
            self.theirs.extend(urls.iter().filter(|it| !ours.contains(*it)).cloned());
        }
    }

    /// Whoever can patch the session must not get a file from this disk by naming it.
    fn is_unoffered(&self, url: &str, path: &str) -> bool {
        let Sides { copy, base, head, .. } = self.sides;
        let is_new = !base.assets.contains_key(path) && !head.assets.contains_key(path);
        let is_guarded = |file: PathBuf| media::is_data(&file) && !copy.site.is_in_given_root(&file);
        is_new
            && (self.theirs.contains(url) || base.unoffered.contains(path))
            && copy.site.file_at(path).is_some_and(is_guarded)
    }

    async fn file(&mut self, url: &str, path: String) -> Result<(), U::Error> {
        if !self.reached.insert(path.clone()) {
            return Ok(());
        }
        let Sides { copy, base, head, .. } = self.sides;
        let (in_base, listed) = (base.assets.get(&path).copied(), head.assets.get(&path));
        let is_level = |digest| in_base == Some(digest) && listed.map(|it| it.hash) == in_base;
        self.plan.looked_at.extend(copy.site.places(&path));

        let stamp = copy.site.file_at(&path).and_then(|real| stamp_of(&real).ok()).filter(is_settled);
        if let Some(entry) =
            stamp.and_then(|stamp| self.index.take(&path, stamp)).filter(|it| is_level(it.digest))
        {
            self.references.push(&entry.urls);
            self.plan.index.insert(path.clone(), entry);
            self.in_use.insert(path);
            return Ok(());
        }

        let ours = match self.read(&path).await? {
            Some(OnDisk::Bytes(bytes)) => Some(Content::new(&FileId::Held(path.clone()), bytes)),
            Some(OnDisk::Missing) if listed.is_some_and(|listed| Some(listed.hash) != in_base) => None,
            Some(OnDisk::Missing) | None => return Ok(()),
            Some(OnDisk::TooLarge(_)) => {
                self.plan.left_out.push(path);
                return Ok(());
            }
        };
        self.in_use.insert(path.clone());
        let Some(step) = self.sides.asset(&path, ours).await? else { return Ok(()) };
        let (digest, urls) = (step.merged.digest, urls_in(url, &step.merged.bytes));
        self.follow(url, &step, &urls);
        if let Some(stamp) = stamp.filter(|_| !step.differs_on_disk()) {
            self.plan.index.insert(path.clone(), Entry { stamp, digest, urls });
        }
        if step.differs_on_disk() || !is_level(digest) {
            self.add(path, step, listed);
        }
        Ok(())
    }

    fn add(&mut self, path: String, step: Step, listed: Option<&Listed>) {
        let count = self.count + usize::from(listed.is_none());
        let total = self.total - listed.map_or(0, |listed| listed.bytes) + step.merged.bytes.len() as u64;
        if step.must_send() && (total > self.limits.asset_bytes || count > MOST_FILES) {
            return self.plan.left_out.push(path);
        }
        (self.count, self.total) = (count, total);
        if step.may_write && step.on_disk.is_none() && listed.is_some_and(|listed| listed.added) {
            self.plan.additions.push(path);
        } else if self.sides.base.file.write_back && !step.may_write && step.differs_on_disk() {
            self.plan.withheld.push(path);
        }
        self.plan.steps.push(step);
    }

    async fn read(&self, path: &str) -> Result<Option<OnDisk>, FileError> {
        let Sides { copy, base, .. } = self.sides;
        let found = copy.read(path, self.limits.asset_bytes)?;
        let was_filled = base.assets.get(path).is_some_and(|&digest| digest != Hash::of(b""));
        if was_filled && matches!(&found, Some(OnDisk::Bytes(bytes)) if bytes.is_empty()) {
            tokio::time::sleep(SAVE).await;
            return copy.read(path, self.limits.asset_bytes);
        }
        Ok(found)
    }

    /// Plans for the files that were deleted, have outgrown the limit, or are no longer referred to.
    fn leftovers(&mut self) -> Result<(), FileError> {
        let (Sides { copy, base, head, .. }, plan) = (&self.sides, &mut self.plan);
        // Merely dropping a reference is not worth a version, which would make the agent's next patch stale.
        let sends_anyway = !plan.left_out.is_empty() || plan.steps.iter().any(Step::must_send);
        for (path, &digest) in base.assets.iter().filter(|(path, _)| !self.in_use.contains(*path)) {
            plan.looked_at.extend(copy.site.places(path));
            if head.assets.get(path).is_none_or(|listed| listed.hash != digest) {
                plan.untracked.push(path.clone());
            } else if sends_anyway || matches!(copy.read(path, 0)?, Some(OnDisk::Missing) | None) {
                plan.removals.push(path.clone());
            }
        }
        Ok(())
    }
}
