//! Notes: what reviewers ask for, and where each points as its page changes.

mod captured;
mod input;
mod lifecycle;
mod list;
mod submit;
mod wait;

use std::sync::Arc;

use agentic_html_model::{Id, Note, Placement, VersionNo};
use serde::{Deserialize, Serialize};

pub(crate) use self::input::page_of;
pub use self::{
    captured::{source_html, trace},
    input::{AnchorInput, AttachmentInput, NoteInput},
    lifecycle::{NoteAction, act},
    list::{Listing, drafts, list},
    submit::{Sent, delete_draft, expect, save_draft, submit},
    wait::{Waited, wait},
};
use crate::state::{State, TrackedNote};

/// A note as it stands in one version.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlacedNote {
    pub version: Id<VersionNo>,
    pub note: Arc<Note>,
    pub placement: Arc<Placement>,
}

fn placed(state: &State, tracked: &TrackedNote, version: Id<VersionNo>) -> Option<PlacedNote> {
    Some(PlacedNote {
        version,
        note: tracked.note.clone(),
        placement: state.placement(tracked, version.part)?.clone(),
    })
}
