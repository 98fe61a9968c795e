//! The targets that read no page.

#[path = "../../../actors/store/src/content/delta.rs"]
mod delta;

use agentic_html_engine::Edit;
use agentic_html_microformats::{TypeHint, coerce, to_json};
use agentic_html_sketch::{MOST_OPERATIONS, Napkin, export};
use serde_json::Value as Json;

use crate::input::parts;

/// `old|new`: the delta between them gives the new bytes. Read as a damaged delta, those do no harm.
pub(crate) fn deltas(input: &[u8]) {
    let ([old, new], mut rebuilt) = (parts(input), Vec::new());
    let steps = delta::of(old, &Edit::between(old, new), new).expect("a diff accounts for every byte");
    assert_eq!(delta::apply(old, &steps, &mut rebuilt).map(|()| &*rebuilt), Some(new));
    assert!(delta::apply(old, new, &mut rebuilt).is_none() || rebuilt.len() <= input.len());
}

/// `operations|file`: whatever can be read or made can be exported, and saved and read again.
pub(crate) fn napkin(input: &[u8]) {
    let [operations, file] = parts(input);
    let mut napkin = Napkin::read(file).unwrap_or_default();
    let operations = serde_json::from_slice(operations).unwrap_or_default();
    if let Ok(applied) = napkin.sketch.apply(&operations, MOST_OPERATIONS) {
        napkin.sketch = applied.sketch;
    }
    let saved = napkin.write();
    assert_eq!(Napkin::read(saved.as_bytes()).map(|read| read.write()), Ok(saved));
    assert!(!export::brief(&napkin, None).is_empty());
    let pages = napkin.sketch.all().map(|frame| export::page(&napkin.sketch, frame).html);
    let picture = export::picture(&napkin, None).map(|picture| picture.svg);
    assert!(pages.chain(picture).all(|markup| !markup.contains("<script")));
}

/// A text: it stays as it is, or becomes a value of the hinted type that reads back as itself.
pub(crate) fn coercion(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    type IsOfType = fn(&Json) -> bool;
    let hints: [(TypeHint, IsOfType); 5] = [
        (TypeHint::Number, Json::is_number),
        (TypeHint::Currency, Json::is_number),
        (TypeHint::Integer, Json::is_i64),
        (TypeHint::Boolean, Json::is_boolean),
        (TypeHint::Json, |value| !value.is_null()),
    ];
    for (hint, is_of_type) in hints {
        let value = coerce(&text, hint);
        assert!(value == *text || is_of_type(&value));
        let written = to_json(&value).expect("a value can be written");
        assert_eq!(to_json(&coerce(&written, TypeHint::Json)).ok(), Some(written));
    }
}
