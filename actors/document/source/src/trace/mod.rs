//! Where each element of a page is written, and where its words are.

mod markup;
mod react;
mod signature;
mod stamps;
mod users;
mod vue;
mod words;

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use agentic_html_engine::NodeId;

use crate::capture::Captured;
use crate::project::{Files, Position, Project, TagId};
use crate::served::Served;
use crate::structure::MAX_WORK;

const MAX_USERS: usize = 24;
const MAX_CANDIDATES: usize = 5;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Trace {
    pub source: Option<Source>,
    /// Guesses, where there is no source.
    pub candidates: Vec<Position>,
    /// Those that are certain, in the order shown. Computed text has none.
    pub literals: Vec<Literal>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub at: Position,
    pub kind: Kind,
    /// How many of the page's elements come from there.
    pub instances: usize,
    /// Where the components around it are used, innermost first.
    pub used_from: Vec<Position>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// The element's own tag.
    #[default]
    Tag,
    /// The nearest thing in the project that made it.
    Component,
}

/// One run of an element's own text, and the literal that writes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Literal {
    pub at: Position,
    /// In the file's bytes.
    pub range: Range<usize>,
    /// As shown, with white space collapsed.
    pub text: String,
    /// How many of the page's elements show it.
    pub instances: usize,
}

/// What is known of one element.
#[derive(Debug, Clone, Default)]
struct Located {
    tag: Option<TagId>,
    kind: Kind,
    users: Vec<TagId>,
    /// Each is a file and an offset.
    guesses: Vec<(usize, usize)>,
}

type Locations = HashMap<NodeId, Located>;

impl Located {
    fn guessed(files: &Files, tags: &[TagId]) -> Self {
        let guesses = tags.iter().take(MAX_CANDIDATES).map(|&tag| (tag.file, files.tag(tag).start_tag.start));
        Self { guesses: guesses.collect(), ..Self::default() }
    }
}

/// Traces every element that anything can be said of. The keys are the document's node numbers.
pub fn trace(page: &Captured, served: &Served, project: &Project) -> BTreeMap<u32, Trace> {
    let (files, work, tree) = (Files::new(project), Cell::new(MAX_WORK), page.document.tree());
    let mut locations = react::locate(page, served, &files);
    locations.extend(vue::locate(page, &files, &work));
    markup::locate(page, &files, &work, &mut locations);
    let mut literals = words::literals(tree, &files, &locations);

    let mut instances = HashMap::<TagId, usize>::new();
    locations
        .values()
        .filter_map(|located| located.tag)
        .for_each(|tag| *instances.entry(tag).or_default() += 1);
    let mut traces = BTreeMap::new();
    for element in tree.elements() {
        let mut trace = Trace { literals: literals.remove(&element).unwrap_or_default(), ..Trace::default() };
        match locations.get(&element) {
            Some(&Located { tag: Some(tag), kind, ref users, .. }) => {
                let used_from = users.iter().map(|&user| files.position(user)).collect();
                trace.source =
                    Some(Source { at: files.position(tag), kind, instances: instances[&tag], used_from });
            }
            Some(Located { guesses, .. }) if !guesses.is_empty() => {
                let guesses = guesses.iter().take(MAX_CANDIDATES);
                trace.candidates = guesses.map(|&(file, offset)| files[file].position(offset)).collect();
            }
            // Whatever made it was most likely called from the nearest tag around it.
            _ => {
                let around = tree.ancestors(element).find_map(|outer| locations.get(&outer)?.tag);
                trace.candidates.extend(around.map(|tag| files.position(tag)));
            }
        }
        if trace != Trace::default() {
            traces.insert(page.document.node_number(element), trace);
        }
    }
    traces
}

/// What is known of one use of a tag or a component.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Origin {
    Library,
    Certain(TagId),
    /// It is the project's, and may be any of these.
    Uncertain(Vec<TagId>),
}

/// From the origins of an element and of the components that own it, innermost first.
fn located_by_owners<'a>(files: &Files, chain: impl Iterator<Item = &'a Origin>) -> Located {
    // A chain may be forged to have no end.
    let mut own = chain.take(1 << 10).enumerate().filter(|(_, origin)| **origin != Origin::Library);
    let nearest = own.next();
    let certain =
        |(_, origin): (usize, &Origin)| if let Origin::Certain(tag) = origin { Some(*tag) } else { None };
    let users: Vec<TagId> = own.filter_map(certain).take(MAX_USERS).collect();
    match nearest {
        Some((depth, &Origin::Certain(tag))) => {
            let kind = if depth == 0 { Kind::Tag } else { Kind::Component };
            Located { tag: Some(tag), kind, users, guesses: Vec::new() }
        }
        Some((_, Origin::Uncertain(tags))) if !tags.is_empty() => {
            Located { users, ..Located::guessed(files, tags) }
        }
        _ => Located { users: users.clone(), ..Located::guessed(files, &users[..users.len().min(1)]) },
    }
}
