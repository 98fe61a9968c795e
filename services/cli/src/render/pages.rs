//! Sessions, and what is read from a page.

use serde_json::Value as Json;

use super::{FAINT, NAME, PLAIN, STRONG, Text, counted, field, items, number, plain, string, warnings};

pub(super) fn preview(text: &mut Text, data: &Json) {
    text.parts(&[(STRONG, string(&data["url"]))]);
    field(text, "session_id", &data["session_id"]);
    field(text, "version_id", &data["version_id"]);
    warnings(text, data);
    text.parts(&[(FAINT, "Open the URL, click something and send a note. `agentic-html wait` receives it.")]);
}

pub(super) fn sessions(text: &mut Text, data: &Json) {
    let sessions = items(&data["sessions"]);
    if sessions.is_empty() {
        text.line("No sessions. `agentic-html preview <file>` opens one.");
    }
    text.table(sessions.iter().map(|session| {
        [
            plain(&session["session_id"]),
            if session["open"] == true { "open" } else { "closed" }.to_owned(),
            plain(&session["kind"]),
            plain(&session["latest_version_id"]),
            plain(&session["updated_at"]),
            plain(session.get("source_path").unwrap_or(&session["name"])),
        ]
    }));
}

pub(super) fn outline(text: &mut Text, data: &Json) {
    branch(text, &data["outline"]);
    if data["truncated"] == true {
        text.parts(&[(FAINT, "Some elements are left out. Look inside one with --selector.")]);
    }
}

fn branch(text: &mut Text, node: &Json) {
    element(text, node);
    text.indented(|text| items(&node["children"]).iter().for_each(|child| branch(text, child)));
}

fn element(text: &mut Text, node: &Json) {
    let tag = format!("<{}>", string(&node["tag"]));
    text.parts(&[(FAINT, &tag), (NAME, string(&node["selector"])), (PLAIN, string(&node["text"]))]);
}

pub(super) fn region(text: &mut Text, data: &Json) {
    field(text, "selector", &data["selector"]);
    for neighbour in ["parent", "previous_sibling", "next_sibling"] {
        field(text, neighbour, &data[neighbour]["selector"]);
    }
    text.line("");
    text.block(string(&data["outer_html"]));
    if data["truncated"] == true {
        text.parts(&[(FAINT, "This is cut short. Raise --max-chars to see more.")]);
    }
}

pub(super) fn matches(text: &mut Text, data: &Json) {
    items(&data["matches"]).iter().for_each(|found| element(text, found));
    text.parts(&[(FAINT, &counted(number(&data["total"]), "match", "matches"))]);
}

pub(super) fn image(text: &mut Text, data: &Json) {
    field(text, "image_id", &data["image_id"]);
    field(text, "media_type", &data["media_type"]);
    text.parts(&[(FAINT, "Save it with --out <file>.")]);
}

pub(super) fn note_image(text: &mut Text, data: &Json) {
    text.parts(&[(FAINT, &format!("Save it with `image {} --out <file>`.", string(&data["image_id"])))]);
}
