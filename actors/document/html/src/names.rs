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

/// Whether the parser reads no tags inside it.
pub(crate) fn holds_only_text(name: &str) -> bool {
    is_raw_text(name) || matches!(name, "title" | "textarea")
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

/// The elements that every page has, written or not.
pub(crate) fn is_skeleton(name: &str) -> bool {
    matches!(name, "html" | "head" | "body")
}

/// Elements whose end tag the standard lets an author leave out.
pub(crate) fn has_optional_end(name: &str) -> bool {
    matches!(name, "p" | "li" | "dt" | "dd" | "rt" | "rp" | "option" | "optgroup" | "caption" | "colgroup")
        || matches!(name, "thead" | "tbody" | "tfoot" | "tr" | "td" | "th")
}

/// Elements from which the parser moves text and ordinary elements out, to before the table.
pub(crate) fn holds_table_parts(name: &str) -> bool {
    matches!(name, "table" | "thead" | "tbody" | "tfoot" | "tr")
}
