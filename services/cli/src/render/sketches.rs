//! Sketches, and what the relay holds.

use serde_json::Value as Json;

use super::{CAUTION, FAINT, GOOD, NAME, PLAIN, STRONG, Text, field, items, string};

pub(super) fn drawing(text: &mut Text, data: &Json) {
    let description = &data["description"];
    text.parts(&[(STRONG, string(&description["name"])), (FAINT, string(&data["version_id"]))]);
    if let Some(summary) = data["summary"].as_str() {
        let added: Vec<_> =
            items(&data["results"]).iter().filter_map(|result| result["id"].as_str()).collect();
        return text.parts(&[(GOOD, summary), (NAME, &added.join(" "))]);
    }
    for frame in items(&description["frames"]) {
        item(text, frame, string(&frame["frameType"]), &frame["name"], &place(frame));
        text.indented(|text| {
            for block in items(&frame["elements"]) {
                item(text, block, string(&block["blockType"]), &block["label"], &place(block));
            }
        });
    }
    for note in items(&description["notes"]) {
        let subject = format!("on {}", string(note.get("elementId").unwrap_or(&note["frameId"])));
        item(text, note, &subject, &note["note"], string(&note["intent"]));
    }
    for flow in items(&description["flows"]) {
        let source = string(flow.get("elementId").unwrap_or(&flow["fromFrameId"]));
        item(text, flow, &format!("{source} to {}", string(&flow["toFrameId"])), &flow["intent"], "");
    }
    for shape in items(&description["shapes"]) {
        item(text, shape, string(&shape["kind"]), &shape["text"], &place(shape));
    }
    field(text, "selected", &data["studio"]["selection"]["ids"]);
}

fn item(text: &mut Text, item: &Json, kind: &str, words: &Json, aside: &str) {
    text.parts(&[(NAME, string(&item["id"])), (FAINT, kind), (PLAIN, string(words)), (FAINT, aside)]);
}

fn place(item: &Json) -> String {
    format!("{}×{} at {},{}", item["width"], item["height"], item["x"], item["y"])
}

pub(super) fn relay(text: &mut Text, data: &Json) {
    ["name", "summary", "expires_at"].into_iter().for_each(|key| field(text, key, &data[key]));
    text.parts(&[(CAUTION, string(&data["notice"]))]);
    text.parts(&[(FAINT, "Save it with --out <file>, or open it with `sketch new --relay <link>`.")]);
}
