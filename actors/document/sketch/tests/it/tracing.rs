use agentic_html_sketch::{Capture, Element, ItemId, Length, Note, Sketch, Text};
use serde_json::{Value as Json, json};

use crate::{applied, json_of};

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

fn patch(block: &str, patch: Json) -> Json {
    json!({ "type": "updateElement", "frameId": "frame-1", "elementId": block, "patch": patch })
}

fn resize(width: u32, height: u32) -> Json {
    json!({ "type": "resizeFrame", "frameId": "frame-1", "width": width, "height": height })
}

fn retraced(sketch: &Sketch, changes: Json) -> Sketch {
    applied(sketch, changes).trace(frame()).unwrap().sketch
}

#[test]
fn blocks_with_equal_labels_keep_their_own_parts() {
    let first = traced(&Sketch::default(), &[("", 0), ("", 40), ("", 80)]);
    let bounds = json!({ "x": 8, "y": 40, "width": 80, "height": 20 });
    let changes = json!([
        { "type": "deleteElement", "frameId": "frame-1", "elementId": "block-3" },
        { "type": "addNote", "frameId": "frame-1", "elementId": "block-4", "bounds": bounds, "note": "Mine" },
        patch("block-5", json!({ "y": 81 })),
        resize(800, 800),
    ]);
    let again = retraced(&first, changes);
    assert_eq!(lines(&again), [("", 80.0), ("", 81.0), ("", 0.0)]);
    assert_eq!(again.all::<Note>().next().unwrap().bounds.y.get(), 80.0);

    // The page has gained one above them, and they have moved a little.
    let first = traced(&Sketch::default(), &[("", 100), ("", 200)]);
    assert_eq!(
        lines(&traced(&first, &[("", 0), ("", 104), ("", 204)])),
        [("", 104.0), ("", 204.0), ("", 0.0)]
    );
}

#[test]
fn blocks_that_were_traced_without_records_get_no_doubles() {
    let page = [("Basil", 0), ("Mint", 40), ("Dill", 80), ("", 120), ("", 160)];
    let mut file = json_of(&traced(&Sketch::default(), &page));
    file["backdrops"][0].as_object_mut().unwrap().remove("traced").unwrap();
    let old = Sketch::from_bytes(file.to_string().as_bytes()).unwrap();
    for (side, last) in [(400, 160.0), (800, 320.0), (333, 133.2)] {
        let changes = json!([
            patch("block-4", json!({ "y": 300 })),
            patch("block-5", json!({ "label": "Sage" })),
            patch("block-6", json!({ "y": 122 })),
            resize(side, side),
        ]);
        let again = retraced(&old, changes);
        assert_eq!(lines(&again), [("Basil", 0.0), ("Mint", 300.0), ("Sage", 80.0), ("", 122.0), ("", last)]);
        assert_eq!(again.trace(frame()).unwrap().sketch, again);
    }
}

#[test]
fn a_changed_block_is_known_again_when_its_part_comes_back() {
    let page = [("Basil", 0), ("Mint", 300)];
    let change = json!([patch("block-4", json!({ "label": "Sage", "y": 60 }))]);
    let changed = applied(&traced(&Sketch::default(), &page), change);
    let short = retraced(&changed, json!([resize(400, 200)]));
    for again in [retraced(&short, json!([resize(400, 400)])), traced(&traced(&changed, &page[..1]), &page)] {
        assert_eq!(lines(&again), [("Basil", 0.0), ("Sage", 60.0)]);
    }
}

#[test]
fn a_file_gives_no_new_block_the_id_of_a_traced_one_that_was_deleted() {
    let delete = json!([{ "type": "deleteElement", "frameId": "frame-1", "elementId": "block-3" }]);
    let sketch = applied(&traced(&Sketch::default(), &[("Basil", 0)]), delete);
    assert_eq!(Sketch::from_bytes(&sketch.to_bytes()).unwrap().last_id(), 3);
}
