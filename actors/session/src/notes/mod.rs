//! Notes: what reviewers ask for, and where each points as the page changes.

mod input;
mod lifecycle;
mod list;
mod placing;
mod revival;
mod submit;
mod wait;
mod wording;

use std::sync::Arc;

use agentic_html_store::{Id, Note, NoteNo, NoteState, Placement, SessionId, VersionNo};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub(crate) use self::placing::carry_all;
pub use self::{
    input::{AnchorInput, AttachmentInput, NoteInput},
    lifecycle::NoteAction,
    list::Listing,
    submit::Sent,
    wait::Waited,
    wording::Rewording,
};
use crate::{
    Address, Result,
    actor::{State, TrackedNote, Turn},
    events::EventKind,
};

/// A note as it stands in one version.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlacedNote {
    pub version: Id<VersionNo>,
    pub note: Arc<Note>,
    pub placement: Arc<Placement>,
}

impl State {
    fn placed(&self, tracked: &TrackedNote, version: Id<VersionNo>) -> Option<PlacedNote> {
        let placement = self.placement(tracked, version.part)?.clone();
        Some(PlacedNote { version, note: tracked.note.clone(), placement })
    }

    fn placed_in_head(&self, tracked: &TrackedNote, session: SessionId) -> Option<PlacedNote> {
        self.placed(tracked, session.id(self.record.head))
    }
}

impl Turn<'_> {
    /// To others, a draft does not exist.
    pub(crate) fn sent_note(&self, id: Id<NoteNo>) -> Result<Arc<Note>> {
        self.any_note(id).filter(|note| note.state != NoteState::Draft).ok_or_else(|| id.not_found())
    }

    fn any_note(&self, id: Id<NoteNo>) -> Option<Arc<Note>> {
        let tracked = self.state.notes.get(&id.part).filter(|_| id.session == self.key().session)?;
        Some(tracked.note.clone())
    }

    /// Changes a sent note, and says so in the log.
    pub(crate) fn update_note(&mut self, note: Note) {
        let detail = json!({ "annotationId": self.id(note.number).to_string() });
        self.log(EventKind::AnnotationUpdated, format!("Note {} changed", note.number)).detail = Some(detail);
        self.put_note(note);
    }

    pub(crate) fn notes_where(&self, is_wanted: impl Fn(&Note) -> bool) -> Vec<Note> {
        let notes = self.state.sent_notes().map(|tracked| &*tracked.note);
        notes.filter(|note| is_wanted(note)).cloned().collect()
    }
}
