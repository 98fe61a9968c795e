//! Sketches, and what the relay holds.

use agentic_html_proto::v1::*;

use super::{
    text::{CAUTION, FAINT, GOOD, NAME, PLAIN, STRONG, Text},
    words::time,
};

pub(super) fn change(text: &mut Text, reply: &NapkinApplyOperationsResponse) {
    let name = reply.description.as_ref().map_or("", |sketch| &sketch.name);
    text.parts(&[(STRONG, name), (FAINT, reply.version_id())]);
    let added: Vec<_> = reply.results.iter().filter_map(|result| result.id.as_deref()).collect();
    text.parts(&[(GOOD, reply.summary()), (NAME, &added.join(" "))]);
}

pub(super) fn drawing(text: &mut Text, reply: &NapkinDescribeResponse) {
    let Some(sketch) = &reply.description else { return };
    text.parts(&[(STRONG, &sketch.name), (FAINT, reply.version_id())]);
    for SketchFrame { id, frame_type, name, x, y, width, height, elements, .. } in &sketch.frames {
        item(text, id, frame_type, name, &bounds([x, y, width, height]));
        text.indented(|text| {
            for SketchElement { id, block_type, label, x, y, width, height, .. } in elements {
                item(text, id, block_type, label, &bounds([x, y, width, height]));
            }
        });
    }
    for note in &sketch.notes {
        let subject = format!("on {}", note.element_id.as_ref().unwrap_or(&note.frame_id));
        item(text, &note.id, &subject, &note.note, &note.intent);
    }
    for flow in &sketch.flows {
        let source = flow.element_id.as_ref().unwrap_or(&flow.from_frame_id);
        item(text, &flow.id, &format!("{source} to {}", flow.to_frame_id), &flow.intent, "");
    }
    for SketchShape { id, kind, text: words, x, y, width, height, .. } in &sketch.shapes {
        item(text, id, kind, words, &bounds([x, y, width, height]));
    }
    text.fields("selected", reply.studio.iter().flat_map(|studio| &studio.selection).flat_map(|it| &it.ids));
}

fn item(text: &mut Text, id: &str, kind: &str, words: &str, aside: &str) {
    text.parts(&[(NAME, id), (FAINT, kind), (PLAIN, words), (FAINT, aside)]);
}

fn bounds([x, y, width, height]: [&f64; 4]) -> String {
    format!("{width}×{height} at {x},{y}")
}

pub(super) fn relay(text: &mut Text, reply: &ReadRelayResponse) {
    text.field("name", &reply.name);
    text.field("summary", &reply.summary);
    text.field("expires_at", &time(reply.expires_at));
    text.parts(&[(CAUTION, &reply.notice)]);
    text.parts(&[(FAINT, "Save it with --out <file>, or open it with `sketch new --relay <link>`.")]);
}
