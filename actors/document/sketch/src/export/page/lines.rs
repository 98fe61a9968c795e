//! Indented lines of markup.

pub(super) fn wrapped_in(start: String, lines: impl IntoIterator<Item = String>, end: String) -> Vec<String> {
    [start].into_iter().chain(lines.into_iter().map(|line| format!("  {line}"))).chain([end]).collect()
}

/// An element. `opening` is its tag with its attributes.
pub(super) fn wrapped(opening: &str, lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let tag = opening.split(' ').next().unwrap_or(opening);
    wrapped_in(format!("<{opening}>"), lines, format!("</{tag}>"))
}
