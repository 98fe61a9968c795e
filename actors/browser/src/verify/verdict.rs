//! What a verification says.

use serde::{Deserialize, Serialize};

use crate::{Image, Rect, RenderError, Viewport};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed,
    /// The render cannot be trusted, or does not show the target.
    Inconclusive,
    /// There was no render.
    Unavailable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// Something outside the targets changed its look.
    Collateral,
    /// The page newly scrolls sideways, or text is newly clipped.
    Overflow,
    /// Content is newly covered.
    Overlap,
    /// Text newly falls below WCAG AA.
    Contrast,
    /// An edit to text or style changed no pixel.
    NoVisibleEffect,
}

#[derive(Debug, Clone)]
pub struct Verdict {
    pub status: Status,
    pub summary: String,
    /// A fault that shows at several viewports is listed once, at the first.
    pub findings: Vec<Finding>,
    /// How many elements outside the targets changed their look.
    pub unexpected_changes: usize,
    pub warnings: Vec<String>,
    /// One for each viewport.
    pub views: Vec<View>,
    /// It is unavailable only for the moment.
    pub retryable: bool,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub kind: FindingKind,
    /// In the later version, unless the element is gone from it.
    pub selector: String,
    pub viewport: Viewport,
    pub region: Rect,
    pub message: String,
    /// `None` when the region was not captured.
    pub crop: Option<Evidence>,
}

/// One place in both versions.
#[derive(Debug, Clone)]
pub struct Evidence {
    pub before: Image,
    pub after: Image,
}

/// The page around the edit, as wide as the viewport.
#[derive(Debug, Clone)]
pub struct View {
    pub viewport: Viewport,
    pub region: Rect,
    pub whole: Evidence,
    /// The later version, faded, with what changed in red. What only moved is not marked.
    pub difference: Image,
    /// The first target alone.
    pub crop: Option<Evidence>,
}

impl Verdict {
    pub(super) fn new(status: Status, summary: String) -> Self {
        let (findings, warnings, views) = Default::default();
        Self { status, summary, findings, unexpected_changes: 0, warnings, views, retryable: false }
    }
}

impl From<RenderError> for Verdict {
    fn from(error: RenderError) -> Self {
        let status =
            if matches!(error, RenderError::Page(_)) { Status::Inconclusive } else { Status::Unavailable };
        Self { retryable: error.is_transient(), ..Self::new(status, format!("Not verified: {error}.")) }
    }
}
