//! Words that an element is expected to hold.

use std::ops::Range;

use memchr::memmem;

use crate::shadow::composed_text;
use crate::text::{Text, abridge, collapse, first_chars, last_chars, squeeze, text_content, unsqueeze};
use crate::{Document, NodeId};

/// How much of an element's text its quote holds.
const QUOTED_CHARS: usize = 200;
const CONTEXT_CHARS: usize = 32;
const MAX_CONTEXT_CHARS: usize = 256;
/// Occurrences may overlap, so listing them could otherwise take the text's length times the quote's.
const MAX_COMPARED_BYTES: usize = 256 << 20;

/// Some of an element's text. `prefix` and `suffix` choose among occurrences inside the element.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Quote {
    pub exact: String,
    pub prefix: Option<String>,
    pub suffix: Option<String>,
}

/// Each case holds the start of the element's text as it is now.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum QuoteMismatch {
    #[error("the element's text is now {0:?}, without the quoted words; read it again with get_region")]
    Absent(String),
    #[error(
        "the element's text is now {0:?}, where the words lack that prefix or suffix; read it with get_region"
    )]
    Elsewhere(String),
    #[error("the words occur more than once in {0:?}; add a prefix or suffix that tells them apart")]
    Ambiguous(String),
}

/// See [`Document::check_quote`].
pub(crate) fn check_quote(page: &Document, element: NodeId, quote: &Quote) -> Result<(), QuoteMismatch> {
    let exact = collapse(&quote.exact);
    let context = Context::of(quote);
    let shown = Text::of(page.tree(), element).shown;
    let mut occurs = false;
    let mut is_in = |text: &str| {
        let has_words = text.contains(&exact);
        occurs |= has_words;
        let text = squeeze(text);
        has_words && occurrences(&text, &squeeze(&exact)).any(|at| context.fits(&text, &at))
    };
    // A quote may come from our views or from the DOM, and the two space blocks differently.
    if exact.is_empty()
        || is_in(&shown)
        || is_in(&text_content(page.tree(), element))
        || composed_text(page.tree(), element).is_some_and(|composed| is_in(&composed))
    {
        return Ok(());
    }
    let now = abridge(&shown, QUOTED_CHARS);
    Err(if occurs { QuoteMismatch::Elsewhere(now) } else { QuoteMismatch::Absent(now) })
}

impl Quote {
    /// The start of an element's text, or `None` if it has none.
    pub(crate) fn of_element(shown: &str) -> Option<Self> {
        let exact = first_chars(shown, QUOTED_CHARS).trim_end().to_owned();
        (!exact.is_empty()).then_some(Self { exact, prefix: None, suffix: None })
    }

    /// The words at a range of `shown`, with enough of what surrounds them to find them again.
    pub(crate) fn of_selection(shown: &str, selection: &Range<usize>) -> Result<Self, QuoteMismatch> {
        let context = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let quotes = [CONTEXT_CHARS, MAX_CONTEXT_CHARS].map(|count| Self {
            exact: shown[selection.clone()].to_owned(),
            prefix: context(last_chars(&shown[..selection.start], count)),
            suffix: context(first_chars(&shown[selection.end..], count)),
        });
        let telling = quotes.into_iter().find(|quote| quote.locate(shown).as_ref() == Ok(selection));
        telling.ok_or_else(|| QuoteMismatch::Ambiguous(abridge(shown, QUOTED_CHARS)))
    }

    /// Where in `shown` a reviewer's selection lies. Scripts may have added text around it in their
    /// browser, so the occurrence that agrees with the most context wins.
    pub(crate) fn locate(&self, shown: &str) -> Result<Range<usize>, QuoteMismatch> {
        let (text, words, context) = (squeeze(shown), squeeze(&self.exact), Context::of(self));
        let mut best: Option<((bool, usize), Range<usize>)> = None;
        let mut tied = false;
        for at in occurrences(&text, &words) {
            let score = (context.fits(&text, &at), context.agreement(&text, &at));
            match &best {
                Some((top, _)) if score <= *top => tied |= score == *top,
                _ => (best, tied) = (Some((score, at)), false),
            }
        }
        match best {
            None => Err(QuoteMismatch::Absent(abridge(shown, QUOTED_CHARS))),
            Some(_) if tied => Err(QuoteMismatch::Ambiguous(abridge(shown, QUOTED_CHARS))),
            Some((_, at)) => Ok(unsqueeze(shown, &at)),
        }
    }
}

/// A quote's prefix and suffix, squeezed.
struct Context {
    before: String,
    after: String,
}

impl Context {
    fn of(quote: &Quote) -> Self {
        let (before, after) = (quote.prefix.as_deref(), quote.suffix.as_deref());
        Self {
            before: squeeze(last_chars(before.unwrap_or_default(), MAX_CONTEXT_CHARS)),
            after: squeeze(first_chars(after.unwrap_or_default(), MAX_CONTEXT_CHARS)),
        }
    }

    /// Whether the context agrees with `text` around `at`, as far as both go.
    fn fits(&self, text: &str, at: &Range<usize>) -> bool {
        self.agreement(text, at)
            == self.before.len().min(at.start) + self.after.len().min(text.len() - at.end)
    }

    fn agreement(&self, text: &str, at: &Range<usize>) -> usize {
        common_suffix(&self.before, &text[..at.start]) + common_prefix(&self.after, &text[at.end..])
    }
}

/// Every place where `words` occur, overlapping ones too.
pub(crate) fn occurrences<'a>(text: &'a str, words: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let finder = memmem::Finder::new(words);
    let mut from = 0;
    let next = move || {
        let start = from + finder.find(text.as_bytes().get(from..)?)?;
        from = start + 1;
        Some(start..start + words.len())
    };
    std::iter::from_fn(next).take(MAX_COMPARED_BYTES.checked_div(words.len()).unwrap_or(0))
}

/// In bytes, of whole characters.
pub(crate) fn common_prefix(a: &str, b: &str) -> usize {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}

pub(crate) fn common_suffix(a: &str, b: &str) -> usize {
    a.chars().rev().zip(b.chars().rev()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}
