//! Patches, recorded edits, comparisons and their verdicts.

use agentic_html_catalog::spelling;
use agentic_html_proto::v1::*;

use super::{
    text::{BAD, FAINT, GOOD, NAME, PLAIN, Text},
    words::{counted, size},
};

pub(super) fn patch(text: &mut Text, reply: &ApplyPatchResponse) {
    text.diff(&reply.diff);
    files(text, &reply.files);
    refusals(text, &reply.failed_patches, reply.gate.as_ref());
    text.warnings(&reply.warnings);
    let patches = counted(reply.applied_count, "patch", "patches");
    let (style, verdict) = match &reply.gate {
        _ if !reply.new_version_id.is_empty() => (GOOD, format!("Applied {patches}")),
        Some(Gate { ok: true, .. }) => (GOOD, format!("The gate would accept {patches}")),
        _ => (BAD, "The gate would refuse this".to_owned()),
    };
    text.parts(&[(style, &verdict), (FAINT, &line_counts(reply.additions, reply.deletions))]);
    text.field("new_version_id", &reply.new_version_id);
    if let Some(written) = &reply.write_back {
        let label = if reply.files.len() > 1 { "files:" } else { "file:" };
        text.parts(&[
            (FAINT, label),
            (PLAIN, spelling(written.status().as_str_name())),
            (PLAIN, written.message()),
        ]);
    }
    verification(text, reply.verification.as_ref());
}

pub(super) fn recording(text: &mut Text, reply: &RecordEditResponse) {
    text.diff(&reply.diff);
    files(text, &reply.files);
    text.warnings(&reply.warnings);
    text.parts(&[(
        GOOD,
        &format!("Recorded an edit to {}", counted(reply.files.len() as u64, "file", "files")),
    )]);
    text.field("new_version_id", &reply.new_version_id);
    verification(text, reply.verification.as_ref());
}

pub(super) fn comparison(text: &mut Text, reply: &CompareVersionsResponse) {
    let diff = reply.diff.as_ref();
    text.diff(diff.map_or("", |diff| &diff.raw));
    files(text, &reply.files);
    text.parts(&[(FAINT, &diff.map(|diff| line_counts(diff.additions, diff.deletions)).unwrap_or_default())]);
    let only_use_a_file = |page: &&String| reply.files.iter().all(|file| file.path != **page);
    text.fields("also affects", reply.affected_pages.iter().filter(only_use_a_file));
    text.warnings(&reply.warnings);
}

fn files(text: &mut Text, files: &[FileDiff]) {
    text.table(files.iter().map(|file| [file.path.clone(), line_counts(file.additions, file.deletions)]));
}

fn line_counts(additions: u32, deletions: u32) -> String {
    format!("+{additions} -{deletions}")
}

pub(super) fn verified(text: &mut Text, reply: &VerifyVersionsResponse) {
    verification(text, reply.verification.as_ref());
}

pub(super) fn verification(text: &mut Text, report: Option<&Verification>) {
    let Some(report) = report.filter(|report| report.status() != VerificationStatus::DomOnly) else { return };
    let (status, style) = (spelling(report.status().as_str_name()), if report.passed { GOOD } else { BAD });
    let summary = if report.findings.is_empty() { &report.summary } else { "" };
    text.parts(&[(FAINT, "verification:"), (style, status), (PLAIN, summary)]);
    text.indented(|text| {
        for finding in &report.findings {
            text.parts(&[
                (BAD, spelling(finding.kind().as_str_name())),
                (NAME, &finding.path),
                (FAINT, &size(finding.viewport)),
                (PLAIN, &finding.message),
            ]);
        }
        text.warnings(&report.warnings);
        for view in &report.views {
            let label = format!("after at {}:", size(view.viewport));
            text.parts(&[(FAINT, &label), (PLAIN, &view.after_image_id), (NAME, &view.path)]);
        }
    });
}

/// The patches and gate checks that failed, from a reply or from an error's details.
pub(super) fn refusals(text: &mut Text, patches: &[FailedPatch], gate: Option<&Gate>) {
    for failed in patches {
        let label = format!("patch {} {}", failed.index, spelling(failed.code().as_str_name()));
        text.parts(&[(BAD, &label), (NAME, &failed.path), (NAME, &failed.selector), (PLAIN, &failed.reason)]);
        text.indented(|text| text.fields("candidate", &failed.candidates));
    }
    for check in gate.iter().flat_map(|gate| &gate.checks).filter(|check| !check.ok) {
        text.parts(&[(BAD, spelling(check.code().as_str_name())), (PLAIN, &check.message)]);
    }
}
