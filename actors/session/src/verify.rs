//! What was checked of an edit beyond the gate. Rendering happens here, outside the mailbox.

use agentic_html_browser::{self as browser, Comparison, FindingKind, Status};
use agentic_html_store::{Hash, Id, NoteNo, Rect, SessionId, VersionNo, Viewport};
use serde::{Deserialize, Serialize};

use crate::{Call, Error, Limit, Result, Sessions, images::NewImages};

const EXPECTED: Limit = Limit::new("expect", 100, "selectors");

/// What the caller adds to a request for verification.
#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// Selectors of other elements whose look is meant to change.
    pub expect: Vec<String>,
    /// The fragment of the URL to render.
    pub fragment: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub verdict: Verdict,
    pub summary: String,
    pub unexpected_changes: usize,
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
    pub views: Vec<View>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The trees were compared, and pixels were not asked for.
    DomOnly,
    Passed,
    Failed,
    Inconclusive,
    Unavailable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub selector: String,
    pub viewport: Viewport,
    pub region: Rect,
    pub message: String,
    pub crop: Option<Images>,
}

/// The page around the edit, at one viewport.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub viewport: Viewport,
    pub region: Rect,
    pub whole: Images,
    pub difference: Id<Hash>,
    pub crop: Option<Images>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Images {
    pub before: Id<Hash>,
    pub after: Id<Hash>,
}

impl VerifyOptions {
    pub(crate) fn check(&self) -> Result<()> {
        EXPECTED.check(self.expect.len())
    }
}

impl Verification {
    pub(crate) fn new(verdict: Verdict, summary: impl Into<String>) -> Self {
        let (findings, warnings, views) = Default::default();
        Self { verdict, summary: summary.into(), unexpected_changes: 0, findings, warnings, views }
    }

    pub(crate) fn of_trees(unexpected_changes: usize) -> Self {
        let summary = match unexpected_changes {
            0 => "The tree changed only at the targets. Pixels were not compared.",
            _ => "The tree changed outside the targets.",
        };
        Self { unexpected_changes, ..Self::new(Verdict::DomOnly, summary) }
    }

    pub fn passed(&self) -> bool {
        matches!(self.verdict, Verdict::DomOnly | Verdict::Passed) && self.unexpected_changes == 0
    }
}

impl Sessions {
    /// Judges the change from `earlier` to `later`, which need not be its child.
    pub async fn verify_versions(
        &self,
        call: &Call,
        [earlier, later]: [Id<VersionNo>; 2],
        verify_options: VerifyOptions,
    ) -> Result<Verification> {
        verify_options.check()?;
        let (before, after) = (self.page(call, earlier).await?, self.page(call, later).await?);
        let edit = match after.version.parent.map(|parent| later.session.id(parent)) == Some(earlier) {
            true => self.node.store.edit(&call.key(later.session), later.part).await?,
            false => None,
        };
        let fragment =
            self.fragment(call, later, &verify_options, after.version.notes.values().copied()).await?;
        let (before, after) =
            (self.staged(call, &before, &fragment).await?, self.staged(call, &after, &fragment).await?);
        let change = Comparison { before, after, edit, expect: verify_options.expect };
        match self.renderer.verify(call.tenant.as_str(), &change).await {
            verdict if verdict.retryable => Err(Error::Busy),
            verdict => Ok(self.keep_verdict(call, later.session, verdict).await),
        }
    }

    /// The caller's, or else that of the first of these notes to have one.
    pub(crate) async fn fragment(
        &self,
        call: &Call,
        version: Id<VersionNo>,
        verify_options: &VerifyOptions,
        notes: impl IntoIterator<Item = NoteNo>,
    ) -> Result<String> {
        let state = self.state(call, version).await?;
        let of_note = |number| state.notes.get(&number)?.note.body.fragment.clone();
        Ok(verify_options
            .fragment
            .clone()
            .or_else(|| notes.into_iter().find_map(of_note))
            .unwrap_or_default())
    }

    /// Stores a verdict's pictures. If that fails, the verdict stands without them.
    pub(crate) async fn keep_verdict(
        &self,
        call: &Call,
        session: SessionId,
        verdict: browser::Verdict,
    ) -> Verification {
        let mut new_images = NewImages::new(session);
        let mut verification = describe(verdict, &mut new_images);
        if let Err(error) = self.keep(call, new_images).await {
            verification.views.clear();
            verification.findings.iter_mut().for_each(|finding| finding.crop = None);
            verification.warnings.push(format!("The images could not be kept: {error}"));
        }
        verification
    }
}

fn describe(verdict: browser::Verdict, new_images: &mut NewImages) -> Verification {
    let browser::Verdict { status, summary, findings, unexpected_changes, warnings, views, .. } = verdict;
    let pair = |new_images: &mut NewImages, browser::Evidence { before, after }| Images {
        before: new_images.add(&before),
        after: new_images.add(&after),
    };
    let findings = findings.into_iter().map(|finding| Finding {
        kind: finding.kind,
        selector: finding.selector,
        viewport: viewport(finding.viewport),
        region: rect(finding.region),
        message: finding.message,
        crop: finding.crop.map(|crop| pair(new_images, crop)),
    });
    let findings = findings.collect();
    let views = views.into_iter().map(|view| View {
        viewport: viewport(view.viewport),
        region: rect(view.region),
        whole: pair(new_images, view.whole),
        difference: new_images.add(&view.difference),
        crop: view.crop.map(|crop| pair(new_images, crop)),
    });
    let verdict = match status {
        Status::Passed => Verdict::Passed,
        Status::Failed => Verdict::Failed,
        Status::Inconclusive => Verdict::Inconclusive,
        Status::Unavailable => Verdict::Unavailable,
    };
    Verification { verdict, summary, unexpected_changes, findings, warnings, views: views.collect() }
}

fn viewport(viewport: browser::Viewport) -> Viewport {
    Viewport { width: viewport.width(), height: viewport.height() }
}

fn rect(browser::Rect { x, y, width, height }: browser::Rect) -> Rect {
    let [x, y, width, height] = [x, y, width, height].map(|length| length.round().into());
    Rect { x, y, width, height }
}
