use agentic_html_sketch::{BlockType, Conflict, MOST_OPERATIONS, Sketch, operations_schema};
use serde_json::json;

use crate::{applied, json_of};

/// `frame-1` with `block-2`, `frame-3`, `note-4` and `flow-5` on the block, and `shape-6`.
fn furnished() -> Sketch {
    let bounds = json!({ "x": 40, "y": 40, "width": 10, "height": 10 });
    applied(
        &Sketch::default(),
        json!([
            { "type": "addFrame", "frameType": "phone" },
            { "type": "addElement", "frameId": "$0", "blockType": "button", "x": 40, "y": 40 },
            { "type": "addFrame" },
            { "type": "addNote", "frameId": "$0", "elementId": "$1", "bounds": bounds },
            { "type": "addFlow", "fromFrameId": "$0", "elementId": "$1", "toFrameId": "$2" },
            { "type": "addCanvasItem", "kind": "text", "x": 0, "y": -80 },
        ]),
    )
}

/// The catalog depends on no document, so it has a copy.
#[test]
fn the_catalog_has_the_same_schema() {
    let copy = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../proto/catalog/src/operations.json");
    let schema = format!("{:#}\n", operations_schema());
    if std::env::var_os("AGENTIC_HTML_RECORD").is_some() {
        std::fs::write(copy, &schema).unwrap();
    }
    let is_level = std::fs::read_to_string(copy).unwrap().lines().eq(schema.lines());
    assert!(is_level, "run this test with AGENTIC_HTML_RECORD=1 to renew {copy}");
}

#[test]
fn the_schema_lists_every_operation_and_block_type() {
    let schema = operations_schema();
    assert_eq!(schema["items"]["anyOf"].as_array().unwrap().len(), 19);
    let offered = schema.pointer("/items/anyOf/5/properties/blockType/enum").unwrap().as_array().unwrap();
    let in_kit = serde_json::from_str::<serde_json::Value>(agentic_html_sketch::kit::JSON).unwrap();
    let in_kit: Vec<_> = in_kit["blocks"].as_object().unwrap().keys().map(|name| json!(name)).collect();
    assert_eq!((offered, BlockType::ALL.len()), (&in_kit, 33));
}

#[test]
fn what_is_left_out_gets_a_default() {
    let frames = json_of(&furnished())["frames"].take();
    let expected = json!([
        { "id": "frame-1", "name": "Frame 1", "frameType": "phone", "x": 0, "y": 0, "width": 390, "height": 844 },
        { "id": "frame-3", "name": "Frame 2", "frameType": "custom", "x": 510, "y": 0, "width": 600, "height": 400 },
    ]);
    assert_eq!(frames, expected);

    let replace =
        json!([{ "type": "deleteFrame", "frameId": "frame-1" }, { "type": "addFrame", "name": "" }]);
    assert_eq!(json_of(&applied(&furnished(), replace))["frames"][1]["name"], "Frame 3");
}

#[test]
fn a_refusal_names_the_operation_and_its_fault() {
    let block = |patch| json!({ "type": "updateElement", "frameId": "frame-1", "elementId": "block-2", "patch": patch });
    for (operation, fault) in [
        (json!("addFrame"), "is an object"),
        (json!({ "type": "paint" }), "must be one of: addFrame"),
        (json!({ "type": "addFrame", "id": "frame-9" }), "has no `id`"),
        (json!({ "type": "addFrame", "width": -1 }), "`width`: must be from 1"),
        (json!({ "type": "addFrame", "x": 1e300 }), "`x`: must be from"),
        (json!({ "type": "addFrame", "x": "1" }), "`x`: invalid type"),
        (json!({ "type": "addFrame", "name": "n".repeat(4001) }), "at most 4000"),
        (json!({ "type": "moveFrame", "frameId": "frame-1", "x": 1, "y": null }), "needs `y`"),
        (json!({ "type": "deleteFrame", "frameId": "block-2" }), "id of a block, and a frame"),
        (json!({ "type": "deleteFrame", "frameId": "frame-2" }), "there is no `frame-2`"),
        (json!({ "type": "deleteFrame", "frameId": "$0" }), "no earlier operation that adds"),
        (json!({ "type": "deleteFrame", "frameId": "$1" }), "no earlier operation that adds"),
        (json!({ "type": "deleteNote", "noteId": "flow-5" }), "id of a flow"),
        (json!({ "type": "deleteElement", "frameId": "frame-3", "elementId": "block-2" }), "is in `frame-1`"),
        (
            json!({ "type": "updateFlow", "flowId": "flow-5", "patch": { "fromFrameId": "frame-3" } }),
            "another frame",
        ),
        (
            json!({ "type": "updateFrame", "frameId": "frame-1", "patch": { "name": " \n" } }),
            "cannot be empty",
        ),
        (block(json!({ "frameId": "frame-3" })), "identity"),
        (block(json!({ "colour": "red" })), "has no `colour`"),
        (block(json!({ "blockType": "blink" })), "unknown variant"),
        (block(json!({ "x": null })), "missing field `x`"),
    ] {
        let batch = json!([{ "type": "moveFrame", "frameId": "frame-1", "x": 5, "y": 5 }, operation]);
        let refusal = furnished().apply(&batch, MOST_OPERATIONS).unwrap_err();
        assert!(refusal.failed_index == Some(1) && refusal.error.contains(fault), "{fault}: {refusal}");
    }
    for (batch, index) in [(json!([]), None), (json!({}), None), (json!(vec![json!({}); 101]), Some(100))] {
        assert_eq!(furnished().apply(&batch, MOST_OPERATIONS).unwrap_err().failed_index, index);
    }
}

