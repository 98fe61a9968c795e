//! The session that a scenario plays in, built only as far as its `$names` need.

use std::collections::HashMap;

use agentic_html_catalog as catalog;
use serde_json::{Value as Json, json};

use super::transport::Visitor;
use crate::{
    output::PIXEL,
    support::{PAGE, string},
};

const FILE: &str = "page.html";

pub(super) struct Stage<'a> {
    pub(super) visitor: &'a mut Visitor,
    known: HashMap<String, Json>,
    /// The last event of the scenarios before.
    after_seq: Json,
}

impl<'a> Stage<'a> {
    pub(super) fn new(visitor: &'a mut Visitor) -> Self {
        let served = &visitor.served;
        for session in served.data("list_sessions", json!({}))["sessions"].as_array().unwrap() {
            let session = json!({ "session_id": session["session_id"] });
            if let Some(run) = served.data("get_branch", session.clone())["branch"].get("activeRunId") {
                served.data("cancel_run", json!({ "run_id": run }));
            }
            served.data("delete_session", session);
        }
        served.project.write(FILE, PAGE);
        let after_seq = served.data("get_activity", json!({ "limit": 10_000 }))["last_seq"].take();
        Self { visitor, known: HashMap::new(), after_seq }
    }

    /// Replaces each `"$name"`, in the order in which they are written.
    pub(super) fn fill(&mut self, template: &Json) -> Json {
        match template {
            Json::String(name) if name.starts_with('$') => {
                let value = self.known.get(name).cloned().unwrap_or_else(|| self.make(name));
                self.known.insert(name.clone(), value.clone());
                value
            }
            Json::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            Json::Object(fields) => {
                fields.iter().map(|(key, value)| (key.clone(), self.fill(value))).collect()
            }
            other => other.clone(),
        }
    }

    #[rustfmt::skip]
    fn make(&mut self, name: &str) -> Json {
        let note = json!({ "anchor_element": { "selector": "h1" }, "comment": "Say more", "attachments": [{ "content_base64": PIXEL }] });
        let edit = json!({ "selector": "h1", "action": "set_text", "content": "Ship faster", "annotation_id": "$note" });
        let blame = json!({ "reason": "unclear", "message": "Which word?", "offending_annotation_ids": ["$note"] });
        let (command, arguments, pointer) = match name {
            "$file" => return json!(self.visitor.served.project.root.join(FILE)),
            "$first" => ("preview_html", json!({ "file_path": "$file" }), "/version_id"),
            "$session" => ("preview_html", json!({ "file_path": "$file" }), "/session_id"),
            "$upload" => ("preview_html", json!({ "html": PAGE }), "/session_id"),
            "$note" => ("submit_annotations", json!({ "version_id": "$first", "annotations": [note] }), "/receipts/0/annotation_id"),
            "$draft" => ("save_draft", json!({ "version_id": "$first", "annotation": note }), "/draft_id"),
            "$second" => ("apply_patch", json!({ "version_id": "$first", "patches": [edit] }), "/new_version_id"),
            "$saved" => ("sync_source", json!({ "html_base64": "PGgxPk5ldzwvaDE+", "expected_version_id": "$first" }), "/version_id"),
            "$resolved" => ("resolve_annotation", json!({ "annotation_id": "$note" }), "/annotation/id"),
            "$image" => ("resolve_annotation", json!({ "annotation_id": "$note" }), "/annotation/attachments/0/image_id"),
            "$sketch" => ("create_sketch", json!({ "napkin": crate::sketches::sample() }), "/session_id"),
            "$drawn" => ("napkin_apply_operations", json!({ "session_id": "$sketch", "operations": [{ "type": "addFrame" }] }), "/session_id"),
            "$undone" => ("napkin_undo", json!({ "session_id": "$drawn" }), "/session_id"),
            "$relay" => ("send_relay", json!({ "session_id": "$sketch" }), "/url"),
            // MCP clips the file of a larger one.
            "$blank" => ("create_sketch", json!({ "name": "Blank" }), "/session_id"),
            "$blank_relay" => ("send_relay", json!({ "session_id": "$blank" }), "/url"),
            "$tenant" => ("create_tenant", json!({ "name": "A team" }), "/tenant_id"),
            "$key" => ("create_api_key", json!({ "name": "CI", "role": "viewer" }), "/key/key_id"),
            "$link" => ("create_share_link", json!({ "name": "Ada", "session_id": "$session" }), "/link/link_id"),
            "$member" => ("set_member", json!({ "email": "ada@example.com", "role": "viewer" }), "/member/member_id"),
            "$receiver" => return json!("https://hooks.invalid/a"),
            "$webhook" => ("create_webhook", json!({ "url": "$receiver", "tenant_id": "$tenant" }), "/webhook/webhook_id"),
            "$delivery" => ("test_webhook", json!({ "webhook_id": "$webhook", "tenant_id": "$tenant" }), "/delivery_id"),
            "$run" => ("start_run", json!({ "base_version_id": "$first" }), "/run_id"),
            "$failed_run" => ("finish_run", json!({ "failure": blame, "run_id": "$run", "status": "failed" }), "/run_id"),
            _ => panic!("the stage has no {name}"),
        };
        let arguments = self.fill(&arguments);
        // A run belongs to whoever started it.
        let made = match command.ends_with("_run") {
            true => self.visitor.call(catalog::find(command).unwrap(), &arguments).unwrap().unwrap(),
            false => self.visitor.served.data(command, arguments),
        };
        made.pointer(pointer).unwrap_or_else(|| panic!("{name}: {made}")).clone()
    }

