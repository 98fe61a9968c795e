//! Replies and errors for people to read. A command with no layout of its own has its fields listed.

mod changes;
mod notes;
mod pages;
mod sketches;
mod text;

use agentic_html_catalog::Command;
use serde_json::Value as Json;

pub(crate) use self::text::{BAD, CAUTION, GOOD, PLAIN, Text, is_unsafe_to_print};
use self::text::{FAINT, NAME, STRONG};
use crate::{failure::Failure, spelling::with_cli_names};

pub(crate) fn reply(text: &mut Text, command: &Command, data: &Json) {
    match command.name.as_str() {
        "preview_html" => pages::preview(text, data),
        "list_sessions" => pages::sessions(text, data),
        "get_document_outline" => pages::outline(text, data),
        "get_region" => pages::region(text, data),
        "get_dom_snapshot" => text.block(string(&data["html"])),
        "find_elements" => pages::matches(text, data),
        "verify_versions" => changes::verification(text, data),
        "get_image" | "screenshot" => pages::image(text, data),
        "get_annotation_screenshot" if data["available"] == true => pages::note_image(text, data),
        "wait_for_submission" => notes::submission(text, data),
        "get_annotations" => notes::list(text, data),
        "list_drafts" => notes::drafts(text, data),
        "apply_patch" | "preview_patch" | "revert_annotation" => changes::patch(text, data),
        "get_version_history" => changes::history(text, data),
        "compare_versions" => changes::comparison(text, data),
        "get_activity" => changes::activity(text, data),
        "get_run" => changes::run(text, data),
        "read_relay" => sketches::relay(text, data),
        _ if data["description"]["frames"].is_array() => sketches::drawing(text, data),
        _ if data["annotation"].is_object() => notes::note(text, &data["annotation"]),
        _ if is_an_empty_list(data) => text.parts(&[(FAINT, "There are none.")]),
        _ => fields(text, data),
    }
    if let Some(cursor) = data["next_cursor"].as_str() {
        text.parts(&[(FAINT, &format!("There is more: add --cursor {cursor}"))]);
    }
}

pub(crate) fn failure(text: &mut Text, failure: &Failure) {
    let (first, rest) = failure.message().split_once('\n').unwrap_or((failure.message(), ""));
    let details = &failure.0["details"];
    // The message ends with the gate's failed checks, which get a line each below.
    let checks = items(&details["gate"]["checks"]).iter();
    let end = checks.filter_map(|check| first.find(&format!(" {}: ", string(&check["code"])))).min();
    text.parts(&[
        (BAD, &format!("error {}", failure.code())),
        (PLAIN, &with_cli_names(&first[..end.unwrap_or(first.len())])),
    ]);
    text.block(rest);
    text.indented(|text| {
        changes::refusals(text, details);
        changes::candidates(text, details);
        changes::verification(text, details);
        for key in ["latestVersionId", "activeRunId"] {
            field(text, key, &details[key]);
        }
    });
}

fn is_an_empty_list(data: &Json) -> bool {
    let values = || data.as_object().into_iter().flat_map(|object| object.values());
    values().any(Json::is_array)
        && values().all(|it| it.is_null() || it.as_array().is_some_and(Vec::is_empty))
}

fn fields(text: &mut Text, object: &Json) {
    for (key, value) in object.as_object().into_iter().flatten() {
        field(text, key, value);
    }
}

fn field(text: &mut Text, key: &str, value: &Json) {
    let label = format!("{key}:");
    match value {
        Json::Null => {}
        Json::Array(items) => items.iter().for_each(|item| field(text, key, item)),
        Json::Object(_) => {
            text.parts(&[(FAINT, &label)]);
            text.indented(|text| fields(text, value));
        }
        scalar => text.parts(&[(FAINT, &label), (PLAIN, &plain(scalar))]),
    }
}

fn warnings(text: &mut Text, data: &Json) {
    for warning in items(&data["warnings"]) {
        text.parts(&[(CAUTION, "warning"), (PLAIN, string(warning))]);
    }
}

fn string(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A value without JSON's quotes.
pub(crate) fn plain(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn number(value: &Json) -> u64 {
    value.as_u64().unwrap_or(0)
}