#[test]
fn a_sketch_has_limits() {
    let frames = json!(vec![json!({ "type": "addFrame" }); 501]);
    assert_eq!(Sketch::default().apply(&frames, 501).unwrap_err().failed_index, Some(500));
    for (text, limit) in [(String::new(), "10000 items"), ("w".repeat(4000), "3 MiB")] {
        let shapes = json!(vec![
            json!({ "type": "addCanvasItem", "kind": "text", "x": 0, "y": 0, "text": text });
            10_001
        ]);
        assert!(Sketch::default().apply(&shapes, usize::MAX).unwrap_err().error.contains(limit));
    }
}

#[test]
fn notes_and_flows_follow_their_block_and_go_with_it() {
    let target = json!({ "type": "moveElement", "frameId": "frame-1", "elementId": "block-2", "x": 50, "y": 0, "toFrameId": "frame-3" });
    let moved = json_of(&applied(&furnished(), json!([target])));
    assert_eq!(moved["notes"][0]["bounds"], json!({ "x": 50, "y": 0, "width": 10, "height": 10 }));
    assert_eq!([&moved["notes"][0]["frameId"], &moved["flows"][0]["fromFrameId"]], ["frame-3"; 2]);

    for (operation, summary) in [
        (
            json!({ "type": "deleteElement", "frameId": "frame-1", "elementId": "block-2" }),
            "deleted 1 block, 1 note and 1 flow",
        ),
        (json!({ "type": "deleteFrame", "frameId": "frame-3" }), "deleted 1 frame and 1 flow"),
        (
            json!({ "type": "deleteFrame", "frameId": "frame-1" }),
            "deleted 1 frame, 1 block, 1 note and 1 flow",
        ),
    ] {
        assert_eq!(applied(&furnished(), json!([operation])).summary_since(&furnished()), summary);
    }
}

#[test]
fn taking_a_step_back_keeps_later_work_or_is_refused() {
    let set = |sketch: &Sketch, patch| {
        applied(sketch, json!([{ "type": "updateFrame", "frameId": "frame-1", "patch": patch }]))
    };
    let before = furnished();
    let mine = set(&before, json!({ "x": 9 }));
    let theirs = set(&mine, json!({ "name": "Theirs" }));
    assert_eq!(theirs.revert(&before, &mine), Ok(set(&before, json!({ "name": "Theirs" }))));
    assert_eq!(
        set(&mine, json!({ "x": 7 })).revert(&before, &mine),
        Err(Conflict::Changed("frame-1".parse().unwrap()))
    );

    let mine = applied(&before, json!([{ "type": "addFrame" }]));
    let theirs = applied(
        &mine,
        json!([{ "type": "addElement", "frameId": "frame-7", "blockType": "text", "x": 0, "y": 0 }]),
    );
    assert_eq!(theirs.revert(&before, &mine), Err(Conflict::Stranded("block-8".parse().unwrap())));
}

#[test]
fn a_later_note_or_flow_follows_its_block_back() {
    let annotated = |sketch: &Sketch, frame: &str, at: u32| {
        let bounds = json!({ "x": at, "y": at, "width": 10, "height": 10 });
        let note = json!({ "type": "addNote", "frameId": frame, "elementId": "block-2", "bounds": bounds });
        let flow = json!({ "type": "addFlow", "fromFrameId": frame, "elementId": "block-2", "toFrameId": "frame-3" });
        applied(sketch, json!([note, flow]))
    };
    let before = furnished();
    for frame in ["frame-1", "frame-3"] {
        let step = json!({ "type": "moveElement", "frameId": "frame-1", "elementId": "block-2", "x": 200, "y": 200, "toFrameId": frame });
        let moved = applied(&before, json!([step]));
        let head = annotated(&moved, frame, 205);
        let undone = head.revert(&before, &moved).unwrap();
        assert_eq!(undone, annotated(&before, "frame-1", 45));
        assert_eq!(undone.revert(&head, &undone), Ok(head));
    }
}
