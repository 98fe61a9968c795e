//! The classes of HTML element that the parser treats apart. Names are in lower case.

/// Elements that have no content and no end tag.
pub(crate) fn is_void(name: &str) -> bool {
    matches!(name, "area" | "base" | "br" | "col" | "embed" | "hr" | "img" | "input" | "link" | "meta")
        || matches!(name, "source" | "track" | "wbr" | "basefont" | "bgsound" | "frame" | "keygen" | "param")
}

/// Elements whose content is taken literally: neither tags nor character references count.
pub(crate) fn is_raw_text(name: &str) -> bool {
    matches!(name, "script" | "style" | "xmp" | "iframe" | "noembed" | "noframes" | "noscript" | "plaintext")
}

/// Elements that the parser opens again when something else closed them.
pub(crate) fn is_formatting(name: &str) -> bool {
    matches!(name, "a" | "b" | "big" | "code" | "em" | "font" | "i" | "nobr" | "s" | "small")
        || matches!(name, "strike" | "strong" | "tt" | "u")
}

pub(crate) fn is_heading(name: &str) -> bool {
    matches!(name.as_bytes(), [b'h', b'1'..=b'6'])
}

/// Elements that ignore a line end straight after their start tag.
pub(crate) fn drops_first_newline(name: &str) -> bool {
    matches!(name, "pre" | "textarea" | "listing")
}
