//! Patches, versions and the record of who did what.

use serde_json::Value as Json;

use super::{
    BAD, CAUTION, FAINT, GOOD, NAME, PLAIN, Text, counted, field, fields, items, number, plain, string,
    warnings,
};

pub(super) fn patch(text: &mut Text, data: &Json) {
    text.diff(string(&data["diff"]));
    refusals(text, data);
    warnings(text, data);
    let patches = counted(number(&data["applied_count"]), "patch", "patches");
    let (style, verdict) = match (data["new_version_id"].is_string(), data["gate"]["ok"] == true) {
        (true, _) => (GOOD, format!("Applied {patches}")),
        (false, true) => (GOOD, format!("The gate would accept {patches}")),
        (false, false) => (BAD, "The gate would refuse this".to_owned()),
    };
    text.parts(&[(style, &verdict), (FAINT, &line_counts(data))]);
    field(text, "new_version_id", &data["new_version_id"]);
    if let Some(status) = data["write_back"]["status"].as_str() {
        text.parts(&[(FAINT, "file:"), (PLAIN, status), (PLAIN, string(&data["write_back"]["message"]))]);
    }
    verification(text, data);
}

pub(super) fn verification(text: &mut Text, data: &Json) {
    let report = &data["verification"];
    let Some(status) = report["status"].as_str().filter(|status| *status != "dom_only") else { return };
    let (findings, style) = (items(&report["findings"]), if report["passed"] == true { GOOD } else { BAD });
    let summary = if findings.is_empty() { string(&report["summary"]) } else { "" };
    text.parts(&[(FAINT, "verification:"), (style, status), (PLAIN, summary)]);
    let size = |of: &Json| format!("{}x{}", of["viewport"]["width"], of["viewport"]["height"]);
    text.indented(|text| {
        for finding in findings {
            text.parts(&[
                (BAD, string(&finding["kind"])),
                (FAINT, &size(finding)),
                (PLAIN, string(&finding["message"])),
            ]);
        }
        warnings(text, report);
        for view in items(&report["views"]) {
            field(text, &format!("after at {}", size(view)), &view["after_image_id"]);
        }
    });
}

/// The patches and gate checks that failed, from a reply or from an error's details.
pub(super) fn refusals(text: &mut Text, report: &Json) {
    for failed in items(&report["failed_patches"]) {
        let label = format!("patch {} {}", failed["index"], string(&failed["code"]));
        text.parts(&[(BAD, &label), (NAME, string(&failed["selector"])), (PLAIN, string(&failed["reason"]))]);
        text.indented(|text| candidates(text, failed));
    }
    for check in items(&report["gate"]["checks"]).iter().filter(|check| check["ok"] != true) {
        text.parts(&[(BAD, string(&check["code"])), (PLAIN, string(&check["message"]))]);
    }
}

pub(super) fn candidates(text: &mut Text, report: &Json) {
    field(text, "candidate", &report["candidates"]);
}

fn line_counts(diff: &Json) -> String {
    format!("+{} -{}", diff["additions"], diff["deletions"])
}

pub(super) fn comparison(text: &mut Text, data: &Json) {
    text.diff(string(&data["diff"]["raw"]));
    text.parts(&[(FAINT, &line_counts(&data["diff"]))]);
    warnings(text, data);
}

pub(super) fn history(text: &mut Text, data: &Json) {
    text.table(items(&data["versions"]).iter().map(|version| {
        let mark = match version {
            _ if version["id"] == data["graph"]["currentId"] => "latest",
            _ if version["fork"] == true => "fork",
            _ => "",
        };
        [
            plain(&version["id"]),
            plain(&version["version"]),
            plain(&version["timestamp"]),
            plain(&version["origin"]),
            counted(number(&version["htmlSize"]), "byte", "bytes"),
            counted(number(&version["annotationCount"]), "note", "notes"),
            mark.to_owned(),
        ]
    }));
}

pub(super) fn activity(text: &mut Text, data: &Json) {
    let events = items(&data["events"]);
    if events.is_empty() {
        text.line("No events.");
    }
    text.table(events.iter().map(|event| ["seq", "ts", "type", "summary"].map(|key| plain(&event[key]))));
    more_after(text, data, &data["last_seq"]);
}

pub(super) fn run(text: &mut Text, data: &Json) {
    fields(text, &data["run"]);
    let steps = items(&data["steps"]);
    text.table(steps.iter().map(|step| ["seq", "ts", "kind", "summary"].map(|key| plain(&step[key]))));
    if let Some(last) = steps.last() {
        more_after(text, data, &last["seq"]);
    }
}

fn more_after(text: &mut Text, data: &Json, seq: &Json) {
    if data["has_more"] == true {
        text.parts(&[(CAUTION, &format!("There is more: add --after-seq {seq}"))]);
    }
}
