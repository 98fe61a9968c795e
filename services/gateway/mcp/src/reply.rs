//! Turns a command's data or error into a tool result. The first block is always its JSON.

use agentic_html_catalog::{self as catalog, Command};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value as Json, json};

use super::{
    clip::{BUDGET, clip},
    narrow::Answer,
    untrusted::Untrusted,
};

const MOST_CUTS_LISTED: usize = 12;

pub(crate) fn success(
    command: &Command,
    Answer { mut data, left_out, lowered, .. }: Answer,
) -> CallToolResult {
    let untrusted = Untrusted::find(&command.method.output(), &data);
    let image = take_image(&mut data);
    let mut cuts = clip(&mut data, BUDGET);
    if let (false, Some(truncated)) = (cuts.is_empty(), data.get_mut("truncated")) {
        *truncated = true.into();
    }
    cuts.extend(lowered.map(|(name, bound)| format!("`{name}` was lowered to {bound}")));
    let mut rest = Vec::from_iter((!cuts.is_empty()).then(|| how_to_get_the_rest(command)));
    if !left_out.is_empty() {
        cuts.insert(0, format!("left out: {}", Vec::from_iter(left_out).join(", ")));
        rest.push(how_to_get_what_was_left_out(command));
    }
    note_cuts(&mut data, cuts, &rest.join(" "));

    // Some clients show only `structuredContent` when there is any, and would lose the image.
    let is_structured = image.is_none();
    let mut result = CallToolResult::success(blocks(&mut data, image, untrusted));
    result.structured_content = is_structured.then_some(data);
    result
}

pub(crate) fn refusal(error: Json) -> CallToolResult {
    let message = catalog::pool().get_message_by_name("agentic_html.v1.Error").expect("the protos define it");
    let untrusted = Untrusted::find(&message, &error);
    let listed = |key: &str| error["details"][key].as_array().map_or(0, Vec::len);
    let total = listed("failed_patches").max(listed("candidates"));
    let mut reply = json!({ "error": error });
    let cuts = clip(&mut reply, BUDGET);
    let details = reply.pointer_mut("/error/details").and_then(Json::as_object_mut);
    if let Some(details) = details.filter(|_| !cuts.is_empty()) {
        details.insert("truncated".into(), true.into());
        details.entry("total").or_insert(total.into());
    }
    note_cuts(&mut reply, cuts, "Fix what is listed and call again, with a smaller batch.");

    let mut result = CallToolResult::error(blocks(&mut reply, None, untrusted));
    result.structured_content = Some(reply);
    result
}

fn blocks(reply: &mut Json, image: Option<ContentBlock>, untrusted: Untrusted) -> Vec<ContentBlock> {
    let notice = untrusted.mark(reply);
    [ContentBlock::text(reply.to_string())].into_iter().chain(image).chain(notice).collect()
}

fn note_cuts(reply: &mut Json, mut cuts: Vec<String>, rest: &str) {
    if cuts.len() > MOST_CUTS_LISTED {
        let others = cuts.split_off(MOST_CUTS_LISTED).len();
        cuts.push(format!("and {others} more"));
    }
    if let Some(fields) = reply.as_object_mut().filter(|_| !cuts.is_empty()) {
        fields.insert("clipped".into(), json!({ "cuts": cuts, "rest": rest }));
    }
}

fn how_to_get_what_was_left_out(command: &Command) -> &'static str {
    match command.method.output().get_field_by_name("annotation") {
        _ if !command.mutates => "If you need those, call again with `full: true`.",
        Some(_) => "Do not repeat the call. If you need those, call get_annotations with `full: true`.",
        None => {
            "Do not repeat the call. With `full: true`, compare_versions gives the whole diff and verify_versions \
             the views. For the gate's checks, give `full: true` to the next edit or to preview_patch."
        }
    }
}

fn how_to_get_the_rest(command: &Command) -> &'static str {
    match command.name.as_str() {
        "export_version" => {
            "Call again with `offset` set to `next_offset`. Decode each piece, then join them."
        }
        "export_sketch" => "Call again with a `max_length` of 8000, then with `offset` set to `next_offset`.",
        "read_relay" => "Open it with create_sketch and the same `relay`, then use napkin_describe.",
        "napkin_describe" => "Call again with a `frameId`. export_sketch as `markdown` lists every frame.",
        _ if command.profile.as_deref() == Some("sketch") => {
            "The call succeeded: do not repeat it. Read one frame with napkin_describe and its `frameId`."
        }
        "inspect_page" => "Call again with an `intent`, or with the compact `view`.",
        "get_activity" => "Call again with `after_seq` set to `last_seq`.",
        "get_run" => "Call again with `after_seq` set to the last step's `seq`.",
        "get_region" => {
            "No `max_chars` can show more at once. Read this element's children one by one: \
             get_document_outline with its `selector` lists them. export_version gives the exact bytes."
        }
        "get_document_outline" | "get_dom_snapshot" => {
            "Call again with the `selector` of one part. export_version gives the exact bytes in pieces."
        }
        "wait_for_submission" => {
            "Answer these notes, then wait without `after_seq`. get_annotations lists all."
        }
        "export_annotations" => "get_annotations lists every note, a page at a time with `cursor`.",
        "preview_patch" => {
            "Try fewer patches. For the whole page, apply them with `fork` and call export_version."
        }
        "compare_versions" => {
            "Call again with the `path` of one of the `files`, or read both with export_version."
        }
        "list_files" => {
            "Call again with a `kind`. find_elements searches every page, with a glob as its `path`."
        }
        "get_styles" => "Call again with the `properties` that you need.",
        _ if command.mutates => "The call succeeded: do not repeat it. Read the result with get_region.",
        _ if command.parameters().iter().any(|field| field.name == "cursor") => {
            "Call again with `cursor` set to `next_cursor`."
        }
        _ => "Read the parts that matter with get_region, or whole versions with export_version.",
    }
}

/// Moves an image out of the data, where a model could only read it as base64.
fn take_image(data: &mut Json) -> Option<ContentBlock> {
    let fields = data.as_object_mut()?;
    if let Some(Json::String(url)) = fields.get("data_url") {
        let (media_type, base64) = url.strip_prefix("data:")?.split_once(";base64,")?;
        let image = ContentBlock::image(base64, media_type);
        fields.shift_remove("data_url");
        return Some(image);
    }
    let media_type = fields.get("media_type")?.as_str().filter(|kind| kind.starts_with("image/"))?.to_owned();
    Some(ContentBlock::image(fields.shift_remove("content_base64")?.as_str()?, media_type))
}
