//! What was checked of an edit beyond the gate.
//!
//! `I` is how a picture is held: the browser gives the picture itself, and a session gives its id.

use serde::{Deserialize, Serialize};

use crate::{Hash, Id, Rect, Viewport};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification<I = Id<Hash>> {
    pub verdict: Verdict,
    pub summary: String,
    /// How many elements outside the targets changed.
    pub unexpected_changes: usize,
    /// A fault that shows at several viewports is listed once, at the first.
    pub findings: Vec<Finding<I>>,
    pub warnings: Vec<String>,
    /// One for each page and viewport.
    pub views: Vec<View<I>>,
    /// The pages that were to be checked, and of which there is no render.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unrendered: Vec<String>,
    /// It is unavailable only for the moment.
    #[serde(skip)]
    pub retryable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The trees were compared, and pixels were not asked for.
    DomOnly,
    Passed,
    Failed,
    /// The render cannot be trusted, or does not show the target.
    Inconclusive,
    /// There was no render.
    Unavailable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// A file newly fails to load, or a script newly throws.
    Broken,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding<I = Id<Hash>> {
    pub kind: FindingKind,
    /// Its page, which the session fills in.
    #[serde(default)]
    pub path: String,
    /// In the later version, unless the element is gone from it.
    pub selector: String,
    pub viewport: Viewport,
    pub region: Rect,
    pub message: String,
    /// `None` when the region was not captured.
    pub crop: Option<Evidence<I>>,
}

/// The page around the edit, as wide as the viewport.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View<I = Id<Hash>> {
    /// Its page, which the session fills in.
    #[serde(default)]
    pub path: String,
    pub viewport: Viewport,
    pub region: Rect,
    pub whole: Evidence<I>,
    /// The later version, faded, with what changed in red. What only moved is not marked.
    pub difference: I,
    /// The first target alone.
    pub crop: Option<Evidence<I>>,
}

/// One place in both versions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence<I = Id<Hash>> {
    pub before: I,
    pub after: I,
}

impl<I> Verification<I> {
    pub fn new(verdict: Verdict, summary: impl Into<String>) -> Self {
        let (summary, (findings, warnings, views, unrendered)) = (summary.into(), Default::default());
        Self {
            verdict,
            summary,
            unexpected_changes: 0,
            findings,
            warnings,
            views,
            unrendered,
            retryable: false,
        }
    }

    pub fn passed(&self) -> bool {
        matches!(self.verdict, Verdict::DomOnly | Verdict::Passed) && self.unexpected_changes == 0
    }

    /// The same, with each picture held in another way.
    pub fn map_images<J>(self, mut map: impl FnMut(I) -> J) -> Verification<J> {
        let Self { verdict, summary, unexpected_changes, findings, warnings, views, unrendered, retryable } =
            self;
        let findings =
            findings.into_iter().map(|Finding { kind, path, selector, viewport, region, message, crop }| {
                Finding {
                    kind,
                    path,
                    selector,
                    viewport,
                    region,
                    message,
                    crop: crop.map(|crop| crop.map(&mut map)),
                }
            });
        let findings = findings.collect();
        let views = views.into_iter().map(|View { path, viewport, region, whole, difference, crop }| View {
            path,
            viewport,
            region,
            whole: whole.map(&mut map),
            difference: map(difference),
            crop: crop.map(|crop| crop.map(&mut map)),
        });
        Verification {
            verdict,
            summary,
            unexpected_changes,
            findings,
            warnings,
            views: views.collect(),
            unrendered,
            retryable,
        }
    }
}

impl<I> Evidence<I> {
    fn map<J>(self, map: &mut impl FnMut(I) -> J) -> Evidence<J> {
        Evidence { before: map(self.before), after: map(self.after) }
    }
}
