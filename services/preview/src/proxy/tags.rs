//! Finds tags in a page that is still arriving. `None` always means that more must arrive first.

/// In lower case. `markup` starts with the `<`.
pub(super) fn name(markup: &[u8]) -> Option<String> {
    let length =
        markup.iter().skip(1).position(|byte| !byte.is_ascii_alphanumeric() && !b"!?-".contains(byte))?;
    Some(String::from_utf8_lossy(&markup[1..=length]).to_ascii_lowercase())
}

/// Up to the `>` that is in no attribute's value, and with it.
pub(super) fn length(markup: &[u8]) -> Option<usize> {
    let (mut at, mut is_after_equals) = (0, false);
    loop {
        match *markup.get(at)? {
            b'>' => return Some(at + 1),
            quote @ (b'"' | b'\'') if is_after_equals => {
                at += 1 + memchr::memchr(quote, &markup[at + 1..])?;
                is_after_equals = false;
            }
            byte if byte.is_ascii_whitespace() => {}
            byte => is_after_equals = byte == b'=',
        }
        at += 1;
    }
}
