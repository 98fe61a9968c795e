use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{DevServer, File, Hash, ListedCapture, RunNo, SketchRecord, SourceFile, Unknown, VersionNo};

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
    pub counts: Counts,
    /// `None` once the preview is closed.
    pub review: Option<Review>,
    pub file: Option<SourceFile>,
    /// Where an uploaded page lies among its assets, if not at `index.html`.
    #[serde(default)]
    pub page_path: Option<String>,
    /// Set for an upload whose paths are those of a project, and not URL paths.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<UploadedProject>,
    /// For an upload, what [`SourceFile::base_url`] is for a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    /// The page is a single-page app, which answers for every route.
    #[serde(default, rename = "is_app", skip_serializing_if = "std::ops::Not::not")]
    pub is_single_page: bool,
    /// The files that the owner's preview has loaded from disk, and that no version holds.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub runtime_files: BTreeSet<String>,
    /// The latest pages that were captured of a running app, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub captures: Vec<ListedCapture>,
    /// The name by which its opener finds it again. No other session of the tenant has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_verdict: Option<FailedVerdict>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl SessionRecord {
    /// Of a session with its first version and an open review.
    pub fn new(kind: DocumentKind, name: String, now: Timestamp) -> Self {
        Self {
            kind,
            name,
            created_at: now,
            updated_at: now,
            head: VersionNo::FIRST,
            head_request: None,
            active_run: None,
            counts: Counts { versions: 1, ..Counts::default() },
            review: Some(Review::default()),
            file: None,
            page_path: None,
            project: None,
            base_url: None,
            is_single_page: false,
            runtime_files: BTreeSet::new(),
            captures: Vec::new(),
            label: None,
            failed_verdict: None,
            unknown: Unknown::default(),
        }
    }

    /// `None` unless the session is of a running app.
    pub fn dev_server(&self) -> Option<&DevServer> {
        self.file.as_ref()?.dev_server.as_ref()
    }

    /// The page that it opened at. A sketch and a running app have none.
    pub fn path(&self) -> Option<&str> {
        match (&self.kind, &self.file) {
            (DocumentKind::Sketch(_), _) => None,
            (_, Some(file)) => file.dev_server.is_none().then_some(&file.path),
            (_, None) => Some(self.page_path.as_deref().unwrap_or("index.html")),
        }
    }

    /// Its review is closed, or the reviewer has said that they are done.
    pub fn is_finished(&self) -> bool {
        self.review.as_ref().is_none_or(|review| review.finished)
    }
}

/// An edit that failed its verification, and that nothing has made good since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedVerdict {
    pub version: VersionNo,
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DocumentKind {
    Page,
    Sketch(SketchRecord),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UploadedProject {
    /// Where root-relative URLs resolve from.
    pub root: Option<String>,
}

/// The highest numbers given out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub versions: u32,
    pub notes: u32,
    pub runs: u32,
    /// Of [`JoinedFile`]s.
    #[serde(default)]
    pub joined: u32,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Opening a review again starts it afresh, so it keeps no unknown fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The reviewer has said that they are done.
    pub finished: bool,
    /// An extra port that the URL names.
    pub port: Option<u16>,
}

/// A file that a session took in when somebody first asked for its page.
///
/// That makes no version, which would leave an agent's base stale whenever a reviewer followed a link.
/// Instead the versions up to then hold the file too, as it was when it joined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JoinedFile {
    /// From 1 within its session.
    pub number: u32,
    pub path: String,
    pub file: File,
    /// The last version that had been made.
    pub until: VersionNo,
    /// It is the page or script that was asked for, and not one of its assets.
    pub was_asked_for: bool,
}

/// The stored reply to a call that carried an idempotency key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// The hash of the call's arguments.
    pub request: Hash,
    pub reply: String,
    pub expires_at: Timestamp,
}
