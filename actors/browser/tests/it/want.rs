//! Holds verdicts against what a test wants of them.

use agentic_html_browser::{Comparison, Renderer};
use agentic_html_model::{FindingKind, Verdict};

use crate::support::{TENANT, settings};

pub(crate) enum Want {
    Pass,
    /// The only kind found, the first finding's selector, and some words of its message.
    Find(FindingKind, &'static str, &'static str),
    /// The same of the first finding, whatever follows from it.
    Lead(FindingKind, &'static str, &'static str),
    Doubt(&'static str),
}

pub(crate) async fn expect_all(cases: Vec<(&str, Comparison, Want)>) {
    let renderer = Renderer::new(settings());
    let mut wrong = Vec::new();
    for (name, change, want) in cases {
        let result = renderer.verify(TENANT, &change).await;
        let is_right = match want {
            Want::Pass => result.verdict == Verdict::Passed,
            Want::Doubt(words) => result.verdict == Verdict::Inconclusive && result.summary.contains(words),
            Want::Find(kind, selector, words) | Want::Lead(kind, selector, words) => {
                let first = result.findings.first().filter(|finding| finding.kind == kind);
                result.verdict == Verdict::Failed
                    && (matches!(want, Want::Lead(..)) || result.findings.iter().all(|it| it.kind == kind))
                    && first.is_some_and(|it| it.selector == selector && it.message.contains(words))
            }
        };
        if !is_right {
            wrong.push(format!("{name}: {:?}: {} {:#?}", result.verdict, result.summary, result.findings));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
