//! Gets names and values from the tokenizer to the tree without allocating for each.

use std::mem::take;
use std::ops::Range;

use html5ever::LocalName;
use html5ever::tendril::StrTendril;

/// Where `part` lies in `whole`, if it is a slice of that very buffer.
#[inline]
pub(super) fn slice_range(whole: &[u8], part: &[u8]) -> Option<Range<usize>> {
    let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    (start + part.len() <= whole.len()).then(|| start..start + part.len())
}

/// A value that arrives in pieces. It stays a slice of the source until a piece differs from it.
pub(super) struct Run<'a> {
    source: &'a StrTendril,
    bytes: &'a [u8],
    slice: Range<usize>,
    copy: Vec<u8>,
}

impl<'a> Run<'a> {
    pub(super) fn new(source: &'a StrTendril) -> Self {
        Self { source, bytes: source.as_bytes(), slice: 0..0, copy: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.slice.is_empty() && self.copy.is_empty()
    }

    pub(super) fn has_null(&self) -> bool {
        memchr::memchr(0, if self.copy.is_empty() { &self.bytes[self.slice.clone()] } else { &self.copy })
            .is_some()
    }

    #[inline]
    pub(super) fn push(&mut self, piece: &[u8]) {
        if self.copy.is_empty() {
            if self.slice.is_empty() {
                if let Some(range) = slice_range(self.bytes, piece) {
                    self.slice = range;
                    return;
                }
            } else if self.bytes[self.slice.end..].starts_with(piece) {
                self.slice.end += piece.len();
                return;
            }
            self.copy.extend_from_slice(&self.bytes[take(&mut self.slice)]);
        }
        self.copy.extend_from_slice(piece);
    }

    pub(super) fn take(&mut self) -> StrTendril {
        if self.copy.is_empty() {
            let slice = take(&mut self.slice);
            return self.source.subtendril(slice.start as u32, slice.len() as u32);
        }
        let value = StrTendril::from_slice(&String::from_utf8_lossy(&self.copy));
        self.copy.clear();
        value
    }
}

/// Recently seen names. Interning one hashes it twice and may take a process-wide lock.
pub(super) struct Names(Box<[LocalName; 256]>);

impl Default for Names {
    fn default() -> Self {
        Self(Box::new(std::array::from_fn(|_| LocalName::default())))
    }
}

impl Names {
    #[inline]
    pub(super) fn get(&mut self, name: &[u8]) -> LocalName {
        let hash = name.iter().fold(0u8, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte));
        let slot = &mut self.0[usize::from(hash)];
        if slot.as_bytes() != name {
            *slot = LocalName::from(String::from_utf8_lossy(name));
        }
        slot.clone()
    }
}
