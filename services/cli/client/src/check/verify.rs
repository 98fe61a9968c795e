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
        reasons.extend(
            verification
                .unrendered_pages
                .iter()
                .map(|path| format!("{path} could not be rendered. A warning says why.")),
        );
        if verification.status() == VerificationStatus::Inconclusive {
            warnings.push(verification.summary.clone());
        }
        warnings.extend_from_slice(&verification.warnings);
        Self { verification: Some(verification), reasons, warnings }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_with_no_render_fails_and_a_change_that_does_not_show_only_warns() {
        let Verified { reasons, warnings, .. } = Verified::of(Verification {
            status: VerificationStatus::Inconclusive.into(),
            summary: "Not verified: why.".into(),
            findings: vec![Finding { kind: FindingKind::NoVisibleEffect.into(), ..Default::default() }],
            unrendered_pages: vec!["a.html".into()],
            ..Default::default()
        });
        assert_eq!(reasons, ["a.html could not be rendered. A warning says why."]);
        assert_eq!((warnings.len(), &*warnings[1]), (2, "Not verified: why."));
    }
}
