//! What is to be written and sent, and how the base follows as each part is done.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use agentic_html_model::{CHUNK_BYTES, Hash};

use super::index::Index;
use crate::{Base, FileId, FileWrite, scan::left_out_warning};

pub struct Upload {
    pub path: String,
    pub bytes: Vec<u8>,
    /// How many of the file's bytes came before these. Zero starts it afresh.
    pub offset: u64,
}

#[derive(Clone)]
pub(super) struct Content {
    pub(super) digest: Hash,
    pub(super) bytes: Arc<[u8]>,
}

impl Content {
    pub(super) fn new(file: &FileId, bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        Self { digest: file.digest(&bytes), bytes }
    }

    /// The first release named even an asset of several chunks by its plain hash.
    pub(super) fn is_named_by(&self, base: Hash) -> bool {
        base == self.digest || (self.bytes.len() > CHUNK_BYTES && base == Hash::of(&self.bytes))
    }
}

/// One file, and what both sides should come to hold.
pub(super) struct Step {
    pub(super) file: FileId,
    pub(super) on_disk: Option<Content>,
    pub(super) in_head: Option<Hash>,
    pub(super) merged: Content,
    pub(super) may_write: bool,
}

impl Step {
    pub(super) fn differs_on_disk(&self) -> bool {
        self.on_disk.as_ref().map(|found| found.digest) != Some(self.merged.digest)
    }

    pub(super) fn must_send(&self) -> bool {
        self.in_head != Some(self.merged.digest)
    }

    fn record_in(&self, base: &mut Base) {
        let on_disk = if self.may_write { Some(&self.merged) } else { self.on_disk.as_ref() };
        on_disk.into_iter().for_each(|content| base.set(&self.file, content.digest));
    }
}

#[derive(Default)]
pub struct Plan {
    /// The page that the session opened at comes first. Any other file that is level has none.
    pub(super) steps: Vec<Step>,
    /// Files to take out of the session.
    pub removals: Vec<String>,
    /// Every file and folder whose coming, going or changing would alter the plan, other than that page.
    pub looked_at: BTreeSet<PathBuf>,
    /// For the next plan.
    pub index: Index,
    /// The files that it makes for a patch.
    pub(super) additions: Vec<String>,
    /// Such files, whose patch has been taken back, with the hash of their bytes.
    pub(super) deletions: BTreeMap<String, Hash>,
    /// See [`Base::own_uploads`].
    pub(super) own_uploads: BTreeMap<String, Hash>,
    /// Files that the working copy has no more to do with.
    pub(super) untracked: Vec<String>,
    pub(super) left_out: Vec<String>,
    pub(super) withheld: Vec<String>,
    /// See [`Base::unoffered`].
    pub(super) unoffered: BTreeSet<String>,
}

impl Plan {
    pub fn writes(&self) -> Vec<FileWrite> {
        let write = |step: &Step| FileWrite {
            file: step.file.clone(),
            from: step.on_disk.as_ref().map(|found| Hash::of(&found.bytes)),
            bytes: Some(step.merged.bytes.clone()),
        };
        let delete = |(path, &hash): (&String, _)| FileWrite {
            file: FileId::Held(path.clone()),
            from: Some(hash),
            bytes: None,
        };
        let changed = self.steps.iter().filter(|step| step.may_write && step.differs_on_disk());
        changed.map(write).chain(self.deletions.iter().map(delete)).collect()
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

    /// It changes a file that the head has, rather than only adding those that the head lacks.
    pub fn sends_an_edit(&self) -> bool {
        self.steps.iter().any(|step| step.must_send() && step.in_head.is_some())
    }

    /// The files now have all that the head had.
    pub fn record_writes(&self, base: &mut Base) {
        base.own_uploads.extend(self.own_uploads.clone());
        base.unoffered.extend(self.unoffered.iter().cloned());
        for step in &self.steps {
            match step.in_head {
                _ if !step.must_send() => step.record_in(base),
                Some(in_head) if step.may_write => base.set(&step.file, in_head),
                _ => {}
            }
        }
        base.added.extend(self.additions.iter().cloned());
        self.untracked.iter().chain(self.deletions.keys()).for_each(|path| base.forget(path));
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
        let withheld = self.withheld.first().map(|first| {
            let count = self.withheld.len();
            format!(
                "{count} of the session's pages, scripts or data files, such as {first}, differ from the files here, \
                 and were not written: a key that may not sync the source sent them. list_assets shows them as not \
                 `authored`."
            )
        });
        let unoffered = self.unoffered.first().map(|first| {
            let count = self.unoffered.len();
            format!(
                "{count} of the data or source files here, such as {first}, were not sent: a change on the server \
                 made a page refer to them. Upload one yourself if the session's reviewers may read it."
            )
        });
        left_out_warning(&self.left_out).into_iter().chain(withheld).chain(unoffered).collect()
    }
}
