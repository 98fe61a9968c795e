//! The verdict on a change to a running app, from captures of its pages before and after.

use std::{sync::Arc, time::Duration};

use agentic_html_browser::{self as browser, Comparison, Image};
use agentic_html_model::{
    FileMap, Finding, FindingKind, ListedCapture, Note, Rect, SignedDuration, Verdict, Verification, Viewport,
};
use tokio::time::sleep;

use super::combine::Checked;
use crate::{CapturedPage, Error, Result, Session, Snapshot, app};

/// A page that looks as it did may not have been built again yet.
const REBUILD_PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(2)];
const REBUILD_ENDS_WITHIN: SignedDuration = SignedDuration::from_secs(30);

pub(super) struct AppChange<'a> {
    pub(super) session: &'a Session,
    pub(super) before: &'a FileMap,
    pub(super) after: &'a Snapshot,
    pub(super) expect: &'a [String],
    /// The selectors of the elements that a recorded edit was for.
    pub(super) noted: &'a [String],
}

type Pair = [Arc<CapturedPage>; 2];

impl AppChange<'_> {
    /// `notes` are the change's own on this route.
    pub(super) async fn check(&self, route: String, notes: &[&Note]) -> Result<Checked<Image>> {
        let judged = self.judge(&route, notes).await;
        let is_unrendered = matches!(judged, Err(Error::Render(_) | Error::AppIsDown(_)));
        let verification = match judged {
            Err(Error::Render(cause)) => cause.into(),
            Err(down @ Error::AppIsDown(_)) => {
                Verification::new(Verdict::Unavailable, format!("Not verified. {down}"))
            }
            Err(Error::Stale { .. }) => {
                inconclusive("the app's files changed again before its page was read")
            }
            verification => verification?,
        };
        Ok(Checked { path: route, is_edited: !notes.is_empty(), is_unrendered, verification })
    }

    async fn judge(&self, route: &str, notes: &[&Note]) -> Result<Verification<Image>> {
        let mut verdicts = Vec::new();
        for &window in self.session.renderer().viewports() {
            let (viewport, is_first) = (window.into(), verdicts.is_empty());
            let before = self.earlier(route, viewport).await?;
            if before.is_none() && !is_first {
                continue;
            }
            let after = self.later(route, viewport, before.as_deref().filter(|_| is_first)).await?;
            if let Some(broken) = broken(before.as_deref(), &after, viewport) {
                return Ok(broken);
            }
            let Some(before) = before else { break };
            verdicts.push(self.compare([before, after], window).await?);
        }
        if let Some(verdict) = at_all_viewports(verdicts.into_iter().flatten().collect()) {
            return Ok(verdict);
        }
        // The change may be inside a menu that only the reviewer has open.
        if let Some((pair, window)) = self.in_the_tab(notes).await?
            && let Some(verdict) = self.compare(pair, window).await?
        {
            return Ok(verdict);
        }
        Ok(match self.earlier(route, self.session.renderer().default_viewport().into()).await? {
            Some(_) => {
                inconclusive("as it loads, the page is just as it was. The change may show after a click")
            }
            None => inconclusive("the page was edited before it could be read as it was"),
        })
    }

    /// With the files of `before`, or else with the last ones that it was captured with before this change.
    async fn earlier(&self, route: &str, viewport: Viewport) -> Result<Option<Arc<CapturedPage>>> {
        let [before, after] = [self.before, &self.after.files].map(FileMap::fingerprint);
        let is_alike = |it: &ListedCapture| !it.is_from_tab && it.route == route && it.viewport == viewport;
        let is_earlier = |it: &ListedCapture| it.files != after && it.at < self.after.version.created_at;
        let found = match app::listed(self.session, |it| is_alike(it) && it.files == before).await? {
            None => app::listed(self.session, |it| is_alike(it) && is_earlier(it)).await?,
            exact => exact,
        };
        Ok(found.map(|(page, _)| page))
    }

    async fn later(
        &self,
        route: &str,
        viewport: Viewport,
        before: Option<&CapturedPage>,
    ) -> Result<Arc<CapturedPage>> {
        let mut page = app::in_our_browser(self.session, self.after, route, viewport).await?;
        let age = self.session.store().now().duration_since(self.after.version.created_at);
        for pause in REBUILD_PAUSES {
            if age > REBUILD_ENDS_WITHIN || !before.is_some_and(|before| are_alike(before, &page)) {
                break;
            }
            sleep(pause).await;
            page = app::capture_again(self.session, self.after, route, viewport).await?;
        }
        Ok(page)
    }

    async fn in_the_tab(&self, notes: &[&Note]) -> Result<Option<(Pair, browser::Viewport)>> {
        let noted = notes
            .iter()
            .find_map(|note| Some((&note.body, note.body.capture.as_ref()?, note.body.viewport?)));
        let Some((body, seen, viewport)) = noted else { return Ok(None) };
        let files = self.after.files.fingerprint();
        let is_later = |it: &ListedCapture| {
            it.is_from_tab
                && it.files == files
                && Some(&it.route) == body.path.as_ref()
                && it.viewport == viewport
        };
        let (before, after) =
            (app::load(self.session, seen.blob).await?, app::listed(self.session, is_later).await?);
        let window = browser::Viewport::nearest(viewport.width, viewport.height);
        Ok(before.zip(after).map(|(before, (after, _))| ([before, after], window)))
    }

    /// `None` if there is no difference to judge.
    async fn compare(
        &self,
        [before, after]: Pair,
        window: browser::Viewport,
    ) -> Result<Option<Verification<Image>>> {
        if before.document.bytes() == after.document.bytes() {
            return Ok(None);
        }
        let Self { session, expect, noted, .. } = self;
        let noted = noted.iter().filter(|selector| after.document.resolve(selector).is_ok());
        let expect: Vec<_> = expect.iter().chain(noted).cloned().collect();
        let (before, after) = (app::staged(session, &before).await?, app::staged(session, &after).await?);
        let comparison = Comparison { before, after, edit: None, expect };
        Ok(Some(
            Box::pin(session.renderer().verify_at(session.key.tenant.as_str(), &comparison, window)).await,
        ))
    }
}

