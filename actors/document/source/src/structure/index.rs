//! The tags of some files, arranged for finding those that a node may come from.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::Node;
use super::likeness::{full_likeness, name_key};
use super::pattern::{Item, Pattern, Score, worth};
use crate::outline::{Outline, Part, Role, Tag};
use crate::project::{Files, TagId};
use crate::spelling::essence;

const MISSING_TAG: Score = -8;
/// Paragraphs are many and alike, so they are told apart by so many of their first letters.
const OPENING_LEN: usize = 6;

pub(crate) struct Index<'a> {
    pub(super) files: &'a Files<'a>,
    by_name: HashMap<(String, String), Vec<TagId>>,
    /// The tags that may make an element of any name.
    nameless: Vec<TagId>,
    components: Vec<TagId>,
    facts: HashMap<usize, Facts>,
    /// The text of the page's first `h1`.
    pub heading: String,
}

struct Facts {
    /// For each tag, the evidence that its element would give.
    weights: Vec<Score>,
    /// For each tag, the fragment at whose top level it is.
    fragments: Vec<Option<usize>>,
    tag_patterns: Vec<OnceCell<Pattern>>,
    fragment_patterns: Vec<OnceCell<Pattern>>,
}

impl<'a> Index<'a> {
    pub(crate) fn new(files: &'a Files<'a>, chosen: impl IntoIterator<Item = usize>) -> Self {
        let mut index = Self {
            files,
            by_name: HashMap::new(),
            nameless: Vec::new(),
            components: Vec::new(),
            facts: HashMap::new(),
            heading: String::new(),
        };
        for file in chosen {
            let outline = files[file].outline();
            index.facts.insert(file, Facts::of(outline));
            for (id, tag) in files.tags(file) {
                match tag.role {
                    Role::Fragment => continue,
                    Role::Component => index.components.push(id),
                    Role::Dynamic => index.nameless.push(id),
                    Role::Generator if tag.name.is_empty() => index.nameless.push(id),
                    _ => {}
                }
                index.by_name.entry((name_key(&tag.name), opening(tag, outline))).or_default().push(id);
            }
        }
        index
    }

    pub(super) fn has(&self, file: usize) -> bool {
        self.facts.contains_key(&file)
    }

    pub(super) fn candidates(&self, node: &Node) -> Vec<TagId> {
        let letters =
            node.items.iter().map_while(|item| if let Item::Letter(c) = item { Some(c) } else { None });
        let openings = [String::new(), letters.take(OPENING_LEN).collect()];
        let keys =
            node.names.iter().flat_map(|name| openings.iter().map(|opening| (name.clone(), opening.clone())));
        let mut tags: Vec<TagId> =
            keys.filter_map(|key| self.by_name.get(&key)).flatten().chain(&self.nameless).copied().collect();
        tags.extend(self.components.iter().filter(|_| node.is_component));
        tags.sort_unstable();
        tags.dedup();
        tags
    }

    /// A file whose front matter has the page's title is likely to have its body too.
    pub(super) fn title_evidence(&self, file: usize) -> Score {
        let phrases = &self.files[file].outline().phrases;
        let title =
            phrases.iter().find(|phrase| phrase.tag.is_none() && phrase.key.as_deref() == Some("title"));
        title.filter(|title| title.text == self.heading).map_or(0, |title| worth(title.text.len()))
    }

    pub(super) fn fragment_of(&self, id: TagId) -> Option<usize> {
        self.facts[&id.file].fragments[id.tag]
    }

    pub(super) fn tag_pattern(&self, id: TagId) -> &Pattern {
        self.facts[&id.file].tag_patterns[id.tag]
            .get_or_init(|| self.compile(id.file, &self.files.tag(id).parts))
    }

    pub(super) fn fragment_pattern(&self, file: usize, fragment: usize) -> &Pattern {
        let parts = &self.files[file].outline().fragments[fragment];
        self.facts[&file].fragment_patterns[fragment].get_or_init(|| self.compile(file, parts).anywhere())
    }

    fn compile(&self, file: usize, parts: &[Part]) -> Pattern {
        Pattern::new(parts, self.files[file].outline(), &|tag| MISSING_TAG - self.facts[&file].weights[tag])
    }
}

/// The first letters of a tag that has little else to know it by.
fn opening(tag: &Tag, outline: &Outline) -> String {
    let Some(&Part::Phrase(phrase)) = tag.parts.first() else { return String::new() };
    let letters: String = essence(&outline.phrases[phrase].text).map(|(_, c)| c).take(OPENING_LEN).collect();
    let has_more = tag.attribute("id").or(tag.attribute("class")).is_some();
    if has_more || letters.chars().count() < OPENING_LEN { String::new() } else { letters }
}

impl Facts {
    fn of(outline: &Outline) -> Self {
        let mut weights = vec![0; outline.tags.len()];
        for (index, tag) in outline.tags.iter().enumerate().rev() {
            let inner = tag.parts.iter().map(|part| match *part {
                Part::Tag(inner) => weights[inner],
                Part::Phrase(phrase) => worth(outline.phrases[phrase].text.len()),
                _ => 0,
            });
            weights[index] = inner.fold(full_likeness(tag), Score::saturating_add).min(1 << 12);
        }
        let mut fragments = vec![None; outline.tags.len()];
        for (fragment, parts) in outline.fragments.iter().enumerate() {
            Part::visit(parts, &mut |part| {
                if let Part::Tag(tag) = *part {
                    fragments[tag] = Some(fragment);
                }
            });
        }
        let cells = |count| std::iter::repeat_with(OnceCell::new).take(count).collect();
        Self {
            weights,
            fragments,
            tag_patterns: cells(outline.tags.len()),
            fragment_patterns: cells(outline.fragments.len()),
        }
    }
}
