//! What `--verify` finds, and what it leaves unchecked.

use agentic_html_files::FileKind;
use agentic_html_proto::v1::*;

use super::review::Review;
use crate::failure::Failure;

const PAGES_NAMED: usize = 10;

#[derive(Default)]
pub(super) struct Verified {
    pub(super) verification: Option<Verification>,
    /// Each fails the check.
    pub(super) reasons: Vec<String>,
    pub(super) warnings: Vec<String>,
}

/// Against the first build, so that a fault does not pass for having been in the last one too.
pub(super) async fn since_first_build(review: &Review<'_>, head: &str) -> Result<Verified, Failure> {
    let Some(first) = review.builds().await?.first.filter(|first| first != head) else {
        let warning = "No page was checked, since there is no earlier build to compare with.";
        return Ok(Verified { warnings: vec![warning.into()], ..Verified::default() });
    };
    let hosted = &review.hosted;
    let (before, after) = (hosted.list(&first).await?, hosted.list(head).await?);
    let request = VerifyVersionsRequest { version_a: first, version_b: head.into(), ..Default::default() };
    let reply: VerifyVersionsResponse = hosted.connection.ask(&request).await?;
    let verification =
        reply.verification.ok_or_else(|| Failure::unreadable("It has no verification.".to_owned()))?;
    if verification.status() == VerificationStatus::Unavailable {
        return Err(Failure::unavailable(verification.summary));
    }

    let mut verified = Verified::of(verification);
    let is_new_page =
        |path: &&str| FileKind::of(path) == FileKind::Page && !before.assets.contains_key(*path);
    let new: Vec<_> = after.assets.keys().map(String::as_str).filter(is_new_page).collect();
    if !new.is_empty() {
        let named = new[..new.len().min(PAGES_NAMED)].join(", ");
        let more = if new.len() > PAGES_NAMED { ", …" } else { "" };
        verified.warnings.push(format!("Pages that the first build lacks were not checked: {named}{more}"));
    }
    Ok(verified)
}

impl Verified {
    fn of(verification: Verification) -> Self {
        let (mut reasons, mut warnings) = (Vec::new(), Vec::new());
        for finding in &verification.findings {
            // A build may well change what does not show.
            let is_harmless = finding.kind() == FindingKind::NoVisibleEffect;
            let list = if is_harmless { &mut warnings } else { &mut reasons };
            list.push(format!("Since the first build, in {}: {}", finding.path, finding.message));
        }
        let doubt =
            (verification.status() == VerificationStatus::Inconclusive).then_some(&verification.summary);
        for remark in doubt.into_iter().chain(&verification.warnings) {
            if tells_of_no_render(remark, &verification.views) {
                reasons.push(format!("A page could not be rendered. {remark}"));
            } else {
                warnings.push(remark.clone());
            }
        }
        Self { verification: Some(verification), reasons, warnings }
    }
}

/// A page without a verdict is told of as `[[2 pages checked. ]PATH: ]Not verified: …`. If it was rendered all the
/// same, as when its change does not show, there are views of it.
fn tells_of_no_render(remark: &str, views: &[VerificationView]) -> bool {
    let Some((lead, _)) = remark.split_once("Not verified: ") else { return false };
    let lead = lead.split_once(" pages checked. ").map_or(lead, |(_, rest)| rest);
    match lead.strip_suffix(": ") {
        Some(path) => views.iter().all(|view| view.path != path),
        None => lead.is_empty() && views.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_with_no_render_fails_and_a_change_that_does_not_show_only_warns() {
        use VerificationStatus::{Failed, Inconclusive, Passed};
        let counts =
            |status: VerificationStatus, summary: &str, warning: Option<&str>, seen: Option<&str>| {
                let unseen = Finding { kind: FindingKind::NoVisibleEffect.into(), ..Default::default() };
                let view = |path: &str| VerificationView { path: path.into(), ..Default::default() };
                let Verified { reasons, warnings, .. } = Verified::of(Verification {
                    status: status.into(),
                    summary: summary.into(),
                    findings: Vec::from_iter((status == Failed).then_some(unseen)),
                    warnings: Vec::from_iter(warning.map(String::from)),
                    views: Vec::from_iter(seen.map(view)),
                    ..Default::default()
                });
                (reasons.len(), warnings.len())
            };
        let (alone, other) = ("Not verified: why.", "a.html: Not verified: why.");
        let deciding = "2 pages checked. a.html: Not verified: why.";
        for (seen, expected) in [(Some("a.html"), (0, 1)), (Some("b.html"), (1, 0))] {
            assert_eq!(counts(Inconclusive, deciding, None, seen), expected);
            assert_eq!(counts(Passed, "", Some(other), seen), expected);
        }
        assert_eq!(counts(Inconclusive, alone, None, None), (1, 0));
        assert_eq!(counts(Inconclusive, alone, None, Some("a.html")), (0, 1));
        assert_eq!(counts(Failed, "", Some("5 pages were not checked"), Some("a.html")), (0, 2));
    }
}
