//! Feeds the tokenizer. It finds the end of a text or value with `memchr`, which its own reader does not.

use std::convert::Infallible;

use memchr::{memchr, memchr3};

pub(super) struct Reader<'a> {
    rest: &'a [u8],
    has_null: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { rest: source.as_bytes(), has_null: memchr(0, source.as_bytes()).is_some() }
    }
}

// Inlined into each of the tokenizer's states, where `stops` and `text` are constants.
impl html5gum::Reader for Reader<'_> {
    type Error = Infallible;

    #[inline(always)]
    fn read_byte(&mut self) -> Result<Option<u8>, Infallible> {
        Ok(self.rest.split_off_first().copied())
    }

    #[inline(always)]
    fn try_read_string(&mut self, text: &[u8], case_sensitive: bool) -> Result<bool, Infallible> {
        let is_it = |next: &[u8]| if case_sensitive { next == text } else { next.eq_ignore_ascii_case(text) };
        let found = self.rest.get(..text.len()).is_some_and(is_it);
        if found {
            self.rest = &self.rest[text.len()..];
        }
        Ok(found)
    }

    /// The bytes before the next stop, or that stop alone if it comes first.
    #[inline(always)]
    fn read_until<'b>(
        &'b mut self,
        stops: &[u8],
        _: &'b mut [u8; 4],
    ) -> Result<Option<&'b [u8]>, Infallible> {
        let stop = match *stops {
            _ if self.rest.first().is_some_and(|first| stops.contains(first)) => Some(1),
            [a, b, c] => memchr3(a, b, c, self.rest),
            [a, b, 0, c] if !self.has_null => memchr3(a, b, c, self.rest),
            _ => self.rest.iter().position(|byte| stops.contains(byte)),
        };
        Ok(self.rest.split_off(..stop.unwrap_or(self.rest.len())).filter(|bytes| !bytes.is_empty()))
    }
}
