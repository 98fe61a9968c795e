//! The calls that go through every transport. A new command needs one line in [`written`].

use std::fmt;

use agentic_html_catalog::{self as catalog, Command};
use serde_json::{Value as Json, json};

use self::Expected::{Data, Pixels, Refusal};

pub(crate) struct Scenario {
    pub(crate) command: &'static Command,
    /// The stage fills in each `"$name"`. Under `"given"` is one that must exist, and is not sent.
    pub(crate) arguments: Json,
    pub(crate) expected: Expected,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Expected {
    Data,
    /// Data, or `UNAVAILABLE` where there is no renderer.
    Pixels,
    /// An error whose code ends like this.
    Refusal(&'static str),
}

impl Expected {
    pub(crate) fn is_met_by(self, error_code: Option<&str>) -> bool {
        match (self, error_code) {
            (Data | Pixels, None) | (Pixels, Some("UNAVAILABLE")) => true,
            (Refusal(ending), Some(code)) => code.ends_with(ending),
            _ => false,
        }
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.command.name, self.arguments)
    }
}

#[rustfmt::skip]
fn written() -> Vec<(&'static str, Expected, Json)> {
    let edit = json!({ "selector": "h1", "action": "set_text", "content": "Gö <on>" });
    let offer = "<a data-agent=action data-agent-name=go data-agent-cost=0,5><i data-agent-param=n></i></a>";
    let miss = json!({ "selector": "li", "action": "delete" });
    let script = json!({ "selector": "h1", "action": "append", "content": "<script>go()</script>" });
    let region = json!({ "comment": "Here", "region": { "x": 0, "y": 1.5, "width": 20, "height": 10 }, "viewport": { "width": 800, "height": 600 } });
    vec![
        ("preview_html", Data, json!({ "file_path": "$file", "watch": false })),
        ("preview_html", Data, json!({ "html_base64": "PHA+6TwvcD4=", "name": "latin.html", "assets": [{ "path": "a.css", "content_base64": "cHt9" }] })),
        ("preview_html", Refusal("PREVIEW_INVALID_FORMAT"), json!({ "html_base64": "AAAAAAAAAAA=" })),
        ("close_preview", Data, json!({ "session_id": "$session" })),
        ("finish_review", Data, json!({ "session_id": "$session" })),
        ("list_sessions", Data, json!({ "given": "$note", "limit": 1, "needs_agent": true })),
        ("delete_session", Data, json!({ "session_id": "$session" })),
        ("put_assets", Data, json!({ "session_id": "$upload", "assets": [{ "path": "a.css", "content_base64": "cHt9" }] })),
        ("put_assets", Data, json!({ "session_id": "$upload", "assets": [{ "path": "a.css", "remove": true }] })),
        ("list_assets", Data, json!({ "version_id": "$first" })),
        ("list_files", Data, json!({ "version_id": "$first", "kind": "page" })),
        ("export_version", Data, json!({ "version_id": "$first", "format": "zip" })),
        ("get_styles", Pixels, json!({ "version_id": "$first", "selector": "h1", "properties": ["color"] })),
        ("get_region", Refusal("INVALID_PARAMS"), json!({ "version_id": "$first", "selector": "h1", "path": "absent.html" })),
        ("get_limits", Data, json!({})),
        ("export_version", Refusal("INVALID_PARAMS"), json!({ "version_id": "$first", "asset": "absent.css" })),
        ("get_activity", Data, json!({ "given": "$second", "session_id": "$session", "limit": 5 })),

        ("get_document_outline", Data, json!({ "version_id": "$first", "max_depth": 1 })),
        ("get_region", Data, json!({ "version_id": "$first", "selector": "h1" })),
        ("get_region", Refusal("ANCHOR_AMBIGUOUS"), json!({ "version_id": "$first", "selector": "li" })),
        ("get_dom_snapshot", Data, json!({ "version_id": "$first", "selector": "ul" })),
        ("get_dom_snapshot", Refusal("SNAPSHOT_ELEMENT_NOT_FOUND"), json!({ "version_id": "$first", "selector": "nav" })),
        ("find_elements", Data, json!({ "version_id": "$first", "css": "ul > *", "limit": 1 })),
        ("find_elements", Refusal("INVALID_PARAMS"), json!({ "version_id": "$first", "css": "li", "limit": 0 })),
        ("find_elements", Refusal("INVALID_PARAMS"), json!({ "version_id": "$first", "css": "li", "limit": "many" })),

        ("inspect_page", Data, json!({ "version_id": "$first", "view": "content" })),
        ("inspect_page", Data, json!({ "html": offer, "intent": "go" })),
        ("inspect_page", Refusal("INVALID_PARAMS"), json!({ "view": "graph" })),
        ("prepare_action", Data, json!({ "html": offer, "tool": "go", "args": { "n": 2 }, "origin": "https://a.example" })),
        ("prepare_action", Refusal("INVALID_PARAMS"), json!({ "version_id": "$first", "tool": "go", "origin": "https://a.example" })),

        ("submit_annotations", Data, json!({ "version_id": "$first", "annotations": [region] })),
        ("submit_annotations", Refusal("ANNOTATION_EMPTY"), json!({ "version_id": "$first", "annotations": [] })),
        ("submit_annotations", Refusal("LIMIT_EXCEEDED"), json!({ "version_id": "$first", "annotations": vec![&region; 101] })),
        ("wait_for_submission", Data, json!({ "given": "$note", "session_id": "$session", "timeout_s": 0 })),
        ("get_annotations", Data, json!({ "version_id": "$second", "status": "pending" })),
        ("export_annotations", Data, json!({ "version_id": "$second", "include_screenshots": false })),
        ("resolve_annotation", Data, json!({ "annotation_id": "$note" })),
        ("reply_to_annotation", Data, json!({ "annotation_id": "$note", "message": "Which word?", "ask": true })),
        ("reopen_annotation", Data, json!({ "given": "$resolved", "annotation_id": "$note" })),
        ("drop_annotation", Data, json!({ "annotation_id": "$note" })),
        ("accept_annotation", Data, json!({ "given": "$second", "annotation_id": "$note" })),
        ("retry_annotation", Data, json!({ "given": "$failed_run", "annotation_id": "$note" })),
        ("reanchor_annotation", Data, json!({ "annotation_id": "$note", "anchor_element": { "selector": "ul" } })),
        ("revert_annotation", Data, json!({ "given": "$second", "annotation_id": "$note" })),
        ("save_draft", Data, json!({ "version_id": "$first", "annotation": region })),
        ("list_drafts", Data, json!({ "given": "$draft", "session_id": "$session" })),
        ("delete_draft", Data, json!({ "draft_id": "$draft" })),

        ("apply_patch", Data, json!({ "version_id": "$first", "patches": [edit, miss] })),
        ("apply_patch", Refusal("PATCH_ALL_FAILED"), json!({ "version_id": "$first", "patches": [miss] })),
        ("apply_patch", Refusal("PATCH_GATE_FAILED"), json!({ "version_id": "$first", "patches": [script] })),
        ("apply_patch", Refusal("PATCH_EMPTY"), json!({ "version_id": "$first", "patches": [] })),
        ("apply_patch", Refusal("PATCH_INVALID_ACTION"), json!({ "version_id": "$first", "patches": [{ "selector": "h1", "action": "paint" }] })),
        ("apply_patch", Refusal("BASE_VERSION_STALE"), json!({ "given": "$second", "version_id": "$first", "patches": [edit] })),
        ("apply_patch", Refusal("RUN_ALREADY_FINISHED"), json!({ "version_id": "$first", "patches": [edit], "run_id": "$failed_run" })),
        ("record_edit", Data, json!({ "annotation_ids": ["$note"], "given": "$saved", "summary": "By hand", "resolve": true })),
        ("record_edit", Refusal("PATCH_EMPTY"), json!({ "annotation_ids": ["$note"] })),
        ("preview_patch", Data, json!({ "version_id": "$first", "patches": [script] })),

        ("get_version_history", Data, json!({ "given": "$second", "session_id": "$session" })),
        ("create_version", Data, json!({ "parent_id": "$first", "html_content": "<p>New</p>", "metadata": { "promptSummary": "Start over" } })),
        ("checkout_version", Data, json!({ "given": "$second", "version_id": "$first", "keep_annotations": false })),
        ("compare_versions", Data, json!({ "version_a": "$first", "version_b": "$second" })),
        ("export_version", Data, json!({ "version_id": "$first", "offset": 4, "max_bytes": 20 })),
        ("sync_source", Data, json!({ "html_base64": "PHA+TmV3PC9wPg==", "expected_version_id": "$first" })),

        ("get_branch", Data, json!({ "session_id": "$session" })),
        ("start_run", Data, json!({ "base_version_id": "$first", "ttl_s": 60, "exclusive": true })),
        ("start_run", Refusal("BRANCH_RELEASING"), json!({ "given": "$run", "base_version_id": "$first" })),
        ("report_step", Data, json!({ "run_id": "$run", "kind": "tool", "summary": "Read it", "detail": { "z": 1, "a": [null] }, "ok": true })),
        ("finish_run", Data, json!({ "run_id": "$run", "status": "committed" })),
        ("get_run", Data, json!({ "run_id": "$failed_run" })),
        ("cancel_run", Data, json!({ "run_id": "$run" })),

        ("get_presence", Data, json!({ "session_id": "$session" })),
        ("fix_wording", Data, json!({ "version_id": "$first", "anchor_element": { "selector": "h1" }, "new_text": "Gö <on>" })),
        ("fix_wording", Refusal("INVALID_PARAMS"), json!({ "version_id": "$first", "anchor_element": { "selector": "h1" }, "old_text": "Not this", "new_text": "Go" })),
        ("fork_version", Data, json!({ "given": "$second", "version_id": "$first" })),
        ("resume_preview", Data, json!({ "session_id": "$session" })),
        ("preview_upload", Data, json!({ "files": [{ "path": "site/a.html", "content_base64": "PHA+TmV3PC9wPg==" }] })),
        ("preview_upload", Refusal("PREVIEW_INVALID_FORMAT"), json!({ "files": [{ "path": "a.css", "content_base64": "cHt9" }] })),
        ("get_home_url", Data, json!({})),
        ("create_tenant", Data, json!({ "name": "A team", "quotas": { "sessions": 5 } })),
        ("list_tenants", Data, json!({ "limit": 1 })),
        ("get_tenant", Data, json!({ "tenant_id": "$tenant" })),
        ("set_quotas", Data, json!({ "tenant_id": "$tenant", "quotas": { "bytes": 1000 } })),
        ("delete_tenant", Data, json!({ "tenant_id": "$tenant" })),
        ("create_api_key", Data, json!({ "name": "CI", "role": "agent", "expires_in_s": 60, "tenant_id": "$tenant" })),
        ("list_api_keys", Data, json!({ "tenant_id": "$tenant" })),
        ("rotate_api_key", Data, json!({ "key_id": "$key", "grace_s": 0 })),
        ("revoke_api_key", Data, json!({ "key_id": "$key" })),
        ("create_share_link", Data, json!({ "name": "Ada", "session_id": "$session", "expires_in_s": 60 })),
        ("list_share_links", Data, json!({ "given": "$link", "session_id": "$session" })),
        ("revoke_share_link", Data, json!({ "link_id": "$link" })),
        ("set_member", Data, json!({ "email": "Ada@example.com", "role": "reviewer", "tenant_id": "$tenant" })),
        ("set_member", Refusal("INVALID_PARAMS"), json!({ "email": "Ada", "role": "reviewer" })),
        ("list_members", Data, json!({ "tenant_id": "$tenant" })),
        ("remove_member", Data, json!({ "member_id": "$member" })),
        ("create_webhook", Data, json!({ "url": "$receiver", "events": ["sketch_renamed"], "format": "slack", "tenant_id": "$tenant" })),
        ("create_webhook", Refusal("INVALID_PARAMS"), json!({ "url": "https://hooks.invalid/a" })),
        ("list_webhooks", Data, json!({ "given": "$webhook", "tenant_id": "$tenant" })),
        ("rotate_webhook_secret", Data, json!({ "webhook_id": "$webhook", "grace_s": 0, "tenant_id": "$tenant" })),
        ("delete_webhook", Data, json!({ "webhook_id": "$webhook", "tenant_id": "$tenant" })),
        ("test_webhook", Data, json!({ "webhook_id": "$webhook", "tenant_id": "$tenant" })),
        ("list_deliveries", Data, json!({ "given": "$delivery", "webhook_id": "$webhook", "status": "pending", "tenant_id": "$tenant" })),
        ("replay_deliveries", Data, json!({ "webhook_id": "$webhook", "delivery_id": "$delivery", "tenant_id": "$tenant" })),
        ("set_retention", Data, json!({ "retention": { "images_s": 86400 }, "tenant_id": "$tenant" })),
        ("export_tenant", Data, json!({ "tenant_id": "$tenant" })),
        ("export_tenant", Refusal("INVALID_PARAMS"), json!({ "cursor": "elsewhere" })),
        ("get_audit_log", Data, json!({ "tenant_id": "$tenant" })),

        ("create_sketch", Data, json!({ "name": "Shop" })),
        ("create_sketch", Refusal("SKETCH_INVALID_FILE"), json!({ "napkin": "{\"format\":" })),
        ("napkin_describe", Data, json!({ "session_id": "$sketch", "frameId": "frame-1" })),
        ("napkin_describe", Refusal("WRONG_DOCUMENT_KIND"), json!({ "session_id": "$session" })),
        ("napkin_apply_operations", Data, json!({ "session_id": "$sketch", "operations": [{ "type": "addFrame", "name": "Gö <on>", "x": -0.5 }] })),
        ("napkin_apply_operations", Data, json!({ "session_id": "$sketch", "operations": [{ "type": "addFrame" }, { "type": "paint" }] })),
        ("napkin_undo", Data, json!({ "session_id": "$drawn", "any_author": true })),
        ("napkin_redo", Data, json!({ "session_id": "$undone", "any_author": true })),
        ("rename_sketch", Data, json!({ "session_id": "$sketch", "name": "Store" })),
        ("import_sketch", Data, json!({ "session_id": "$drawn", "relay": "$relay" })),
        ("export_sketch", Data, json!({ "session_id": "$sketch", "format": "svg", "frame_id": "frame-1", "max_length": 3000 })),
        ("capture_page", Pixels, json!({ "session_id": "$sketch", "version_id": "$first", "width": 320, "trace": true, "include_description": false })),
        ("trace_frame", Data, json!({ "session_id": "$sketch", "frame_id": "frame-52" })),
        ("make_page", Data, json!({ "session_id": "$sketch", "frame_id": "frame-1" })),
        ("send_relay", Data, json!({ "session_id": "$sketch", "summary": "Look", "ttl_s": 60 })),
        ("read_relay", Data, json!({ "relay": "$blank_relay" })),

        ("get_image", Data, json!({ "image_id": "$image" })),
        ("screenshot", Pixels, json!({ "version_id": "$first", "selector": "h1", "viewport": { "width": 320, "height": 200 } })),
        ("get_annotation_screenshot", Pixels, json!({ "version_id": "$first", "annotation_id": "$note" })),
        ("verify_versions", Pixels, json!({ "version_a": "$first", "version_b": "$second" })),
    ]
}

/// The written scenarios, and for each command the mistakes that can be made with any.
pub(crate) fn scenarios() -> Vec<Scenario> {
    let scenario =
        |(name, expected, arguments)| Scenario { command: catalog::find(name).unwrap(), arguments, expected };
    let mut scenarios: Vec<_> = written().into_iter().map(scenario).collect();
    for command in catalog::commands() {
        let mut add =
            |code, arguments| scenarios.push(Scenario { command, arguments, expected: Refusal(code) });
        add("INVALID_PARAMS", json!({ "colour": "red" }));
        if command.parameters().iter().any(|field| field.rules.required) {
            add("INVALID_PARAMS", json!({}));
        }
        let example = written().into_iter().find(|(name, ..)| *name == command.name);
        if let Some(arguments) = example.and_then(|(.., arguments)| with_unknown_ids(arguments)) {
            add("NOT_FOUND", arguments);
        }
    }
    scenarios
}

fn with_unknown_ids(mut arguments: Json) -> Option<Json> {
    arguments.as_object_mut()?.shift_remove("given");
    let is_id = |value: &&mut Json| {
        value.as_str().is_some_and(|name| name.starts_with('$') && !["$file", "$receiver"].contains(&name))
    };
    let ids = arguments.as_object_mut()?.values_mut().filter(is_id);
    (ids.map(|id| *id = "nothing".into()).count() > 0).then_some(arguments)
}
