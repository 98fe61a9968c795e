//! Finds a page's assets by reading its tags, without building a tree.
//!
//! Where the tree builder might drop, move or reinterpret a tag that matters, the page is parsed after all.

use std::borrow::Cow;

use agentic_html_css as css;
use encoding_rs::Encoding;
use memchr::{memchr, memchr_iter};

use super::{AssetUrls, collect, distinct, inline_urls, may_matter};
use crate::encoding::sniff;
use crate::tag::{DecodedTag, TagReader, raw_text_len};
use crate::{Attribute, Document, Limits, names};

/// Each end tag is looked for among the open elements.
const MAX_SVG_DEPTH: usize = 64;

/// What [`Document::asset_urls`] gives for these bytes. A file that is no page has none.
pub fn asset_urls_of(page: &[u8]) -> AssetUrls {
    let parsed = || Document::parse(page.into(), Limits::default()).map(|page| super::asset_urls(&page));
    skim(page).unwrap_or_else(|| parsed().unwrap_or_default())
}

/// None in any doubt.
fn skim(page: &[u8]) -> Option<AssetUrls> {
    let bom = Encoding::for_bom(page);
    let (encoding, bom_len) =
        bom.unwrap_or_else(|| (sniff::prescan(page).unwrap_or_else(|| sniff::detect(page)), 0));
    let (text, _) = encoding.decode_without_bom_handling(&page[bom_len..]);
    if sniff::looks_binary(&text) || memchr(0, text.as_bytes()).is_some() {
        return None;
    }
    let mut skimmer = Skimmer { unconfirmed: bom.is_none().then_some(encoding), ..Skimmer::default() };
    let mut rest = &*text;
    while let Some(at) = memchr(b'<', rest.as_bytes()) {
        rest = &rest[at..];
        rest = &rest[skimmer.markup(rest)?..];
    }
    Some(AssetUrls { base: skimmer.base, urls: distinct(skimmer.urls) })
}

#[derive(Default)]
struct Skimmer<'a> {
    urls: Vec<String>,
    base: Option<String>,
    /// The encoding, while a `<meta>` could still overrule it.
    unconfirmed: Option<&'static Encoding>,
    /// The SVG elements that are open.
    svg: Vec<Cow<'a, str>>,
    /// Whether a table may be open with no cell open in it, so that content is moved before the table.
    is_between_cells: bool,
    has_table: bool,
    open_templates: usize,
    /// Those of the latest tag that matter.
    attributes: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

impl<'a> Skimmer<'a> {
    /// Reads what begins at a `<`, and gives its length.
    fn markup(&mut self, text: &'a str) -> Option<usize> {
        let bytes = text.as_bytes();
        match &bytes[1..] {
            [b'!', b'-', b'-', ..] => Some(comment_len(text)),
            [b'!', b'[', ..] if !self.svg.is_empty() => None,
            [b'/', letter, ..] if letter.is_ascii_alphabetic() => self.end_tag(text),
            [letter, ..] if letter.is_ascii_alphabetic() => self.start_tag(text),
            [b'!' | b'/' | b'?', ..] => Some(memchr(b'>', bytes).map_or(text.len(), |at| at + 1)),
            _ => Some(1),
        }
    }

    fn end_tag(&mut self, text: &'a str) -> Option<usize> {
        let mut reader = TagReader::new(text.as_bytes(), 0);
        let name = lower(&text[2..reader.position()]);
        reader.by_ref().for_each(drop);
        if !self.svg.is_empty() {
            self.svg.truncate(self.svg.iter().rposition(|open| *open == name)?);
        } else if name == "table" && self.open_templates == 0 {
            self.is_between_cells = false;
        } else if is_table_part(&name) {
            self.is_between_cells = self.has_table;
        } else if name == "template" {
            self.open_templates = self.open_templates.saturating_sub(1);
        }
        Some(text.len().min(reader.position() + 1))
    }