    /// The file, and the events since the stage was cleared.
    pub(super) fn effects(&self) -> Json {
        let served = &self.visitor.served;
        let events = served.data("get_activity", json!({ "after_seq": self.after_seq }))["events"].take();
        let kinds: Vec<_> = events.as_array().unwrap().iter().map(|event| string(&event["type"])).collect();
        json!({ "file": served.project.read(FILE), "events": kinds })
    }

    /// Blanks what differs from one server or principal to the next, and keeps its shape.
    pub(super) fn without_accidents(&self, json: Json) -> Json {
        match json {
            Json::String(text) if is_timestamp(&text) => "<time>".into(),
            Json::String(text) => {
                let served = &self.visitor.served;
                let text = text.replace(&served.origin(), "<origin>");
                without_tokens(&text.replace(served.project.root.to_str().unwrap(), "<project>")).into()
            }
            Json::Array(items) => items.into_iter().map(|item| self.without_accidents(item)).collect(),
            Json::Object(fields) => fields
                .into_iter()
                .map(|(key, value)| match key.as_str() {
                    // Each `agentic-html mcp` is an author of its own.
                    "author" => (key, json!(value["id"].is_string() && value["name"].is_string())),
                    "secret" => (key, json!(value.is_string())),
                    // An export has records as they are stored, with their times in full.
                    "record" => (key, json!(value.is_object())),
                    // So do the bytes that they take.
                    "usage" => (key, json!([value["sessions"], value["bytes"].is_number()])),
                    "created_at" if value.is_number() => (key, "<time>".into()),
                    _ => (key, self.without_accidents(value)),
                })
                .collect(),
            other => other,
        }
    }
}

fn is_timestamp(text: &str) -> bool {
    text.replace(|letter: char| letter.is_ascii_digit(), "0") == "0000-00-00T00:00:00.000Z"
}

/// Ids and secrets are random words of 16 and 32 characters.
fn without_tokens(text: &str) -> String {
    let is_gap = |letter: char| !letter.is_ascii_alphanumeric();
    let pieces = text.split_inclusive(is_gap).flat_map(|piece| {
        let (word, gap) = piece.split_at(piece.trim_end_matches(is_gap).len());
        [if matches!(word.len(), 16 | 32) { "<token>" } else { word }, gap]
    });
    pieces.collect()
}
