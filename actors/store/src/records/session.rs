use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Hash, RunNo, SketchRecord, SourceFile, VersionNo};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionRecord {
    pub kind: DocumentKind,
    pub name: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub head: VersionNo,
    /// Identifies the call that made the head, so that a repeat of it can be recognised.
    pub head_request: Option<Hash>,
    pub active_run: Option<RunNo>,
    /// The highest numbers given out.
    pub counts: Counts,
    /// `None` once the preview is closed.
    pub review: Option<Review>,
    pub file: Option<SourceFile>,
    /// Where a page without a file lies among its assets, if not at `index.html`.
    #[serde(default)]
    pub page_path: Option<String>,
    /// The URL paths that the owner's preview has loaded from disk, and that no version holds.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub runtime_files: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DocumentKind {
    Page,
    Sketch(SketchRecord),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub versions: u32,
    pub notes: u32,
    pub runs: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The reviewer has said that they are done.
    pub finished: bool,
    /// An extra port that the URL names.
    pub port: Option<u16>,
}

/// Who did something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Author {
    pub id: String,
    pub name: String,
}

/// The stored reply to a call that carried an idempotency key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// The hash of the call's arguments.
    pub request: Hash,
    pub reply: String,
    pub expires_at: Timestamp,
}