    fn start_tag(&mut self, text: &'a str) -> Option<usize> {
        let mut reader = TagReader::new(text.as_bytes(), 0);
        let name = lower(&text[1..reader.position()]);
        let last_end = self.read_attributes(text, &name, &mut reader)?;
        let Some(inside) = text.get(reader.position() + 1..) else { return Some(text.len()) };
        let closes_itself = last_end < reader.position() && text[..reader.position()].ends_with('/');
        let (length, found) = (reader.position() + 1, self.urls.len());

        let is_svg = !self.svg.is_empty() || name == "svg";
        let attributes = self.attributes.iter().map(|(name, value)| Attribute { name, value });
        collect(&name, is_svg, attributes, &mut self.urls);
        let mut body = "";
        if is_svg {
            let holds_html =
                self.svg.last().is_some_and(|open| matches!(&**open, "title" | "desc" | "foreignobject"));
            if holds_html || !is_plain_svg(&name) || self.svg.len() > MAX_SVG_DEPTH {
                return None;
            }
            self.svg.extend((!closes_itself).then(|| name.clone()));
        } else {
            if names::holds_only_text(&name) {
                body = &inside[..raw_text_len(inside, &name)];
            }
            self.html_element(&name, body)?;
        }

        let may_be_dropped =
            is_table_part(&name) || names::is_skeleton(&name) || matches!(&*name, "form" | "select");
        if self.urls.len() > found && (may_be_dropped || self.is_between_cells) {
            return None;
        }
        if !is_svg && (name == "table" || is_table_part(&name)) {
            self.has_table |= name == "table";
            self.is_between_cells = self.has_table && !matches!(&*name, "td" | "th" | "caption");
        }
        Some(length + body.len())
    }

    /// Keeps the first of each attribute that matters, and gives the end of the tag's last attribute.
    fn read_attributes(&mut self, text: &'a str, tag: &str, reader: &mut TagReader) -> Option<usize> {
        self.attributes.clear();
        let mut last_end = 0;
        for written in reader {
            last_end = written.end;
            let name = lower(&text[written.name.clone()]);
            let is_read = match tag {
                "a" if name == "href" => false,
                "meta" if matches!(&*name, "charset" | "http-equiv" | "content") => {
                    self.unconfirmed.is_some()
                }
                _ => may_matter(&name) || name == "type",
            };
            if !is_read || self.attribute(&name).is_some() {
                continue;
            }
            let mut value = Cow::from(&text[written.value.unwrap_or_default()]);
            if value.contains(['&', '\r']) {
                let alone = DecodedTag::read(&format!("<a {}>", &text[written.name.start..written.end]))?;
                value = alone.attributes.into_iter().next()?.1.into();
            }
            self.attributes.push((name, value));
        }
        Some(last_end)
    }

    fn attribute(&self, wanted: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == wanted).map(|(_, value)| &**value)
    }

    fn html_element(&mut self, name: &str, body: &str) -> Option<()> {
        match name {
            "frameset" | "frame" | "plaintext" | "math" => return None,
            _ if self.open_templates > 0 && (matches!(name, "base" | "table") || is_table_part(name)) => {
                return None;
            }
            "base" | "meta" if self.is_between_cells => return None,
            // After `<!--<script`, a script does not end at its first end tag.
            "script" if body.split_once("<!--").is_some_and(|(_, rest)| lower(rest).contains("<script")) => {
                return None;
            }
            "script" if self.attribute("type").is_some() => {
                let urls =
                    inline_urls(self.attribute("type"), &body.replace("\r\n", "\n").replace('\r', "\n"));
                self.urls.extend(urls);
            }
            "style" => self.urls.extend(css::urls(body)),
            "template" => self.open_templates += 1,
            "base" if self.base.is_none() => {
                self.base = self.attribute("href").map(|href| href.trim_ascii().to_owned());
            }
            "meta" => {
                let declared = sniff::declared_by(|name| self.attribute(name).map(str::as_bytes));
                if declared.is_some() && self.unconfirmed.take().is_some_and(|guess| Some(guess) != declared)
                {
                    return None;
                }
            }
            _ => {}
        }
        Some(())
    }
}

fn lower(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}

fn comment_len(text: &str) -> usize {
    // The opener's own dashes can end it, as in `<!-->`, but not with a `!`.
    let ends = |&at: &usize| text[2..at].ends_with("--") || at >= 7 && text[..at].ends_with("--!");
    memchr_iter(b'>', text.as_bytes()).find(ends).map_or(text.len(), |at| at + 1)
}

fn is_table_part(name: &str) -> bool {
    matches!(name, "caption" | "colgroup" | "col" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th")
}

/// Elements that neither end the SVG nor hold text that matters.
#[rustfmt::skip]
fn is_plain_svg(name: &str) -> bool {
    name.starts_with("fe") || name.starts_with("animate") || name.ends_with("gradient") || matches!(
        name,
        "a" | "circle" | "clippath" | "defs" | "desc" | "ellipse" | "filter" | "g" | "image" | "line" | "marker"
            | "mask" | "path" | "pattern" | "polygon" | "polyline" | "rect" | "stop" | "svg" | "symbol" | "text"
            | "title" | "tspan" | "use"
    )
}
