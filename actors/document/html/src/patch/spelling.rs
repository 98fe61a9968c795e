//! Spells new text the way the file spells its own.

use std::borrow::Cow;
use std::cell::OnceCell;

use memchr::{memchr_iter, memmem};

/// A file's usual line end, looked for when new text first needs it.
pub(super) struct LineEnds<'a> {
    source: &'a str,
    usual: OnceCell<Option<&'static str>>,
}

impl<'a> LineEnds<'a> {
    pub(super) fn of(source: &'a str) -> Self {
        Self { source, usual: OnceCell::new() }
    }

    /// A file that has no line end takes the text as it comes.
    pub(super) fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let usual = || *self.usual.get_or_init(|| usual_line_end(self.source));
        match text.contains(['\r', '\n']).then(usual).flatten() {
            Some(line_end) => with_newlines(text).replace('\n', line_end).into(),
            None => text.into(),
        }
    }
}

/// The line end that most lines have.
pub(super) fn usual_line_end(source: &str) -> Option<&'static str> {
    let bytes = source.as_bytes();
    let both = memmem::find_iter(bytes, b"\r\n").count();
    let alone = |byte| memchr_iter(byte, bytes).count() - both;
    let counts = [("\r", alone(b'\r')), ("\r\n", both), ("\n", alone(b'\n'))];
    counts.into_iter().filter(|&(_, count)| count > 0).max_by_key(|&(_, count)| count).map(|(end, _)| end)
}

/// Line ends as the parser reads them.
pub(super) fn with_newlines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The length of the line end that the text begins with, if any.
pub(super) fn leading_line_end(text: &str) -> usize {
    ["\r\n", "\r", "\n"].into_iter().find(|end| text.starts_with(end)).map_or(0, str::len)
}

pub(super) fn escape_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub(super) fn escape_value(value: &str, quote: char) -> String {
    value.replace('&', "&amp;").replace(quote, if quote == '"' { "&quot;" } else { "&#39;" })
}
