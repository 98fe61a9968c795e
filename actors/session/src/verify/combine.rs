//! One verdict from those on several pages.

use agentic_html_model::{FindingKind, Verdict, Verification};

use crate::state::counted;

const PAGES_NAMED: usize = 10;

pub(super) struct Checked<I> {
    pub(super) path: String,
    /// The page itself changed, and not only a file that it uses.
    pub(super) is_edited: bool,
    pub(super) is_unrendered: bool,
    pub(super) verification: Verification<I>,
}

pub(super) fn combine<I>(mut pages: Vec<Checked<I>>, left_out: &[String]) -> Verification<I> {
    // A rule need not show on every page that has its stylesheet.
    if pages.iter().any(|page| page.verification.verdict == Verdict::Passed) {
        for Checked { verification, .. } in pages.iter_mut().filter(|page| !page.is_edited) {
            verification.findings.retain(|finding| finding.kind != FindingKind::NoVisibleEffect);
            if verification.verdict == Verdict::Failed && verification.findings.is_empty() {
                (verification.verdict, verification.summary) =
                    (Verdict::Inconclusive, "The change does not show here.".into());
            }
        }
    }
    let weight = |page: &&Checked<I>| match page.verification.verdict {
        Verdict::Failed => 0,
        Verdict::Unavailable => 1,
        Verdict::Inconclusive if page.is_edited => 2,
        Verdict::Passed | Verdict::DomOnly => 3,
        Verdict::Inconclusive => 4,
    };
    let Some(Checked { path, verification: deciding, .. }) = pages.iter().min_by_key(weight) else {
        return Verification::new(Verdict::Inconclusive, "Not verified: no page shows the change.");
    };
    let (is_alone, deciding_path) = (pages.len() == 1, path.clone());
    let summary = match is_alone {
        true => deciding.summary.clone(),
        false => format!("{} checked. {path}: {}", counted(pages.len(), "page"), deciding.summary),
    };
    let mut all =
        Verification { retryable: deciding.retryable, ..Verification::new(deciding.verdict, summary) };

    for Checked { path, is_unrendered, mut verification, .. } in pages {
        verification.findings.iter_mut().for_each(|finding| finding.path.clone_from(&path));
        verification.views.iter_mut().for_each(|view| view.path.clone_from(&path));
        all.unexpected_changes += verification.unexpected_changes;
        all.findings.append(&mut verification.findings);
        all.unrendered.extend(is_unrendered.then(|| path.clone()));
        all.views.append(&mut verification.views);
        if path != deciding_path
            && matches!(verification.verdict, Verdict::Inconclusive | Verdict::Unavailable)
        {
            all.warnings.push(format!("{path}: {}", verification.summary));
        }
        // Pages of one site mostly lack the same things.
        verification.warnings.retain(|warning| !all.warnings.contains(warning));
        all.warnings.append(&mut verification.warnings);
    }
    if !left_out.is_empty() {
        let (named, more) = (
            left_out[..left_out.len().min(PAGES_NAMED)].join(", "),
            if left_out.len() > PAGES_NAMED { ", …" } else { "" },
        );
        all.warnings.push(format!(
            "The change also reaches {} that were not checked: {named}{more}",
            counted(left_out.len(), "page")
        ));
    }
    all
}

#[cfg(test)]
mod tests {
    use agentic_html_model::{Finding, Rect, Viewport};

    use super::*;

    fn page(path: &str, is_edited: bool, verdict: Verdict, finding: Option<FindingKind>) -> Checked<()> {
        let findings = finding.map(|kind| Finding {
            kind,
            path: String::new(),
            selector: "p".into(),
            viewport: Viewport { width: 1, height: 1 },
            region: Rect { x: 0.0, y: 0.0, width: 1.0, height: 1.0 },
            message: String::new(),
            crop: None,
        });
        let verification =
            Verification { findings: Vec::from_iter(findings), ..Verification::new(verdict, "") };
        Checked { path: path.into(), is_edited, is_unrendered: verdict == Verdict::Unavailable, verification }
    }

    #[test]
    fn a_shared_change_must_show_somewhere_and_harm_nothing() {
        use {FindingKind::*, Verdict::*};
        for (is_edited, verdict, finding, expected) in [
            (false, Failed, Some(NoVisibleEffect), Passed),
            (true, Failed, Some(NoVisibleEffect), Failed),
            (false, Failed, Some(Overflow), Failed),
            (false, Inconclusive, None, Passed),
            (true, Inconclusive, None, Inconclusive),
            (false, Unavailable, None, Unavailable),
        ] {
            let all = combine(
                vec![page("a.html", false, Passed, None), page("b.html", is_edited, verdict, finding)],
                &[],
            );
            assert_eq!(all.verdict, expected, "{is_edited} {verdict:?} {finding:?}");
            assert!(all.findings.iter().all(|finding| finding.path == "b.html"));
            assert_eq!(all.unrendered, Vec::from_iter((verdict == Unavailable).then_some("b.html")));
        }
        let nowhere = combine(vec![page("a.html", false, Failed, Some(NoVisibleEffect))], &["c.html".into()]);
        assert_eq!(nowhere.verdict, Failed);
        assert!(nowhere.warnings[0].ends_with("c.html"));
    }
}
