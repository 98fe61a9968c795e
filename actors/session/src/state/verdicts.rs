//! How long an edit's failed verification is held against its session.

use agentic_html_files::BuildCall;
use agentic_html_model::{FailedVerdict, Note, Origin, Verdict, Verification, Version};

use super::Turn;

/// What to keep of an edit's verification.
pub(crate) struct Judgement {
    verdict: Verdict,
    summary: String,
}

impl Judgement {
    pub(crate) fn of(verification: &Verification) -> Self {
        Self { verdict: verification.verdict, summary: verification.summary.clone() }
    }

    /// The edit has just become the head. One whose pixels were not judged leaves things as they were.
    pub(crate) fn commit_in(self, turn: &mut Turn) {
        let record = &mut turn.state.record;
        match self.verdict {
            Verdict::Failed => {
                record.failed_verdict = Some(FailedVerdict { version: record.head, summary: self.summary });
            }
            Verdict::Passed => record.failed_verdict = None,
            Verdict::DomOnly | Verdict::Inconclusive | Verdict::Unavailable => {}
        }
    }
}

/// Going back and the author's own files both give a head of which the verdict says nothing.
pub(super) fn follow_head(turn: &mut Turn, version: &Version) {
    let record = &mut turn.state.record;
    let is_outdated = match version.origin {
        Origin::Checkout | Origin::Revert => true,
        // In a pull request's review, the author's own files are the builds. Any other upload is one more edit.
        Origin::OutsideEdit | Origin::Assets => {
            record.label.is_none() || BuildCall::by(&version.author.id).is_some()
        }
        _ => false,
    };
    if is_outdated {
        record.failed_verdict = None;
    }
}

/// A reviewer who accepts the edit has seen it, and overrules the verdict.
pub(crate) fn overrule_for(turn: &mut Turn, note: &Note) {
    turn.state.record.failed_verdict.take_if(|failed| note.addressed_in.contains(&failed.version));
}
