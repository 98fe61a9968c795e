//! Finds the literals that write each element's own text.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use agentic_html_engine::{NodeId, NodeKind, Tree};

use super::{Kind, Literal, Located, Locations};
use crate::languages::{Dialect, Language};
use crate::outline::{Phrase, Role, Usage, is_plumbing};
use crate::project::{Files, TagId};
use crate::spelling::{Spelling, collapse, essence};
use crate::structure::{Item, MAX_TABLE, Pattern, Reading};

/// So many of the nearest owners are read for the name that a value is shown by.
const NEAR_OWNERS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct PhraseId {
    file: usize,
    phrase: usize,
}

pub(super) fn literals(tree: &Tree, files: &Files, locations: &Locations) -> HashMap<NodeId, Vec<Literal>> {
    let finder = Finder { files, by_text: OnceCell::new() };
    let (mut found, mut instances) = (Vec::new(), HashMap::<PhraseId, usize>::new());
    for element in tree.elements().filter(|&element| !is_plumbing(tree.name(element))) {
        let unknown = Located::default();
        let runs = finder.runs(&Content::of(tree, element), locations.get(&element).unwrap_or(&unknown));
        for id in runs.iter().map(|&(id, _)| id).collect::<HashSet<_>>() {
            *instances.entry(id).or_default() += 1;
        }
        found.push((element, runs));
    }
    let literal = |(id, text): (PhraseId, String)| {
        let range = finder.phrase(id).range.clone();
        Literal { at: files[id.file].position(range.start), range, text, instances: instances[&id] }
    };
    found.into_iter().map(|(element, runs)| (element, runs.into_iter().map(literal).collect())).collect()
}

/// An element's own text and its child elements.
#[derive(Default)]
struct Content {
    text: String,
    items: Vec<Item>,
    /// Where each item is in the text.
    offsets: Vec<usize>,
}

impl Content {
    fn of(tree: &Tree, element: NodeId) -> Self {
        let mut content = Self::default();
        for child in tree.children(element) {
            if tree.kind(child) == NodeKind::Text {
                for (at, c) in essence(tree.value(child)) {
                    content.items.push(Item::Letter(c));
                    content.offsets.push(content.text.len() + at);
                }
                content.text.push_str(tree.value(child));
            } else if tree.is_element(child) && content.items.last() != Some(&Item::Node(0)) {
                content.items.push(Item::Node(0));
                content.offsets.push(content.text.len());
            }
        }
        content
    }

    fn shown(&self, items: Range<usize>) -> String {
        collapse(
            &self.text
                [self.offsets[items.start]..self.offsets.get(items.end).copied().unwrap_or(self.text.len())],
        )
    }
}

struct Finder<'a> {
    files: &'a Files<'a>,
    by_text: OnceCell<HashMap<&'a str, Vec<PhraseId>>>,
}