fn inconclusive(why: &str) -> Verification<Image> {
    Verification::new(Verdict::Inconclusive, format!("Not verified: {why}."))
}

fn are_alike(a: &CapturedPage, b: &CapturedPage) -> bool {
    a.document.bytes() == b.document.bytes() && a.capture.build_error == b.capture.build_error
}

/// What goes wrong in the later page alone. Its pixels would only repeat that.
fn broken(
    before: Option<&CapturedPage>,
    after: &CapturedPage,
    viewport: Viewport,
) -> Option<Verification<Image>> {
    let (was, is) = (before.map(|page| &page.capture), &after.capture);
    let build =
        is.build_error.iter().filter(|error| was.is_none_or(|was| was.build_error.as_ref() != Some(error)));
    let thrown = is.errors.iter().filter(|error| was.is_some_and(|was| !was.errors.contains(error)));
    let missing = is.missing.iter().filter(|url| was.is_some_and(|was| !was.missing.contains(url)));
    let messages = (build.map(|error| format!("The app no longer builds: {error}")))
        .chain(thrown.map(|error| format!("A script now throws: {error}")))
        .chain(missing.map(|url| format!("{url} no longer loads.")));
    let region = Rect { x: 0.0, y: 0.0, width: viewport.width.into(), height: viewport.height.into() };
    let (kind, selector) = (FindingKind::Broken, "body");
    let finding = |message| Finding {
        kind,
        path: String::new(),
        selector: selector.into(),
        viewport,
        region,
        message,
        crop: None,
    };
    let findings: Vec<_> = messages.map(finding).collect();
    let summary = format!("Failed. {}", findings.first()?.message);
    Some(Verification { findings, ..Verification::new(Verdict::Failed, summary) })
}

/// One verdict from those at several viewports, which each had captures of their own.
fn at_all_viewports(mut verdicts: Vec<Verification<Image>>) -> Option<Verification<Image>> {
    let is_futile = |it: &Finding<Image>| it.kind == FindingKind::NoVisibleEffect;
    // A change need not show on a phone if it shows on a desktop.
    if verdicts.iter().any(|it| it.verdict == Verdict::Passed) {
        verdicts.retain(|it| it.verdict != Verdict::Failed || !it.findings.iter().all(is_futile));
    }
    let order = [Verdict::Failed, Verdict::Unavailable, Verdict::Passed, Verdict::Inconclusive];
    verdicts.sort_by_key(|it| order.iter().position(|verdict| *verdict == it.verdict));
    verdicts.into_iter().reduce(|mut all, mut next| {
        let is_new = |it: &Finding<Image>| {
            all.findings.iter().all(|old| (old.kind, &old.selector) != (it.kind, &it.selector))
        };
        next.findings.retain(|it| is_new(it) && !is_futile(it));
        // Each speaks of its own viewport, and a change may show at only one.
        if (all.verdict, next.verdict) == (Verdict::Passed, Verdict::Passed) {
            all.summary = format!("{} {}", all.summary, next.summary);
        }
        all.findings.append(&mut next.findings);
        all.views.append(&mut next.views);
        all
    })
}
