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
fn a_file_opens_as_windows_saves_it_and_as_a_chat_shows_it() {
    let text = sample_text().replace("Plant shop", "Café 語😀 ```");
    let expected = Napkin::read(text.as_bytes());
    let fenced = format!("```json\n{text}```\n");
    let marked = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    for file in [
        marked(&text, u16::to_le_bytes),
        marked(&fenced.replace('\n', "\r\n"), u16::to_be_bytes),
        format!("\u{feff}{text}").replace("\"version\": 1", "\"version\": 1.0").into(),
        format!("\n~~~~\n{text}~~~~").into(),
    ] {
        assert!(expected.is_ok() && Napkin::read_to_rewrite(&file) == expected);
    }
    let chat = format!("Here it is:\n\n{fenced}\nOpen it with:\n```sh\nagentic-html sketch new\n```");
    assert_eq!(Napkin::read(chat.as_bytes()), expected);
    assert_eq!(Napkin::read_to_rewrite(chat.as_bytes()), Err(FileError::Surrounded));
    assert_eq!(Napkin::read(fenced.repeat(2).as_bytes()), Err(FileError::Several));
    assert_eq!(Napkin::read(&fenced.as_bytes()[..900]), Err(FileError::Truncated));
}

#[test]
fn a_deletion_leaves_a_file_of_version_1_and_a_given_last_id_is_kept_to() {
    let add = json!({ "type": "addCanvasItem", "kind": "text", "x": 0, "y": 0 });
    let sketch = applied(&sample().sketch, json!([add, { "type": "deleteCanvasItem", "itemId": "$0" }]));
    assert_eq!(sketch.last_id(), sample().sketch.last_id() + 1);
    assert_eq!(Napkin { sketch, ..sample() }.write(), sample_text());

    let text = sample_text().replace("\"version\": 1", "\"version\": 2, \"lastId\": 90");
    assert_eq!(Napkin::read(text.as_bytes()).unwrap().sketch.last_id(), 90);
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
    assert_eq!(Napkin::read(b"{\"name\": \"Caf\xe9\"}"), Err(FileError::Encoding));
    assert_eq!(Napkin::read(b"{\"name\": \"Caf\xc3"), Err(FileError::Truncated));
    assert_eq!(Napkin::read(&vec![b' '; MOST_FILE_BYTES + 1]), Err(FileError::TooLarge));
    for (old, new, reason) in [
        ("\"version\": 1", "\"version\": 3, \"layers\": []", "of version 3"),
        ("\"version\": 1", "\"version\": 2, \"lastId\": -1", "at `lastId`"),
        ("\"version\": 1", "\"version\": 1, \"layers\": []", "at `layers`"),
        ("\"frameId\":\"frame-1\"", "\"frameId\":\"frame-99\"", "at `elements[0]`, there is no `frame-99`"),
        ("\"id\":\"block-3\"", "\"id\":\"block-2\"", "used twice"),
        ("\"id\":\"block-3\"", "\"id\":\"note-3\"", "not the id of a block"),
        ("\"x\":0", "\"x\":1e999", "not valid JSON"),
        ("{", "// Mine\n{", "not valid JSON: expected value at line 1"),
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
