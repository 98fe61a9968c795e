//! Picks a file's encoding as the standards have a browser do for a local file.

use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED};
use html5ever::local_name;
use memchr::{memchr, memmem};

use crate::tag::TagReader;
use crate::tree::{NodeId, Tree};

const PRESCAN_LEN: usize = 1024;
/// Detection is slow, and this much text from the first telling byte on is plenty.
const DETECTION_LEN: usize = 64 << 10;

/// A guess from the bytes alone, for a page that declares nothing.
///
/// ASCII counts as UTF-8, where browsers say windows-1252: it reads the same in both, and text added to
/// it should not turn a modern file into a legacy one.
pub(crate) fn detect(bytes: &[u8]) -> &'static Encoding {
    let ascii_len = Encoding::ascii_valid_up_to(bytes);
    let escape = (ascii_len == bytes.len()).then(|| memmem::find(bytes, b"\x1b$")).flatten();
    if escape.is_none() && Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    let end = bytes.len().min(escape.unwrap_or(ascii_len) + DETECTION_LEN);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

/// The declaration that a browser finds in the first bytes, before it parses.
pub(crate) fn prescan(bytes: &[u8]) -> Option<&'static Encoding> {
    let bytes = &bytes[..bytes.len().min(PRESCAN_LEN)];
    match bytes {
        [b'<', 0, b'?', 0, b'x', 0, ..] => Some(UTF_16LE),
        [0, b'<', 0, b'?', 0, b'x', ..] => Some(UTF_16BE),
        _ => first_meta(bytes).or_else(|| xml_declaration(bytes)),
    }
}

/// What a stylesheet's `@charset` declares. It counts only at the very start, spelt exactly so.
pub(crate) fn at_charset(bytes: &[u8]) -> Option<&'static Encoding> {
    let rest = bytes[..bytes.len().min(PRESCAN_LEN)].strip_prefix(b"@charset \"")?;
    let (label, rest) = rest.split_at(memchr(b'"', rest)?);
    for_label(label).filter(|_| rest.starts_with(b"\";"))
}

/// For a file of any kind. A script may quote a `<meta>`, so a declaration counts only where UTF-8 fails.
pub(crate) fn of_any_text(bytes: &[u8]) -> &'static Encoding {
    let guess = detect(bytes);
    if guess == UTF_8 { guess } else { at_charset(bytes).or_else(|| prescan(bytes)).unwrap_or(guess) }
}

/// The first declaration among the parsed elements, which overrides the prescan and detection.
pub(crate) fn declared_in(tree: &Tree) -> Option<&'static Encoding> {
    first_declaration(tree).map(|(_, encoding)| encoding)
}

/// [`declared_in`] for the tree of a page's start. Later markup can come before what is in a body, but not in a head.
pub(crate) fn declared_in_head(tree: &Tree) -> Option<&'static Encoding> {
    let (meta, encoding) = first_declaration(tree)?;
    (tree.html_name(tree.parent_element(meta)?) == "head").then_some(encoding)
}

fn first_declaration(tree: &Tree) -> Option<(NodeId, &'static Encoding)> {
    let mut metas =
        tree.stored_subtree(NodeId::DOCUMENT).filter(|&id| tree.node(id).name == local_name!("meta"));
    metas.find_map(|meta| Some((meta, declared_by(|name| tree.attribute(meta, name).map(str::as_bytes))?)))
}

fn first_meta(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut at = 0;
    loop {
        at += memchr(b'<', bytes.get(at..)?)?;
        match &bytes[at + 1..] {
            [b'!', b'-', b'-', ..] => at += 2 + memmem::find(&bytes[at + 2..], b"-->")?,
            [b'/', letter, ..] | [letter, ..] if letter.is_ascii_alphabetic() => {
                let mut reader = TagReader::new(bytes, at);
                let is_meta = bytes[at..reader.position()].eq_ignore_ascii_case(b"<meta");
                let attributes: Vec<_> = reader.by_ref().collect();
                at = Some(reader.position()).filter(|&end| end < bytes.len())?;
                let is_named = |name: &Range<usize>, wanted: &str| {
                    bytes[name.clone()].eq_ignore_ascii_case(wanted.as_bytes())
                };
                let value = |wanted: &str| {
                    let attribute = attributes.iter().find(|attribute| is_named(&attribute.name, wanted))?;
                    Some(&bytes[attribute.value.clone()?])
                };
                if let Some(encoding) = is_meta.then(|| declared_by(value)).flatten() {
                    return Some(encoding);
                }
            }
            [b'!' | b'/' | b'?', ..] => at += memchr(b'>', &bytes[at..])?,
            _ => at += 1,
        }
    }
}

/// What a `<meta>` with these attributes declares.
pub(crate) fn declared_by<'a>(attribute: impl Fn(&str) -> Option<&'a [u8]>) -> Option<&'static Encoding> {
    attribute("charset").and_then(for_label).or_else(|| {
        attribute("http-equiv").filter(|value| value.eq_ignore_ascii_case(b"content-type"))?;
        for_label(parameter(&attribute("content")?.to_ascii_lowercase(), b"charset")?)
    })
}

fn xml_declaration(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?;
    for_label(parameter(&declaration[..memchr(b'>', declaration)?], b"encoding")?)
}

/// The value after `name=`, quoted or bare.
fn parameter<'a>(text: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    let after_equals = |at: usize| text[at + name.len()..].trim_ascii_start().strip_prefix(b"=");
    match memmem::find_iter(text, name).find_map(after_equals)?.trim_ascii_start() {
        [quote @ (b'"' | b'\''), rest @ ..] => Some(&rest[..memchr(*quote, rest)?]),
        bare => bare.split(|&byte| byte.is_ascii_whitespace() || byte == b';').next(),
    }
}

/// A declaration that could be read as ASCII cannot truly be in UTF-16.
fn for_label(label: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_label(label).map(|encoding| match encoding {
        _ if encoding == UTF_16LE || encoding == UTF_16BE => UTF_8,
        _ if encoding == X_USER_DEFINED => WINDOWS_1252,
        _ => encoding,
    })
}

/// Whether decoded text begins like an image, archive or program. A stray control character is not enough.
pub(crate) fn looks_binary(text: &str) -> bool {
    let sample = &text.as_bytes()[..text.len().min(PRESCAN_LEN)];
    let controls = sample.iter().filter(|byte| matches!(byte, 0..=8 | 0xe..=0x1a | 0x1c..=0x1f)).count();
    let tolerated = sample.len() / if sample.trim_ascii_start().starts_with(b"<") { 4 } else { 50 };
    sample.starts_with(b"%PDF-") || controls > tolerated.max(1)
}
