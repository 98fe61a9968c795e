use agentic_html_engine::Anchor;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Author, Hash, NoteNo, VersionNo};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub number: NoteNo,
    pub made_on: VersionNo,
    pub author: Author,
    pub created_at: Timestamp,
    pub body: NoteBody,
    pub state: NoteState,
    /// Sent during a run, and kept from waiting agents until that run ends.
    pub held: bool,
    /// The reviewer added to it during the active run, whose agent may not know. That run cannot
    /// settle it.
    #[serde(default)]
    pub unheard: bool,
    pub replies: Vec<Reply>,
    /// The heads whose patches named it, oldest first.
    pub addressed_in: Vec<VersionNo>,
    /// The last version that undid its patches.
    pub reverted_in: Option<VersionNo>,
}

/// What the reviewer said and saw. It is fixed once the note is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoteBody {
    pub comment: String,
    pub kind: NoteKind,
    pub script_made: bool,
    pub viewport: Option<Viewport>,
    pub region: Option<Rect>,
    pub ink: Vec<Vec<[f64; 2]>>,
    pub fragment: Option<String>,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    Element,
    Text,
    Region,
    Page,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteState {
    Draft,
    Open,
    /// The agent waits for an answer.
    Asked,
    Failed {
        reason: String,
    },
    /// A patch named it, and the agent has not resolved it yet.
    Patched,
    Resolved,
    Accepted,
    Dropped,
}

impl NoteState {
    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Open | Self::Asked | Self::Failed { .. } | Self::Patched)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub author: Author,
    pub from: Side,
    pub message: String,
    pub ask: bool,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Agent,
    Reviewer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub blob: Hash,
    pub media_type: String,
    pub name: Option<String>,
}

/// The elements that a note points at, in one version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub main: Pin,
    pub more: Vec<Pin>,
    /// What lay under a circled region.
    pub hits: Vec<Pin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    /// What the reviewer pointed at.
    pub original: Anchor,
    /// `None` when the element is gone.
    pub current: Option<Anchor>,
    pub seen_at: Option<Rect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
}
