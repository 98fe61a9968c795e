//! How callers change a working copy. Each is carried out by the module of its subject.

use agentic_html_model::Hash;

use crate::{
    Base, FileId, FileWrite, Index, LateWrite, Limits, Listing, Outcome, Plan, Result, Staged, Upstream,
    WorkingCopy, journal, reconcile, recover,
};

impl WorkingCopy {
    /// Does all of a write that can fail for want of room or permission, and changes no file.
    pub fn stage(&self, writes: Vec<FileWrite>) -> Result<Staged> {
        journal::stage(self, writes)
    }

    /// Finishes a write that was cut short after it was staged. `None` if there is none.
    pub fn resume(&self) -> Result<Option<Outcome>> {
        journal::resume(self)
    }

    /// Takes back a write that was cut short, unless all of its files were in place.
    pub fn roll_back(&self) -> Result<()> {
        journal::roll_back(self)
    }

    /// The write is merged with what the file has gained since. If the two conflict it replaces the file,
    /// as the later save, once `is_in_a_version` says that the file's [digest](FileId::digest) is safe.
    /// Otherwise the next sweep reports it again.
    pub fn recover(&self, write: LateWrite, is_in_a_version: impl Fn(&FileId, Hash) -> bool) -> Result<()> {
        recover::late_write(self, write, is_in_a_version)
    }

    /// Changes nothing. `index` is from an earlier plan, and spares reading what has not changed since.
    pub async fn reconcile<U: Upstream>(
        &self,
        base: &Base,
        index: Index,
        head: &Listing,
        upstream: &U,
        limits: Limits,
    ) -> Result<Plan, U::Error> {
        reconcile::plan(self, base, index, head, upstream, limits).await
    }
}
