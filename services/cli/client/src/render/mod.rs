//! Replies and errors for people to read.

mod changes;
mod fields;
mod history;
mod notes;
mod pages;
mod sketches;
mod source;
mod styles;
mod text;
mod words;

use agentic_html_catalog::{ApiError, Command, read_reply, spelling};
use serde_json::Value as Json;

use self::text::FAINT;
pub use self::{
    fields::{items, plain},
    text::{BAD, CAUTION, GOOD, PLAIN, Text, is_unsafe_to_print},
};
use crate::{failure::Failure, spelling::with_cli_names};

pub fn reply(text: &mut Text, command: &Command, data: &Json) {
    if !matches!(lay_out(text, command, data), Some(Ok(()))) {
        fields::reply(text, data);
    }
    if let Some(cursor) = data.get("next_cursor").and_then(Json::as_str) {
        text.parts(&[(FAINT, &format!("There is more: add --cursor {cursor}"))]);
    }
}

/// `None` for a command with no layout of its own. Several replies are read as one that has the same fields.
fn lay_out(text: &mut Text, command: &Command, data: &Json) -> Option<Result<(), ApiError>> {
    fn with<T: prost::Name + Default>(
        layout: fn(&mut Text, &T),
        text: &mut Text,
        data: &Json,
    ) -> Result<(), ApiError> {
        read_reply(data).map(|reply| layout(text, &reply))
    }
    Some(match command.name.as_str() {
        "preview_html" => with(pages::preview, text, data),
        "list_sessions" => with(pages::sessions, text, data),
        "list_files" => with(pages::files, text, data),
        "get_document_outline" => with(pages::outline, text, data),
        "get_region" => with(pages::region, text, data),
        "get_dom_snapshot" => with(pages::snapshot, text, data),
        "find_elements" => with(pages::matches, text, data),
        "get_image" | "screenshot" => with(pages::image, text, data),
        "get_annotation_screenshot" => with(pages::note_image, text, data),
        "get_styles" => with(styles::list, text, data),
        "wait_for_submission" => with(notes::submission, text, data),
        "get_annotations" => with(notes::list, text, data),
        "list_drafts" => with(notes::drafts, text, data),
        "apply_patch" | "preview_patch" | "revert_annotation" => with(changes::patch, text, data),
        "record_edit" => with(changes::recording, text, data),
        "compare_versions" => with(changes::comparison, text, data),
        "verify_versions" => with(changes::verified, text, data),
        "get_version_history" => with(history::versions, text, data),
        "get_activity" => with(history::activity, text, data),
        "get_run" => with(history::run, text, data),
        "read_relay" => with(sketches::relay, text, data),
        "napkin_describe" if data.get("description").is_some() => with(sketches::drawing, text, data),
        _ if data.get("description").is_some_and(Json::is_object) => with(sketches::change, text, data),
        _ if data.get("annotation").is_some() => with(notes::changed, text, data),
        _ => return None,
    })
}

pub fn failure(text: &mut Text, failure: &Failure) {
    let (first, rest) = failure.message().split_once('\n').unwrap_or((failure.message(), ""));
    let details = failure.details();
    // The message ends with the gate's failed checks, which get a line each below.
    let checks = details.gate.iter().flat_map(|gate| &gate.checks);
    let end =
        checks.filter_map(|check| first.find(&format!(" {}: ", spelling(check.code().as_str_name())))).min();
    text.parts(&[
        (BAD, &format!("error {}", failure.code())),
        (PLAIN, &with_cli_names(&first[..end.unwrap_or(first.len())])),
    ]);
    text.block(rest);
    text.indented(|text| {
        changes::refusals(text, &details.failed_patches, details.gate.as_ref());
        text.fields("candidate", &details.candidates);
        changes::verification(text, details.verification.as_ref());
        text.field("latestVersionId", details.latest_version_id());
        text.field("activeRunId", details.active_run_id());
    });
}
