//! Source with its character references decoded, and the way back.

use html5ever::data::NAMED_ENTITIES;

/// The longest name, `CounterClockwiseContourIntegral;`.
const MAX_REFERENCE_LEN: usize = 32;

pub(super) struct Decoded {
    pub text: String,
    /// Where each reference ends, in `text` and in the source.
    ends: Vec<(usize, usize)>,
    /// Where each begins in the source.
    starts: Vec<usize>,
}

impl Decoded {
    pub(super) fn new(source: &str) -> Self {
        let (mut text, mut ends, mut copied) = (String::with_capacity(source.len()), Vec::new(), 0);
        let mut starts = Vec::new();
        for (at, _) in source.match_indices('&') {
            let Some((c, length)) = reference(&source[at + 1..]) else { continue };
            text.push_str(&source[copied..at]);
            text.push(c);
            copied = at + 1 + length;
            starts.push(at);
            ends.push((text.len(), copied));
        }
        text.push_str(&source[copied..]);
        Self { text, ends, starts }
    }

    pub(super) fn splits_reference(&self, source_offset: usize) -> bool {
        let last = self.starts.partition_point(|&start| start < source_offset).checked_sub(1);
        last.is_some_and(|last| source_offset < self.ends[last].1)
    }

    pub(super) fn source_offset(&self, offset: usize) -> usize {
        let (text, source) =
            self.ends[..self.ends.partition_point(|end| end.0 <= offset)].last().unwrap_or(&(0, 0));
        source + (offset - text)
    }
}

/// The one character that the text after an `&` stands for, and the length of its spelling.
fn reference(text: &str) -> Option<(char, usize)> {
    let length = 1 + text.bytes().take(MAX_REFERENCE_LEN).position(|byte| byte == b';')?;
    let code = match text[..length - 1].strip_prefix('#') {
        Some(number) => match number.strip_prefix(['x', 'X']) {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => number.parse().ok()?,
        },
        None => NAMED_ENTITIES.get(&text[..length]).filter(|(_, second)| *second == 0)?.0,
    };
    Some((char::from_u32(code)?, length))
}
