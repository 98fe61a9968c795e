//! The parts of replies that several commands share.

use agentic_html_engine::{CheckCode, FailureCode, Gate, Quote};
use agentic_html_model::{Author, Finding, FindingKind, Place, Rect, Timestamp, Verdict, Verification, View};
use agentic_html_proto::v1;
use agentic_html_session::{Call, FailedPatch, WriteBack, edits::FileDiff};

/// In place of a message that names a path on the server's machine.
pub(crate) const FILE_TROUBLE_FOR_GUESTS: &str =
    "The page's file cannot be used just now. Ask whoever shared it.";

pub(crate) fn count(count: usize) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}

pub(crate) fn time(at: Timestamp) -> Option<prost_types::Timestamp> {
    Some(prost_types::Timestamp { seconds: at.as_second(), nanos: at.subsec_nanosecond() })
}

pub(crate) fn author(Author { id, name }: &Author) -> Option<v1::Author> {
    Some(v1::Author { id: id.clone(), name: name.clone() })
}

pub(crate) fn quote(Quote { exact, prefix, suffix }: Quote) -> v1::Quote {
    v1::Quote { exact, prefix, suffix }
}

pub(crate) fn rect(Rect { x, y, width, height }: Rect) -> v1::Rect {
    v1::Rect { x, y, width, height }
}

pub(crate) fn place(Place { path, line }: Place) -> v1::Place {
    v1::Place { path, line: count(line) }
}

pub(crate) fn file_diff(FileDiff { path, additions, deletions }: FileDiff) -> v1::FileDiff {
    v1::FileDiff { path, additions: count(additions), deletions: count(deletions) }
}

pub(crate) fn write_back(call: &Call, write_back: WriteBack) -> Option<v1::WriteBack> {
    let (status, message) = match write_back {
        WriteBack::Written => (v1::WriteBackStatus::Written, None),
        WriteBack::Skipped => (v1::WriteBackStatus::Skipped, None),
        WriteBack::Conflict => {
            let message = "The file was saved at that moment, and that save is now the latest version.";
            (v1::WriteBackStatus::Conflict, Some(message.into()))
        }
        WriteBack::Merged => {
            let message = "The file was saved at that moment. It and the latest version hold both changes.";
            (v1::WriteBackStatus::Merged, Some(message.into()))
        }
        WriteBack::Pending(_) if call.is_guest => {
            (v1::WriteBackStatus::Pending, Some(FILE_TROUBLE_FOR_GUESTS.into()))
        }
        WriteBack::Pending(cause) => (v1::WriteBackStatus::Pending, Some(cause)),
    };
    Some(v1::WriteBack { status: status.into(), message })
}

pub(crate) fn gate(gate: Gate) -> v1::Gate {
    let ok = gate.ok();
    let checks = gate.checks.into_iter().map(|check| {
        let code = match check.code {
            CheckCode::ParseOk => v1::CheckCode::ParseOk,
            CheckCode::TagBalanced => v1::CheckCode::TagBalanced,
            CheckCode::NoDangerousNode => v1::CheckCode::NoDangerousNode,
            CheckCode::NoOutOfBounds => v1::CheckCode::NoOutOfBounds,
            CheckCode::HasChange => v1::CheckCode::HasChange,
            CheckCode::SelectorUnique => v1::CheckCode::SelectorUnique,
        };
        v1::GateCheck { code: code.into(), ok: check.ok, message: check.message }
    });
    v1::Gate { ok, checks: checks.collect() }
}

pub(crate) fn failed_patch(failure: FailedPatch) -> v1::FailedPatch {
    let FailedPatch { index, code, reason, path, selector, note, candidates } = failure;
    let code = match code {
        FailureCode::AnchorNotFound => v1::FailureCode::AnchorNotFound,
        FailureCode::AnchorAmbiguous => v1::FailureCode::AnchorAmbiguous,
        FailureCode::AnchorQuoteMismatch => v1::FailureCode::AnchorQuoteMismatch,
        FailureCode::ContentMismatch => v1::FailureCode::PatchContentMismatch,
        FailureCode::MissingContent => v1::FailureCode::PatchMissingContent,
        FailureCode::ApplyError => v1::FailureCode::PatchApplyError,
    };
    v1::FailedPatch {
        code: code.into(),
        reason,
        path,
        selector,
        annotation_id: note,
        index: count(index),
        candidates,
    }
}

pub(crate) fn verification(verification: Verification) -> v1::Verification {
    let status = match verification.verdict {
        Verdict::DomOnly => v1::VerificationStatus::DomOnly,
        Verdict::Passed => v1::VerificationStatus::Passed,
        Verdict::Failed => v1::VerificationStatus::Failed,
        Verdict::Inconclusive => v1::VerificationStatus::Inconclusive,
        Verdict::Unavailable => v1::VerificationStatus::Unavailable,
    };
    v1::Verification {
        passed: verification.passed(),
        unexpected_changes: count(verification.unexpected_changes),
        summary: verification.summary,
        status: status.into(),
        findings: verification.findings.into_iter().map(finding).collect(),
        warnings: verification.warnings,
        views: verification.views.into_iter().map(view).collect(),
        unrendered_pages: verification.unrendered,
    }
}

fn finding(Finding { kind, path, selector, viewport, region, message, crop }: Finding) -> v1::Finding {
    let kind = match kind {
        FindingKind::Collateral => v1::FindingKind::Collateral,
        FindingKind::Overflow => v1::FindingKind::Overflow,
        FindingKind::Overlap => v1::FindingKind::Overlap,
        FindingKind::Contrast => v1::FindingKind::Contrast,
        FindingKind::NoVisibleEffect => v1::FindingKind::NoVisibleEffect,
        FindingKind::Broken => v1::FindingKind::Broken,
    };
    v1::Finding {
        kind: kind.into(),
        path,
        selector: Some(selector),
        viewport: Some(v1::Viewport { width: viewport.width, height: viewport.height }),
        region: Some(rect(region)),
        message,
        before_image_id: crop.map(|crop| crop.before.to_string()),
        after_image_id: crop.map(|crop| crop.after.to_string()),
    }
}

fn view(View { path, viewport, region, whole, difference, crop }: View) -> v1::VerificationView {
    v1::VerificationView {
        path,
        viewport: Some(v1::Viewport { width: viewport.width, height: viewport.height }),
        region: Some(rect(region)),
        before_image_id: whole.before.to_string(),
        after_image_id: whole.after.to_string(),
        difference_image_id: difference.to_string(),
        before_crop_id: crop.map(|crop| crop.before.to_string()),
        after_crop_id: crop.map(|crop| crop.after.to_string()),
    }
}
