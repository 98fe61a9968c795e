use agentic_html_sketch::{FileError, Kind, MOST_FILE_BYTES, MOST_OPERATIONS, Napkin};
use serde_json::json;

use crate::{applied, sample, sample_text};

/// The sample is of version 1, and must never be edited to make this pass.
#[test]
fn the_sample_opens_whole_and_is_written_back_byte_for_byte() {
    let napkin = sample();
    let counts = Kind::ALL.map(|kind| napkin.sketch.items().filter(|item| item.id().kind == kind).count());
    assert_eq!((&*napkin.name, counts, napkin.images.len()), ("Plant shop", [4, 40, 3, 3, 2, 1], 1));
    assert_eq!(napkin.write(), sample_text());
}

#[test]
fn one_edit_changes_one_line() {
    let edit = json!([{ "type": "moveFrame", "frameId": "frame-1", "x": 8, "y": 8 }]);
    let edited = Napkin { sketch: applied(&sample().sketch, edit), ..sample() }.write();
    assert_eq!(edited.lines().zip(sample_text().lines()).filter(|(a, b)| a != b).count(), 1);
}

#[test]
fn a_high_id_in_a_file_neither_uses_up_the_ids_nor_clashes_with_a_new_one() {
    let shape = |number: u32| json!({ "id": format!("shape-{number}"), "kind": "text", "x": 0, "y": 0, "width": 9, "height": 9 });
    let add = json!([{ "type": "addCanvasItem", "kind": "text", "x": 0, "y": 0 }]);
    let half = u32::MAX / 2;
    for (numbers, next) in [([7, u32::MAX], 8), ([half, half + 1], half + 2)] {
        let file = json!({ "format": "agentic-html/napkin", "version": 1, "shapes": numbers.map(shape) });
        let sketch = Napkin::read(file.to_string().as_bytes()).unwrap().sketch;
        let ids = sketch.apply(&add, MOST_OPERATIONS).unwrap().ids;
        assert_eq!(json!(ids), json!([format!("shape-{next}")]));
    }
}

#[test]
fn a_bad_file_is_refused_with_its_reason() {
    let text = sample_text();
    for end in (0..text.len() - 2).step_by(97) {
        assert_eq!(Napkin::read(&text.as_bytes()[..end]), Err(FileError::Truncated));
    }
    for foreign in ["{\"version\": 1, \"frames\": []}", "[]", "<!doctype html>"] {
        assert_eq!(Napkin::read(foreign.as_bytes()), Err(FileError::Foreign));
    }
    assert_eq!(Napkin::read(b"\xff\xfe{\0}\0"), Err(FileError::Utf16));
    assert_eq!(Napkin::read(&vec![b' '; MOST_FILE_BYTES + 1]), Err(FileError::TooLarge));
    for (old, new, reason) in [
        ("\"version\": 1", "\"version\": 2, \"layers\": []", "of version 2"),
        ("\"version\": 1", "\"version\": 1, \"layers\": []", "at `layers`"),
        ("\"frameId\":\"frame-1\"", "\"frameId\":\"frame-99\"", "at `elements[0]`, there is no `frame-99`"),
        ("\"id\":\"block-3\"", "\"id\":\"block-2\"", "used twice"),
        ("\"id\":\"block-3\"", "\"id\":\"note-3\"", "not the id of a block"),
        ("\"x\":0", "\"x\":1e999", "not valid JSON"),
        ("\"x\":0", "\"x\":NaN", "not valid JSON"),
        ("\"x\":0", "\"x\":1e12", "`x`: must be from"),
        ("\"x\":0", "\"x\":0,\"z\":0", "unknown field `z`"),
        ("\"image\":\"", "\"image\":\"0", "not in `images`"),
        ("iVBORw0KGgoAAAAN", "iVBORw0KGgoAAAAM", "PNG with that hash"),
    ] {
        let error = Napkin::read(text.replacen(old, new, 1).as_bytes()).unwrap_err().to_string();
        assert!(error.contains(reason), "{new}: {error}");
    }
}