impl<'a> Finder<'a> {
    fn phrase(&self, id: PhraseId) -> &'a Phrase {
        &self.files[id.file].outline().phrases[id.phrase]
    }

    /// The phrases of the element's own tag, and what is found for the text between them.
    fn runs(&self, content: &Content, located: &Located) -> Vec<(PhraseId, String)> {
        if !content.items.iter().any(|item| matches!(item, Item::Letter(_))) {
            return Vec::new();
        }
        let own = located.tag.filter(|_| located.kind == Kind::Tag);
        let readings = own.and_then(|tag| {
            let pattern = Pattern::new(&self.files.tag(tag).parts, self.files[tag.file].outline(), &|_| 0);
            (pattern.work(&content.items) <= MAX_TABLE)
                .then(|| pattern.readings(&content.items, &|_, _| Some(0)).1)
        });
        let reading =
            |at: usize| match (content.items[at], readings.as_ref().map(|readings| &readings[at][..])) {
                (Item::Node(_), _) => Some(Reading::Tag(0)),
                (_, Some(&[reading])) => Some(reading),
                (_, None) => Some(Reading::Other),
                _ => None,
            };
        // A highlighter's tokens are not literals, whatever else in the project reads the same.
        let is_generated = located
            .tag
            .map(|tag| self.files.tag(tag))
            .is_some_and(|tag| tag.role == Role::Generator && !tag.name.is_empty());
        let (mut runs, mut start) = (Vec::new(), 0);
        while start < content.items.len() {
            let end = (start..content.items.len())
                .find(|&at| reading(at) != reading(start))
                .unwrap_or(content.items.len());
            let shown = content.shown(start..end);
            match (reading(start), own) {
                (Some(Reading::Phrase { phrase, first }), Some(TagId { file, .. })) if first == start => {
                    let id = PhraseId { file, phrase };
                    let phrase = self.phrase(id);
                    // Only Markdown's tools change the typography.
                    let is_shown = phrase.text == shown
                        || (phrase.spelling == Spelling::Markdown
                            && essence(&phrase.text).count() == end - start);
                    runs.extend(is_shown.then_some((id, shown)));
                }
                (Some(Reading::Other), _) if !is_generated => {
                    runs.extend(self.look_up(&shown, located).map(|id| (id, shown)));
                }
                _ => {}
            }
            start = end;
        }
        runs
    }

    fn with_text(&self, text: &str) -> &[PhraseId] {
        let by_text = self.by_text.get_or_init(|| {
            let mut by_text = HashMap::<&str, Vec<PhraseId>>::new();
            for (file, read) in self.files.searched() {
                for (phrase, written) in read.outline().phrases.iter().enumerate() {
                    by_text.entry(&written.text).or_default().push(PhraseId { file, phrase });
                }
            }
            by_text
        });
        by_text.get(text).map_or(&[], Vec::as_slice)
    }

    /// The one literal that can have given the element this text.
    fn look_up(&self, text: &str, located: &Located) -> Option<PhraseId> {
        let owners: Vec<TagId> = located.tag.into_iter().chain(located.users.iter().copied()).collect();
        let possible: Vec<PhraseId> =
            self.with_text(text).iter().copied().filter(|&id| self.may_show(id, located, &owners)).collect();
        let is_given = |id: &PhraseId| self.holder(*id).is_some_and(|tag| owners.contains(&tag));
        let is_read = |id: &PhraseId| self.is_read_by(*id, &owners);
        let sole = |keep: &dyn Fn(&PhraseId) -> bool| {
            let mut kept = possible.iter().copied().filter(keep);
            kept.next().filter(|_| kept.next().is_none())
        };
        // A message's key may read as its translation does.
        let is_message =
            |id: &PhraseId| matches!(self.files[id.file].language, Some(Language::Json | Language::Yaml));
        let is_argument = |id: &PhraseId| self.phrase(*id).usage == Usage::Argument;
        if possible.is_empty()
            || (possible.iter().any(is_message) && possible.iter().any(|id| is_given(id) && is_argument(id)))
        {
            return None;
        }
        let given = sole(&|id| is_given(id) && self.phrase(*id).usage == Usage::Content)
            .or_else(|| sole(&|id| is_given(id) && (self.phrase(*id).key.is_none() || is_read(id))));
        // Numbers and identifiers are too often computed, or come from a database.
        if given.is_some() || !text.contains(char::is_alphabetic) {
            return given;
        }
        let is_identifier = text.bytes().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase());
        let in_owners = |id: &PhraseId| owners.iter().any(|owner| owner.file == id.file);
        if let [only] = possible[..] {
            return (!is_identifier || is_read(&only) || in_owners(&only)).then_some(only);
        }
        let imports = |file: usize| {
            self.files[file]
                .outline()
                .imports
                .iter()
                .flat_map(move |import| self.files.imported(file, &import.from))
        };
        let near: HashSet<usize> =
            owners.iter().flat_map(|owner| imports(owner.file).chain([owner.file])).collect();
        let is_near = |id: &PhraseId| near.contains(&id.file);
        match possible.iter().any(is_read) {
            true => sole(&|id| is_near(id) && is_read(id)),
            false => sole(&is_near).filter(|id| in_owners(id) && !is_identifier),
        }
    }

    /// The tag that a phrase is in or is given to. A fragment only passes it on.
    fn holder(&self, id: PhraseId) -> Option<TagId> {
        let (outline, tag) = (self.files[id.file].outline(), self.phrase(id).tag?);
        let tag = [tag]
            .into_iter()
            .chain(outline.ancestors(tag))
            .find(|&tag| outline.tags[tag].role != Role::Fragment)?;
        Some(TagId { file: id.file, tag })
    }

    /// Text between tags is shown only by those tags.
    fn may_show(&self, id: PhraseId, located: &Located, owners: &[TagId]) -> bool {
        let Some(holder) = self.holder(id).filter(|_| self.phrase(id).usage == Usage::Content) else {
            return true;
        };
        let tag = self.files.tag(holder);
        let has_owners = !matches!(self.files[id.file].language, Some(Language::Markup(Dialect::Astro)));
        owners.contains(&holder)
            || located.guesses.contains(&(id.file, tag.start_tag.start))
            || (tag.role == Role::Component && (!has_owners || located.tag.is_none()))
    }

    /// Whether the element's tag, or an owner's inside the phrase's own, names the phrase's key.
    fn is_read_by(&self, id: PhraseId, owners: &[TagId]) -> bool {
        let Some(key) = &self.phrase(id).key else { return false };
        let holder = self.holder(id);
        owners.iter().take(NEAR_OWNERS).take_while(|&&owner| Some(owner) != holder).any(|&owner| {
            let (tag, text) = (self.files.tag(owner), self.files[owner.file].text);
            let start = if tag.role == Role::Element { tag.start_tag.end } else { tag.start_tag.start };
            let code = text.get(start..tag.end.min(start + 1000)).unwrap_or_default();
            let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
            code.match_indices(&**key).any(|(at, _)| {
                !code[..at].ends_with(is_in_word)
                    && !code[at + key.len()..].starts_with(|c| is_in_word(c) || c == '=')
            })
        })
    }
}
