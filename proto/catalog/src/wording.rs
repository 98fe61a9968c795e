//! Helps a refusal to name what the caller typed, and what they may have meant.

use crate::descriptors::snake_case;

/// The known name that `typed` is most likely a slip for.
pub(crate) fn closest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = snake_case(&typed.chars().take(64).collect::<String>());
    known
        .map(|name| (strsim::normalized_damerau_levenshtein(&typed, &snake_case(name)), name))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// A caller's word as it appears in a message, cut so that the message stays small.
pub fn quoted(word: &str) -> String {
    match word.char_indices().nth(80) {
        Some((end, _)) => format!("`{}…`", &word[..end]),
        None => format!("`{word}`"),
    }
}
