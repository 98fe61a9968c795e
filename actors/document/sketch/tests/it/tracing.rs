use agentic_html_sketch::{Capture, Element, ItemId, Length, Sketch, Text};
use serde_json::json;

use crate::applied;

fn frame() -> ItemId {
    "frame-1".parse().unwrap()
}

/// Captures a page that has these lines of text, each at its height, and traces it.
fn traced(sketch: &Sketch, lines: &[(&str, u32)]) -> Sketch {
    let part = |(label, y): &(&str, u32)| json!({ "blockType": "text", "label": label, "x": 8, "y": y, "width": 80, "height": 20 });
    let capture = Capture {
        title: Text::clipped("Herbs"),
        source: Text::default(),
        image: Text::default(),
        width: Length::nearest(400.0),
        height: Length::nearest(400.0),
        layout: serde_json::from_value(lines.iter().map(part).collect()).unwrap(),
    };
    let behind = sketch.frame("frame-1").ok().map(|frame| frame.id);
    sketch.capture(behind, capture).unwrap().sketch.trace(frame()).unwrap().sketch
}

fn lines(sketch: &Sketch) -> Vec<(&str, f64)> {
    sketch.all::<Element>().map(|block| (&*block.label, block.y.get())).collect()
}

#[test]
fn untouched_blocks_follow_a_resized_frame_also_after_it_was_stored() {
    let first = traced(&Sketch::default(), &[("Basil", 0), ("Mint", 40), ("Mint", 80)]);
    let changes = json!([
        { "type": "updateElement", "frameId": "frame-1", "elementId": "block-4", "patch": { "label": "Sage", "y": 300 } },
        { "type": "resizeFrame", "frameId": "frame-1", "width": 800, "height": 800 },
    ]);
    let stored = Sketch::from_bytes(&applied(&first, changes).to_bytes()).unwrap();
    let again = stored.trace(frame()).unwrap();
    assert_eq!(again.ids, []);
    assert_eq!(lines(&again.sketch), [("Basil", 0.0), ("Sage", 300.0), ("Mint", 160.0)]);
    assert_eq!(again.sketch.trace(frame()).unwrap().sketch, again.sketch);
    assert_eq!(again.sketch.revert(&stored, &again.sketch).unwrap(), stored);
}

#[test]
fn what_the_page_has_lost_goes_unless_somebody_worked_on_it() {
    let first = traced(&Sketch::default(), &[("Noted", 0), ("Moved", 40), ("Plain", 80)]);
    let bounds = json!({ "x": 8, "y": 0, "width": 80, "height": 20 });
    let changes = json!([
        { "type": "addNote", "frameId": "frame-1", "elementId": "block-3", "bounds": bounds, "note": "Keep" },
        { "type": "moveElement", "frameId": "frame-1", "elementId": "block-4", "x": 8, "y": 200 },
    ]);
    let again = traced(&applied(&first, changes), &[("New", 120)]);
    assert_eq!(lines(&again), [("Noted", 0.0), ("Moved", 200.0), ("New", 120.0)]);
}

#[test]
fn blocks_whose_backdrop_was_removed_are_neither_doubled_nor_reset() {
    let page = [("Basil", 0), ("Mint", 40)];
    let changes = json!([
        { "type": "updateFrame", "frameId": "frame-1", "patch": { "backdrop": null } },
        { "type": "updateElement", "frameId": "frame-1", "elementId": "block-3", "patch": { "fontSize": 30 } },
    ]);
    let bare = applied(&traced(&Sketch::default(), &page), changes);
    assert_eq!(traced(&bare, &page).elements_of(frame()), bare.elements_of(frame()));
}
