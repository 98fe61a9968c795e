//! The reviewer's notes.

use serde_json::Value as Json;

use super::{CAUTION, FAINT, NAME, PLAIN, STRONG, Text, counted, field, items, number, plain, string};

pub(super) fn submission(text: &mut Text, data: &Json) {
    each(text, &data["annotations"]);
    if data["finished"] == true {
        text.line("The review is over.");
    } else if data["submitted"] != true {
        text.line("No notes arrived.");
    }
    if data["truncated"] == true {
        text.parts(&[(CAUTION, "More notes are open. `agentic-html annotations list` shows them all.")]);
    }
    for key in ["session_id", "version_id", "last_seq", "viewers"] {
        field(text, key, &data[key]);
    }
}

pub(super) fn list(text: &mut Text, data: &Json) {
    each(text, &data["annotations"]);
    text.parts(&[(FAINT, &counted(number(&data["count"]), "note", "notes"))]);
    if let newer @ 1.. = number(&data["newer_pending"]) {
        let (newer, latest) =
            (counted(newer, "newer note", "newer notes"), string(&data["latest_version_id"]));
        text.parts(&[(CAUTION, &format!("{newer} pending on the latest version, {latest}"))]);
    }
}

pub(super) fn drafts(text: &mut Text, data: &Json) {
    each(text, &data["drafts"]);
    text.parts(&[(FAINT, &counted(items(&data["drafts"]).len() as u64, "draft", "drafts"))]);
}

fn each(text: &mut Text, notes: &Json) {
    for listed in items(notes) {
        note(text, listed);
        text.line("");
    }
}

pub(super) fn note(text: &mut Text, note: &Json) {
    let anchor = &note["anchor_element"];
    let state = format!("{}, {}", string(&note["status"]), string(&note["disposition"]));
    text.parts(&[(STRONG, string(&note["id"])), (FAINT, &state), (NAME, string(&anchor["selector"]))]);
    text.indented(|text| {
        said(text, &note["comment"]);
        for reply in items(&note["replies"]) {
            let verb = if reply["ask"] == true { "asks" } else { "replies" };
            text.parts(&[(FAINT, &format!("The {} {verb}:", string(&reply["from"])))]);
            said(text, &reply["message"]);
        }
        if note["anchor_status"] == "orphaned" {
            text.parts(&[
                (CAUTION, "Its element is gone. It was"),
                (PLAIN, string(&note["original_selector"])),
            ]);
        }
        if note["script_made"] == true {
            text.parts(&[(CAUTION, "A script made what was pointed at. This is its nearest ancestor.")]);
        }
        field(text, "failure", &note["failure"]);
        field(text, "quote", &anchor["quote"]["exact"]);
        for (label, list, key) in [
            ("also", "more_anchors", "selector"),
            ("circled", "hit_elements", "selector"),
            ("image", "attachments", "image_id"),
        ] {
            items(&note[list]).iter().for_each(|item| field(text, label, &item[key]));
        }
        if let Some(source) = anchor["outer_html"].as_str() {
            text.parts(&[(FAINT, "source:")]);
            text.indented(|text| text.block(source));
        }
    });
}

/// Every line is marked, so that a comment cannot pass for output of ours.
fn said(text: &mut Text, words: &Json) {
    plain(words).lines().for_each(|line| text.line(format!("> {line}")));
}
