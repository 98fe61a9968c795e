//! The parts of a record that are also columns, for a list to search and filter by.

use crate::{Need, Note, NoteState, SessionRecord, sql::statement::Value};

/// `words` and `is_finished`.
pub(in crate::sql) fn of_session(record: &SessionRecord) -> [Value; 2] {
    let texts = [Some(record.name.as_str()), record.path(), record.label.as_deref()];
    [folded(texts.into_iter().flatten()).into(), record.is_finished().into()]
}

/// `words`, `need`, `person_id` and `person_name`.
pub(in crate::sql) fn of_note(note: &Note) -> [Value; 4] {
    // A draft is its author's secret, so no search finds it.
    let words = if note.state == NoteState::Draft { String::new() } else { folded(note.texts()) };
    let person = note.awaited_person();
    [
        words.into(),
        note.need().map(Need::as_str).into(),
        person.map(|person| person.id.as_str()).into(),
        person.map(|person| person.name.as_str()).into(),
    ]
}

/// The words in lower case, one space apart. The two databases would each fold case in their own way.
pub(super) fn folded<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let is_gap = |letter: char| letter.is_whitespace() || letter.is_control();
    let words = texts.into_iter().flat_map(|text| text.split(is_gap)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").chars().flat_map(char::to_lowercase).collect()
}
