//! Strings as ECMAScript sees them, since the format is defined in its terms.

pub(crate) fn is_space(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_space).filter(|word| !word.is_empty())
}

pub(crate) fn squeeze(text: &str) -> String {
    words(text).collect::<Vec<_>>().join(" ")
}

pub(crate) fn utf16_len(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// The bytes taken by as many characters as fit in `units` UTF-16 units.
fn fitting(chars: impl Iterator<Item = char>, units: usize) -> usize {
    let mut used = 0;
    let fits = |c: &char| {
        used += c.len_utf16();
        used <= units
    };
    chars.take_while(fits).map(char::len_utf8).sum()
}

pub(crate) fn head(text: &str, units: usize) -> &str {
    &text[..fitting(text.chars(), units)]
}

pub(crate) fn tail(text: &str, units: usize) -> &str {
    &text[text.len() - fitting(text.chars().rev(), units)..]
}

pub(crate) fn clip(text: &str, units: usize) -> String {
    match head(text, units) {
        whole if whole.len() == text.len() => whole.to_owned(),
        part => format!("{}…", part.trim_end_matches(is_space)),
    }
}

/// Page text inside one of our sentences: short, and with its control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", clip(text, 80))
}
