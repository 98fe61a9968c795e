//! Decides what one file should come to hold.

use agentic_html_model::{CHUNK_BYTES, Hash};

use super::{
    plan::{Content, Step},
    upstream::{Conflict, Listed, Listing, Upstream},
};
use crate::{Base, FileError, FileId, WorkingCopy, merge::merge};

pub(super) struct Sides<'a, U> {
    pub(super) copy: &'a WorkingCopy,
    pub(super) base: &'a Base,
    pub(super) head: &'a Listing,
    pub(super) upstream: &'a U,
}

impl<U: Upstream> Sides<'_, U> {
    /// The gate keeps an agent's scripts out of a page. They must not reach the disk as uploads either.
    pub(super) fn is_trusted(&self, path: &str, listed: &Listed) -> bool {
        let mut digests = listed.uploaded_hash.into_iter().chain([listed.hash]);
        listed.authored || digests.any(|digest| self.base.has_ever_had(path, digest))
    }

    /// Any file but the page that the session opened at. `None` if neither side is to have it from the other.
    pub(super) async fn asset(&self, path: &str, ours: Option<Content>) -> Result<Option<Step>, U::Error> {
        let (file, may_write) = (FileId::Held(path.into()), self.base.file.write_back);
        let (in_base, listed) = (self.base.get(&file), self.head.assets.get(path));
        let step = match (ours, listed) {
            (None, None) => return Ok(None),
            (Some(ours), None) if self.head.removed.contains(path) && in_base == Some(ours.digest) => {
                return Ok(None);
            }
            // The server could not know that the name was taken, and `add_file` never overwrites.
            (Some(ours), Some(listed)) if listed.added && in_base.is_none() && listed.hash != ours.digest => {
                return Err(self.conflict(file, None)?.into());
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

        if !step.differs_on_disk()
            || step.file.is_inert()
            || listed.is_some_and(|it| self.is_trusted(path, it))
        {
            Ok(Some(step))
        } else if step.must_send() {
            Err(self.conflict(step.file, None)?.into())
        } else {
            Ok(Some(Step { may_write: false, ..step }))
        }
    }

    /// A file that both sides have.
    pub(super) async fn compare(
        &self,
        file: FileId,
        ours: Content,
        mut in_head: Hash,
    ) -> Result<Step, U::Error> {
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
}

/// A large asset goes in pieces, and each piece makes a version.
fn is_unfinished_upload(file: &FileId, ours: &Content, listed: &Listed) -> bool {
    let sent = usize::try_from(listed.bytes).unwrap_or(usize::MAX);
    (1..ours.bytes.len()).contains(&sent)
        && sent.is_multiple_of(CHUNK_BYTES)
        && file.digest(&ours.bytes[..sent]) == listed.hash
}
