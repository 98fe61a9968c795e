//! What a file of any language can put on a page: its tags, and its phrases.

use std::ops::Range;
use std::rc::Rc;

use crate::spelling::Spelling;

#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub tags: Vec<Tag>,
    pub phrases: Vec<Phrase>,
    /// Markup that is put into other markup: the file's top level, a block, a macro, a slot's content.
    pub fragments: Vec<Vec<Part>>,
    pub imports: Vec<Import>,
    /// The content of each `<style>`.
    pub styles: Vec<Range<usize>>,
    /// How many syntax errors there were.
    pub faults: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Tag {
    pub name: String,
    pub role: Role,
    pub start_tag: Range<usize>,
    pub end: usize,
    pub attributes: Vec<Attribute>,
    /// It may get attributes that it does not name.
    pub spreads: bool,
    pub parent: Option<usize>,
    pub parts: Vec<Part>,
    /// In a script, the functions and variables that it is defined in, outermost first.
    pub scope: Vec<Rc<str>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Element,
    Component,
    /// Its name is computed, so it may be either.
    Dynamic,
    /// No tag, but it makes an element and all inside it: a code block, or a call that renders a field.
    Generator,
    /// An element that the parser adds, as it does `tbody`.
    Implied,
    /// JSX's `<>`.
    Fragment,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Attribute {
    pub name: String,
    pub value: Value,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Value {
    Fixed(String),
    /// With the words that it has in any case, such as the `a` of `class="a {{ b }}"`.
    Computed(Vec<String>),
}

/// A tag's content, as a regular expression.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Part {
    Tag(usize),
    Phrase(usize),
    /// Any text.
    Text,
    /// Any text and elements, from the expression at this offset.
    Hole(usize),
    Choice(Vec<Vec<Part>>),
    /// Any number of times, or not at all.
    Repeat(Vec<Part>),
}

/// A literal that could be shown as text.
#[derive(Debug, Clone)]
pub(crate) struct Phrase {
    /// Without quotes, or the white space at its ends.
    pub range: Range<usize>,
    /// Decoded, and with white space collapsed.
    pub text: String,
    pub spelling: Spelling,
    pub usage: Usage,
    /// The innermost tag that it is in, or is given to.
    pub tag: Option<usize>,
    /// The property, variable or attribute whose value it is.
    pub key: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    /// Between tags.
    Content,
    Value,
    /// Given to a function, which may show something else for it.
    Argument,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Import {
    /// What this file calls the default export.
    pub name: Option<String>,
    pub from: String,
}

impl Outline {
    /// Adds the phrase that is written in `range`, unless that is blank.
    pub(crate) fn add_phrase(
        &mut self,
        source: &str,
        range: Range<usize>,
        spelling: Spelling,
        usage: Usage,
        tag: Option<usize>,
    ) -> Option<usize> {
        let letters = spelling.letters(source, range);
        let range = letters.first()?.source.start..letters.last()?.source.end;
        let text = letters.iter().map(|letter| letter.shown).collect();
        self.phrases.push(Phrase { range, text, spelling, usage, tag, key: None });
        Some(self.phrases.len() - 1)
    }

    /// The tags around one, innermost first.
    pub(crate) fn ancestors(&self, tag: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.tags[tag].parent, |&inner| self.tags[inner].parent)
    }
}

impl Tag {
    pub(crate) fn attribute(&self, name: &str) -> Option<&Value> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| &attribute.value)
    }
}

impl Part {
    /// Calls `each` with every part that holds no others.
    pub(crate) fn visit(parts: &[Self], each: &mut impl FnMut(&Self)) {
        for part in parts {
            match part {
                Self::Choice(branches) => branches.iter().for_each(|branch| Self::visit(branch, each)),
                Self::Repeat(inner) => Self::visit(inner, each),
                _ => each(part),
            }
        }
    }
}

pub(crate) fn is_void(name: &str) -> bool {
    matches!(
        name,
        "area"
            | "base"
            | "br"
            | "col"
            | "embed"
            | "hr"
            | "img"
            | "input"
            | "link"
            | "meta"
            | "param"
            | "source"
            | "track"
            | "wbr"
    )
}

pub(crate) fn is_heading(name: &str) -> bool {
    matches!(name, "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
}

/// Elements that tools move, merge and remove so freely that they are not matched at all.
pub(crate) fn is_plumbing(name: &str) -> bool {
    matches!(name, "script" | "style" | "link" | "meta" | "base" | "noscript" | "template")
}
