//! Spells new text the way the file spells its own.

use std::borrow::Cow;
use std::cell::OnceCell;

use memchr::{memchr_iter, memmem};

use super::plan::Planner;
use crate::request::Refusal;
use crate::{NodeId, NodeKind, encoding, names};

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

impl Planner<'_> {
    pub(super) fn with_line_ends<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.line_ends.apply(text)
    }

    /// Markup for the inside of `parent`, with the file's line ends and only characters that it can hold.
    pub(super) fn spell(&self, markup: &str, parent: NodeId) -> Result<String, Refusal> {
        let markup = self.with_line_ends(markup);
        let spelt = encoding::with_references(&markup, |c| self.page.can_encode(c));
        if let Cow::Owned(_) = spelt {
            self.check_references(&markup, parent)?;
        }
        Ok(spelt.into_owned())
    }

    /// Refuses a character that needs a reference where references are not decoded.
    fn check_references(&self, markup: &str, parent: NodeId) -> Result<(), Refusal> {
        let fragment = self.fragment(markup, parent)?;
        let tree = &fragment.tree;
        for text in fragment.nodes().filter(|&id| tree.kind(id) == NodeKind::Text) {
            let holder = tree.node(text).parent;
            let holder =
                if holder == fragment.top { self.tree.html_name(parent) } else { tree.html_name(holder) };
            // The content of a `<noscript>` is markup again wherever it is shown.
            if names::is_raw_text(holder)
                && holder != "noscript"
                && let Some(c) = tree.value(text).chars().find(|&c| !self.page.can_encode(c))
            {
                return Err(Refusal::cannot_apply(format!(
                    "the page's encoding, {}, has no `{c}`, and <{holder}> does not decode character references; \
                     write an escape, as `\\{:06X}` in CSS",
                    self.page.encoding(),
                    u32::from(c),
                )));
            }
        }
        Ok(())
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
