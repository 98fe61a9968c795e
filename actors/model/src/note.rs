use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Author, Hash, NoteCapture, NoteNo, Rect, Unknown, VersionNo, Viewport};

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
    /// How things were when it was sent, from where a recorded edit counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Baseline>,
    /// Why it is open again, if it had been done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taken_back: Option<TakenBack>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Note {
    /// Its comment, and then its replies.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let replies = self.replies.iter().map(|reply| reply.message.as_str());
        [self.body.comment.as_str()].into_iter().chain(replies)
    }

    /// The versions that answered it, and that have not been undone.
    pub fn answers(&self) -> impl DoubleEndedIterator<Item = VersionNo> {
        self.addressed_in.iter().copied().filter(|&made| Some(made) > self.reverted_in)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub version: VersionNo,
    /// The blob that lists the project's text files. Only a local session has one.
    pub sources: Option<Hash>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TakenBack {
    /// The version that lacks the note's change.
    pub by: VersionNo,
    pub reason: String,
    /// The state that it returns to if its change comes back.
    pub was: NoteState,
    /// The note's baseline until then, if a save took its change back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Baseline>,
}

/// What the reviewer said and saw. It is fixed once the note is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoteBody {
    /// Its page. `None` is the one that the session opened at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub comment: String,
    pub kind: NoteKind,
    pub script_made: bool,
    pub viewport: Option<Viewport>,
    pub region: Option<Rect>,
    pub ink: Vec<Vec<[f64; 2]>>,
    pub fragment: Option<String>,
    pub attachments: Vec<Attachment>,
    /// What the reviewer saw of an element that a script made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rendered: Option<Rendered>,
    /// Where its words may have come from, if its page looks like a build's output.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub source_candidates: Vec<Place>,
    /// Only a note on a running app has one. Its `path` is then a route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capture: Option<NoteCapture>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rendered {
    pub selector: String,
    pub text: String,
    pub html: String,
    pub rect: Option<Rect>,
    /// Where they clicked, which is all that tells a canvas's parts apart.
    pub point: Option<[f64; 2]>,
}

/// A line of a file, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    pub line: usize,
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

    pub fn is_done(&self) -> bool {
        matches!(self, Self::Patched | Self::Resolved | Self::Accepted)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub author: Author,
    pub from: Side,
    pub message: String,
    pub ask: bool,
    pub created_at: Timestamp,
    #[serde(flatten)]
    pub unknown: Unknown,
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
