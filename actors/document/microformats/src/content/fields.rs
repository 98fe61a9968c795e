//! The document's fields, each from the most explicit source that has it.

use serde_json::{Value, json};

use super::lookup::{Found, first_of, own_text};
use super::{Field, Selector, json_ld};
use crate::text::{clip, trim, words};
use crate::tree::Element;

const EXCERPT_LENGTH: usize = 320;

/// Each field's classes, in order of preference. The second is the label.
const H_ENTRY: [(&str, &[&str]); 4] = [
    ("title", &[".p-name", ".entry-title"]),
    ("authors", &[".p-author", ".author"]),
    ("published", &[".dt-published", "time.published", ".entry-date"]),
    ("modified", &[".dt-updated", "time.updated"]),
];

#[derive(Default)]
pub(super) struct Fields {
    pub document: Vec<Field>,
    pub provenance: Vec<&'static str>,
}

impl Fields {
    pub(super) fn read(root: Element, language: Option<&str>, body: Option<Found>, body_text: &str) -> Self {
        let mut fields = Self::default();
        fields.json_ld(root);
        fields.h_entry(root);
        fields.fill("language", language.into(), "semantic-html", "html[lang]");
        fields.meta_tags(root);
        fields.semantic_html(root);
        if let Some(body) = body.filter(|_| !body_text.is_empty()) {
            let label = body.label(".entry-content");
            fields.fill("excerpt", clip(body_text, EXCERPT_LENGTH).into(), "derived", label);
            fields.fill("wordCount", words(body_text).count().into(), "derived", label);
        }
        fields
    }

    /// Whether the value was taken: it is not empty, and the field was.
    fn fill(&mut self, name: &'static str, value: Value, source: &'static str, label: &str) -> bool {
        let is_empty = value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
        if is_empty || self.document.iter().any(|field| field.name == name) {
            return false;
        }
        let value = if name == "authors" && value.is_string() { json!([value]) } else { value };
        self.document.push(Field {
            name,
            value,
            source,
            selectors: vec![Selector::Css { value: label.into() }],
        });
        true
    }

    fn json_ld(&mut self, root: Element) {
        let Some(fields) = json_ld::article(root) else { return };
        for (name, value) in fields {
            self.fill(name, value, "jsonld", json_ld::SCRIPT);
        }
        self.provenance.push("jsonld:Article");
    }

    fn h_entry(&mut self, root: Element) {
        let Some(entry) = first_of(root, &[".h-entry", ".hentry", "article"]) else { return };
        let mut used = false;
        for (name, selectors) in H_ENTRY {
            let Some(found) = first_of(entry.element, selectors) else { continue };
            let is_date = matches!(name, "published" | "modified");
            let datetime = found.element.attribute("datetime").filter(|date| is_date && !date.is_empty());
            let value = datetime.map_or_else(|| own_text(found.element), str::to_owned);
            used |= self.fill(name, value.into(), "microformats", found.label(selectors[1]));
        }
        self.provenance.extend(used.then_some("microformats:h-entry"));
    }

    fn meta_tags(&mut self, root: Element) {
        let mut fill = |name, source, selector| {
            let content = first_of(root, &[selector]).and_then(|meta| meta.element.attribute("content"));
            self.fill(name, content.map(trim).into(), source, selector)
        };
        let open_graph = fill("title", "opengraph", r#"meta[property="og:title"]"#)
            | fill("summary", "opengraph", r#"meta[property="og:description"]"#);
        let described = fill("summary", "meta", r#"meta[name="description"]"#);
        fill("authors", "meta", r#"meta[name="author"]"#);
        self.provenance.extend(open_graph.then_some("opengraph"));
        self.provenance.extend(described.then_some("meta"));
    }

    fn semantic_html(&mut self, root: Element) {
        let heading = first_of(root, &["article h1", "h1"]).map(|found| own_text(found.element));
        self.fill("title", heading.into(), "semantic-html", "h1");
        let time = first_of(root, &["article time[datetime]", "time[datetime]"]);
        let datetime = time.and_then(|found| found.element.attribute("datetime"));
        self.fill("published", datetime.into(), "semantic-html", "time[datetime]");
    }
}
