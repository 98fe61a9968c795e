//! From a file's bytes to text and back.
//!
//! Legacy encodings do not survive decoding and encoding again, so only new text is ever encoded.
//! Everything else is found in the original bytes through [`OffsetMap`].

mod offsets;
pub(crate) mod sniff;

use std::borrow::Cow;

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

pub(crate) use self::offsets::OffsetMap;

/// Encodes text, with character references for what the encoding lacks.
pub(crate) fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        encoding.encode(&with_references(text, |c| can_encode(c, encoding))).0.into_owned()
    }
}

/// Whether a character reads back as itself: Shift_JIS, for one, writes `¥` as a backslash.
pub(crate) fn can_encode(c: char, encoding: &'static Encoding) -> bool {
    if encoding.output_encoding() == UTF_8 || (c.is_ascii() && encoding != ISO_2022_JP) {
        return true;
    }
    let mut buffer = [0; 4];
    let text = &*c.encode_utf8(&mut buffer);
    encoding.decode_without_bom_handling(&encoding.encode(text).0).0 == text
}

/// Spells as a numeric reference each character that is not to be kept.
pub(crate) fn with_references(text: &str, keep: impl Fn(char) -> bool) -> Cow<'_, str> {
    if text.chars().all(&keep) {
        return text.into();
    }
    let mut spelt = String::with_capacity(text.len());
    for c in text.chars() {
        if keep(c) {
            spelt.push(c);
        } else {
            spelt.push_str(&format!("&#{};", u32::from(c)));
        }
    }
    spelt.into()
}
