//! Translates between offsets in the decoded text and offsets in the file.

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

/// Points, as (text offset, byte offset), from each of which the two advance in step until the next.
#[derive(Debug, Clone)]
pub(crate) struct OffsetMap(Vec<(u32, u32)>);

impl OffsetMap {
    /// `text` is what `bytes` decode to after their first `bom_len`.
    pub(crate) fn new(bytes: &[u8], bom_len: usize, encoding: &'static Encoding, text: &str) -> Self {
        let mut map = Self(vec![(0, bom_len as u32)]);
        // Broken UTF-8 never decodes to fewer bytes, so there equal lengths spare reading it all.
        let bytes_len = bytes.len() - bom_len;
        if bytes_len == text.len() && (encoding == UTF_8 || bytes[bom_len..] == *text.as_bytes()) {
            return map;
        }
        if encoding == UTF_16LE || encoding == UTF_16BE {
            let mut byte = bom_len;
            for (offset, c) in text.char_indices() {
                map.mark(offset, byte);
                byte += 2 * c.len_utf16();
            }
        } else if encoding == UTF_8 {
            let (mut offset, mut byte) = (0, bom_len);
            for chunk in bytes[bom_len..].utf8_chunks() {
                map.mark(offset, byte);
                offset += chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
                byte += chunk.valid().len() + chunk.invalid().len();
            }
        } else {
            map.follow_decoder(bytes, encoding);
        }
        map.mark(text.len(), bytes.len());
        map
    }

    /// Feeds the decoder one byte at a time and notes where each character ends.
    fn follow_decoder(&mut self, bytes: &[u8], encoding: &'static Encoding) {
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let mut decoded = String::with_capacity(32);
        let mut offset = 0;
        for end in 1..=bytes.len() {
            decoded.clear();
            let _ = decoder.decode_to_string(&bytes[end - 1..end], &mut decoded, false);
            offset += decoded.len();
            if decoded.is_empty() {
                // The escape back to ASCII belongs to the text before it, so that tags begin in ASCII.
                if encoding == ISO_2022_JP && matches!(bytes[..end], [.., 0x1b, b'(', b'B' | b'J']) {
                    self.mark(offset, end);
                }
                continue;
            }
            // A broken sequence comes out together with the ASCII that revealed it.
            let ascii = decoded.bytes().rev().take_while(u8::is_ascii).count();
            if ascii > 0 && ascii < decoded.len() {
                self.mark(offset - ascii, end.saturating_sub(ascii));
            }
            self.mark(offset, end);
        }
    }

    fn mark(&mut self, offset: usize, byte: usize) {
        let &(last_offset, last_byte) = self.0.last().expect("the map begins with a point");
        let (offset, byte) = (offset as u32, (byte as u32).max(last_byte));
        if offset - last_offset != byte - last_byte {
            self.0.push((offset, byte));
        }
    }

    /// Broken bytes can decode to several characters at once, none of which lies beyond those bytes.
    pub(crate) fn to_byte(&self, offset: usize) -> usize {
        let next = self.0.partition_point(|point| point.0 as usize <= offset);
        let (from, byte) = self.0[next - 1];
        let byte = byte as usize + (offset - from as usize);
        self.0.get(next).map_or(byte, |point| byte.min(point.1 as usize))
    }

    /// Inside a character the result may be inside it too.
    pub(crate) fn to_text(&self, byte: usize) -> usize {
        let next = self.0.partition_point(|point| point.1 as usize <= byte);
        let Some(&(offset, from)) = next.checked_sub(1).map(|index| &self.0[index]) else { return 0 };
        let offset = offset as usize + (byte - from as usize);
        self.0.get(next).map_or(offset, |point| offset.min((point.0 as usize).saturating_sub(1)))
    }

    pub(crate) fn heap_size(&self) -> usize {
        self.0.capacity() * size_of::<(u32, u32)>()
    }
}
