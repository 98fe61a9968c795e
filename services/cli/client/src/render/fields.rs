//! A reply with no layout of its own has its fields listed, those that only a newer server knows too.

use serde_json::Value as Json;

use super::text::{FAINT, PLAIN, Text};

pub(super) fn reply(text: &mut Text, data: &Json) {
    if is_an_empty_list(data) { text.parts(&[(FAINT, "There are none.")]) } else { fields(text, data) }
}

fn is_an_empty_list(data: &Json) -> bool {
    let values = || data.as_object().into_iter().flat_map(|object| object.values());
    values().any(Json::is_array)
        && values().all(|it| it.is_null() || it.as_array().is_some_and(Vec::is_empty))
}

pub(super) fn fields(text: &mut Text, object: &Json) {
    for (key, value) in object.as_object().into_iter().flatten() {
        field(text, key, value);
    }
}

fn field(text: &mut Text, key: &str, value: &Json) {
    let label = format!("{key}:");
    match value {
        Json::Null => {}
        Json::Array(items) => items.iter().for_each(|item| field(text, key, item)),
        Json::Object(_) => {
            text.parts(&[(FAINT, &label)]);
            text.indented(|text| fields(text, value));
        }
        scalar => text.parts(&[(FAINT, &label), (PLAIN, &plain(scalar))]),
    }
}

pub fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A value without JSON's quotes.
pub fn plain(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}
