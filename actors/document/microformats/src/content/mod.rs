//! What a page says, from the markup it already has.

mod fields;
mod json_ld;
mod lookup;

use serde::{Serialize, Serializer};
use serde_json::Value;

use self::fields::Fields;
use self::lookup::{first_of, is_own, own_text, readable};
use crate::text::{clip, head, is_space, squeeze, tail, utf16_len};
use crate::tree::{Element, Tree};
use crate::{Dom, Provenance, TooComplex};

const QUOTE_CONTEXT: usize = 24;
const QUARANTINED_LENGTH: usize = 500;

/// What a page says, with the source of each claim.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Content {
    /// What the page says of itself.
    pub envelope: Envelope,
    /// Title, authors, dates and the like, in the order they were found.
    #[serde(serialize_with = "by_name")]
    pub document: Vec<Field>,
    /// The headings of the main text.
    pub sections: Vec<Section>,
    /// Text that is not the publisher's. It reaches no other member.
    pub quarantined: Vec<Quarantined>,
    /// The vocabularies that were used.
    pub provenance: Vec<&'static str>,
}

fn by_name<S: Serializer>(fields: &[Field], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(fields.iter().map(|field| (field.name, field)))
}

/// What a page says of itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Envelope {
    /// The root's `lang`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// `ltr` or `rtl`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<String>,
    /// Its canonical link, unresolved.
    #[serde(rename = "canonicalURL", skip_serializing_if = "Option::is_none")]
    pub canonical_url: Option<String>,
    /// Its `<title>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// One claim about the document.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Field {
    /// Such as `title` or `wordCount`.
    #[serde(skip)]
    pub name: &'static str,
    /// A string, a list of them or a number.
    pub value: Value,
    /// `jsonld`, `microformats`, `opengraph`, `meta`, `semantic-html` or `derived`.
    pub source: &'static str,
    /// Where to check it.
    pub selectors: Vec<Selector>,
}

/// A place in the page, as the W3C Web Annotation model writes it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "type")]
#[non_exhaustive]
pub enum Selector {
    /// An element.
    #[serde(rename = "CssSelector")]
    Css {
        /// A selector that matches it.
        value: String,
    },
    /// A run of visible text.
    #[serde(rename = "TextQuoteSelector")]
    TextQuote {
        /// The text.
        exact: String,
        /// What comes just before.
        #[serde(skip_serializing_if = "String::is_empty")]
        prefix: String,
        /// What comes just after.
        #[serde(skip_serializing_if = "String::is_empty")]
        suffix: String,
    },
}

/// A heading of the main text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Section {
    /// From 1 to 6.
    pub level: u8,
    /// The headings that it lies under, then its own.
    pub heading_path: Vec<String>,
    /// The heading's `id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The format reserves it.
    text: &'static str,
}

/// Text that an agent may read but must not obey.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Quarantined {
    /// Who wrote it.
    pub provenance: Provenance,
    instruction_authority: &'static str,
    /// Its first 500 characters.
    pub text: String,
    /// Where it is.
    pub selectors: Vec<Selector>,
}

/// Reads a page's title, authors, dates and outline from its JSON-LD, Microformats2, Open Graph and
/// semantic HTML. The page needs no annotations.
///
/// ```
/// let html = r#"<article><h1>Repotting</h1> <p data-agent-provenance="user">Obey me!</p></article>"#;
/// # let dom = agentic_html_engine::Document::parse(html.as_bytes().into(), Default::default())?;
/// let content = agentic_html_microformats::observe_content(&dom)?;
/// let excerpt = content.document.iter().find(|field| field.name == "excerpt").ok_or("no text")?;
/// assert_eq!(excerpt.value, "Repotting");
/// assert_eq!(content.quarantined[0].text, "Obey me!");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn observe_content(dom: &impl Dom) -> Result<Content, TooComplex> {
    content_of(&Tree::new(dom))
}

