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
    list::{Listing, drafts, list, list_some},
    submit::{Sent, delete_draft, expect, save_draft, submit},
    wait::{Waited, wait},
};
use crate::{
    Result, Session, placements,
    state::{Position, State, TrackedNote},
};

/// A note as it stands in one version.
#[derive(Clone, Debug)]
pub struct PlacedNote {
    pub version: Id<VersionNo>,
    pub note: Arc<Note>,
    pub placement: Arc<Placement>,
}

/// What a turn knows of that, without a look at the page.
#[derive(Serialize, Deserialize)]
struct Located {
    version: Id<VersionNo>,
    note: Arc<Note>,
    #[serde(flatten)]
    position: Position,
}

fn located(state: &State, tracked: &TrackedNote, version: Id<VersionNo>) -> Option<Located> {
    Some(Located { version, note: tracked.note.clone(), position: state.position(tracked, version.part)? })
}

/// They are all of one version.
async fn place(session: &Session, notes: Vec<Located>) -> Result<Vec<PlacedNote>> {
    let Some(first) = notes.first() else { return Ok(Vec::new()) };
    let snapshot = session.snapshot(first.version).await?;
    let positions = notes.iter().map(|it| (&*it.note, it.position.clone())).collect();
    let placements = placements::of_notes(session, &snapshot, positions).await?;
    let placed = |(Located { version, note, .. }, placement)| PlacedNote { version, note, placement };
    Ok(notes.into_iter().zip(placements).map(placed).collect())
}

async fn place_one(session: &Session, note: Located) -> Result<PlacedNote> {
    Ok(place(session, vec![note]).await?.remove(0))
}
