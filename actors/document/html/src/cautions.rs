//! Signs that a file is not read the way that its author meant. A browser would read it just as we do.

use encoding_rs::{Encoding, UTF_8};

use crate::{Document, names};

/// See [`Document::cautions`].
pub(crate) fn cautions(page: &Document) -> Vec<String> {
    [other_format(page), wrong_encoding(page), swallowing_tag(page)].into_iter().flatten().collect()
}

fn other_format(page: &Document) -> Option<String> {
    let begins_with = |starts: &[&str]| starts.iter().any(|start| page.text().starts_with(start));
    let (format, remedy) = if begins_with(&["{\\rtf"]) {
        ("rich text (RTF)", "plain text")
    } else if begins_with(&["MIME-Version:", "From: <Saved by"]) {
        ("a web archive (MHTML)", "\"Webpage, Complete\"")
    } else {
        return None;
    };
    Some(format!("The file looks like {format}, not HTML. Save it again as {remedy}."))
}

fn wrong_encoding(page: &Document) -> Option<String> {
    let (name, bytes) = (page.encoding(), &**page.bytes());
    let encoding = Encoding::for_label(name.as_bytes())?;
    if encoding != UTF_8
        && encoding.is_ascii_compatible()
        && !bytes.is_ascii()
        && str::from_utf8(bytes).is_ok()
    {
        return Some(format!(
            "The page declares {name}, but seems to be saved as UTF-8, so some letters are shown wrongly. \
             Declare `<meta charset=\"utf-8\">`."
        ));
    }
    // A page may also hold this character in its own right.
    let first = page.text().find(char::REPLACEMENT_CHARACTER)?;
    let strictly = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    strictly.is_none().then(|| {
        format!(
            "The page is read as {name}, but has bytes that are not, from line {}. They are kept, and shown as \
             U+FFFD. Save it as {name}, or declare the encoding that it has.",
            page.tree().line_of(first)
        )
    })
}

/// XHTML's `<script/>`, which in HTML takes what follows as its text.
fn swallowing_tag(page: &Document) -> Option<String> {
    let tree = page.tree();
    let element = tree.elements().find(|&id| {
        tree.node(id).self_closing
            && names::holds_only_text(tree.html_name(id))
            && !tree.inner_span(id).is_empty()
    })?;
    let (name, line) = (tree.name(element), tree.line_of(tree.span(element).start));
    Some(format!(
        "`<{name}/>` at line {line} closes nothing in HTML, so it hides what follows. Write `<{name}></{name}>`."
    ))
}
