use std::sync::Arc;

use agentic_html_engine::Edit;

use crate::{
    AuditEntry, Credential, Edits, Event, Hash, JoinedFile, Note, NoteNo, Placement, Receipt, Run, RunNo,
    SessionRecord, Shift, Step, Version, VersionNo,
};
use crate::{content::Content, hold::Hold};

/// One transaction on one session.
#[derive(Debug, Default)]
pub struct Commit {
    /// Applied in order.
    pub writes: Vec<Write>,
    pub events: Vec<Event>,
}

/// A write adds its record, or replaces the one with the same identity. Versions, steps and
/// receipts are only ever added.
#[derive(Debug)]
pub enum Write {
    Session(Box<SessionRecord>),
    /// Removes the session and all that it holds, its events too.
    DeleteSession,
    Version(Box<NewVersion>),
    /// The reply of the call that made the head.
    HeadReply(String),
    Note(Arc<Note>),
    /// Removes the note and its placements.
    DeleteNote(NoteNo),
    /// Where a note points in this version, and in its descendants until another placement.
    Placement(NoteNo, VersionNo, Arc<Placement>),
    /// How this version moved the notes that need no placement in it, for each page.
    Shifts(VersionNo, Vec<Shift>),
    Run(Box<Run>),
    Step(RunNo, Step),
    /// A tenant keeps one copy of equal bytes, for as long as a session that wrote them exists.
    Blob(BlobUse, Blob),
    /// An asset, whose base the session must have written before.
    Delta(Delta),
    Joined(JoinedFile),
    /// The first link to a new session.
    Link(Box<Credential>),
    /// Also ends the session's links, and so the viewers that those led to other sessions.
    RevokeViewers,
    Receipt(Hash, Receipt),
    /// Corrects a receipt that is already stored.
    AmendReceipt(Hash, Receipt),
    Audit(AuditEntry),
    /// Only a hosted server has anybody to tell.
    Tell(Box<crate::Telling>),
}

/// Bytes that [`Store::stage`](crate::Store::stage) has made ready. Dropping it without a commit gives
/// them up.
#[derive(Clone, Debug)]
pub struct Blob {
    pub hash: Hash,
    pub(crate) staged: Staged,
}

#[derive(Clone, Debug)]
pub(crate) enum Staged {
    /// They go into the blob's row.
    Bytes(Arc<[u8]>),
    /// It is in the bucket already.
    Object(Arc<Hold>),
}

/// A blob that is kept as its difference from another of the session's.
#[derive(Debug)]
pub struct Delta {
    pub(crate) hash: Hash,
    pub(crate) base: Hash,
    pub(crate) size: u64,
    pub(crate) content: Content,
}

impl Delta {
    /// `None` if the blob had better be kept whole.
    pub fn pack(
        base: (Hash, &[u8]),
        edit: &Edit,
        (hash, bytes): (Hash, &[u8]),
    ) -> crate::Result<Option<Self>> {
        // Keeping one hash in 32 whole ends the chains, and needs no count of their lengths.
        if matches!(hash.to_string().as_bytes(), [b'0', b'0'..=b'7', ..]) {
            return Ok(None);
        }
        let content = Content::delta(base.1, edit, bytes)?;
        Ok(content.map(|content| Self { hash, base: base.0, size: bytes.len() as u64, content }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlobUse {
    /// Part of a version, or a sketch's backdrop.
    Asset,
    /// A copy of one of the project's other files. It never leaves the machine.
    Source,
    /// It can be made again, and is kept for as long as the tenant's retention says.
    Render,
    /// It is kept while a note's record has its hash.
    Attachment,
}

/// A version with its bytes packed. Packing is the slow part of storing one, so it is done before
/// the commit.
#[derive(Debug)]
pub struct NewVersion {
    pub(crate) record: Version,
    pub(crate) edit: Option<String>,
    pub(crate) content: Content,
}

impl NewVersion {
    /// `bytes` are its entry's. `parent` is the parent's entry, and what was done to the parent.
    pub fn pack(record: Version, bytes: &[u8], parent: Option<(&[u8], &Edits)>) -> crate::Result<Box<Self>> {
        let edit = parent.map(|(_, edits)| serde_json::to_string(edits)).transpose()?;
        let parent = parent.map(|(bytes, edits)| (bytes, &edits.entry));
        let content = Content::pack(record.generation, bytes, parent)?;
        Ok(Box::new(Self { record, edit, content }))
    }
}