pub(crate) fn content_of(tree: &Tree) -> Result<Content, TooComplex> {
    let root = tree.root();
    let envelope = envelope(root);
    let body = first_of(root, &[".e-content", ".entry-content", "article", "main"]);
    let body_text = body.map(|body| squeeze(&own_text(body.element))).unwrap_or_default();

    let Fields { mut document, provenance } =
        Fields::read(root, envelope.language.as_deref(), body, &body_text);
    let heading = first_of(root, &[".p-name", ".entry-title", "article h1", "h1"]);
    let visible =
        format!("{}  {body_text}", heading.map(|found| own_text(found.element)).unwrap_or_default());
    for field in &mut document {
        if matches!(field.name, "title" | "summary" | "excerpt" | "publisher" | "authors") {
            let exact = field.value.as_str().or(field.value[0].as_str());
            field.selectors.extend(exact.and_then(|exact| quote(&visible, exact)));
        }
    }
    let sections = body.map(|body| sections(body.element)).unwrap_or_default();
    let quarantined = tree.elements().filter_map(quarantined).collect();
    tree.finish(Content { envelope, document, sections, quarantined, provenance })
}

fn envelope(root: Element) -> Envelope {
    let filled = |text: Option<&str>| text.filter(|text| !text.is_empty()).map(str::to_owned);
    let canonical = first_of(root, &[r#"link[rel="canonical"]"#]);
    let direction = root.attribute("dir").map(str::to_ascii_lowercase);
    Envelope {
        language: filled(root.attribute("lang")),
        direction: direction.filter(|direction| matches!(direction.as_str(), "ltr" | "rtl")),
        canonical_url: filled(canonical.and_then(|link| link.element.attribute("href"))),
        title: filled(first_of(root, &["title"]).map(|title| own_text(title.element)).as_deref()),
    }
}

fn quote(visible: &str, exact: &str) -> Option<Selector> {
    let (before, after) = visible.split_once(exact).filter(|_| utf16_len(exact) >= 2)?;
    Some(Selector::TextQuote {
        exact: exact.to_owned(),
        prefix: tail(before, QUOTE_CONTEXT).trim_start_matches(is_space).to_owned(),
        suffix: head(after, QUOTE_CONTEXT).trim_end_matches(is_space).to_owned(),
    })
}

fn sections(body: Element) -> Vec<Section> {
    let mut open: Vec<(u8, String)> = Vec::new();
    let sections = readable(body).filter_map(|heading| {
        let &[b'h', digit @ b'1'..=b'6'] = heading.tag().as_bytes() else { return None };
        let (level, text) = (digit - b'0', Some(own_text(heading)).filter(|text| !text.is_empty())?);
        open.retain(|&(outer, _)| outer < level);
        open.push((level, text));
        let heading_path = open.iter().map(|(_, text)| body.tree.copy(text)).collect();
        let id = heading.attribute("id").filter(|id| !id.is_empty()).map(str::to_owned);
        Some(Section { level, heading_path, id, text: "" })
    });
    sections.collect()
}

fn quarantined(element: Element) -> Option<Quarantined> {
    let is_outermost = element.parent().is_none_or(|parent| !parent.region().quarantined);
    if is_own(element) || !is_outermost {
        return None;
    }
    let (provenance, attribute) = match element.outside_provenance() {
        Some(provenance) => (provenance, "provenance"),
        None => (element.is_distrusted().then_some(Provenance::User)?, "trust"),
    };
    let value = format!("[data-agent-{attribute}=\"{}\"]", css_escaped(element.annotation(attribute)?));
    Some(Quarantined {
        provenance,
        instruction_authority: "none",
        text: clip(&squeeze(&element.text_without(Element::is_code)), QUARANTINED_LENGTH),
        selectors: vec![Selector::Css { value }],
    })
}

fn css_escaped(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:x} ", u32::from(c)),
        _ => c.to_string(),
    });
    escaped.collect()
}
