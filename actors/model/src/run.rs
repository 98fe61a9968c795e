use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Author, Hash, NoteNo, RunNo, Unknown, VersionNo};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub number: RunNo,
    pub base: VersionNo,
    pub holder: Author,
    /// The hash of the secret that an exclusive run's writes must carry.
    pub token: Option<Hash>,
    /// The agent's own name for its session.
    pub label: Option<String>,
    pub created_at: Timestamp,
    pub ttl_seconds: u32,
    pub deadline: Timestamp,
    pub steps: u32,
    /// An outside edit arrived while it ran.
    pub base_stale: bool,
    /// The last head that it made.
    pub last_version: Option<VersionNo>,
    /// `None` while it holds the lock.
    pub ending: Option<Ending>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    pub at: Timestamp,
    pub output: Option<VersionNo>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Committed,
    Failed,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub reason: String,
    pub message: String,
    pub notes: Vec<NoteNo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// From 1 within its run.
    pub seq: u32,
    pub kind: StepKind,
    pub summary: String,
    /// JSON text.
    pub detail: Option<String>,
    pub ok: Option<bool>,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Thinking,
    Tool,
    Note,
}
