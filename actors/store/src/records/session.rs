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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The secret in the preview's URL.
    pub token: String,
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

/// One browser's access to one session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewer {
    pub author: Author,
    /// The hash of the secret in its cookie.
    pub secret: Hash,
    /// The host label from which it may read the page.
    pub grant: String,
    pub expires_at: Timestamp,
    /// The secret of the share link or sign-in that admitted and named it. It ends with that.
    #[serde(default)]
    pub credential: Option<Hash>,
    #[serde(default)]
    pub read_only: bool,
}

#[derive(Clone, Debug)]
pub enum ViewerCredential {
    Secret(Hash),
    Grant(String),
}

/// The stored reply to a call that carried an idempotency key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// The hash of the call's arguments.
    pub request: Hash,
    pub reply: String,
    pub expires_at: Timestamp,
}
