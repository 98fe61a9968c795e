//! Checks the places that Svelte and Astro stamp on elements.

use std::collections::HashMap;

use agentic_html_engine::NodeId;

use super::MAX_USERS;
use crate::capture::Captured;
use crate::capture::claims::Place;
use crate::languages::Language;
use crate::outline::{Role, Tag, is_plumbing};
use crate::project::{Files, TagId};
use crate::structure::{Known, Node, is_alike};

#[derive(Default)]
pub(super) struct Stamped {
    /// `Foreign` if its tag is in a package.
    pub known: Known,
    pub users: Vec<TagId>,
}

pub(super) fn check<'a>(
    page: &Captured,
    files: &Files,
    node_of: impl Fn(NodeId) -> Node<'a>,
) -> HashMap<NodeId, Stamped> {
    let mut names = HashMap::<&str, Vec<usize>>::new();
    for place in
        page.claims.stamps.iter().flat_map(|stamp| stamp.users.iter().take(MAX_USERS).chain([&stamp.at]))
    {
        names.entry(&place.file).or_insert_with(|| files.named(&place.file));
    }
    // The places in Markdown are those of the markup that it was turned into.
    let is_markdown = |file: usize| matches!(files[file].language, Some(Language::Markdown { .. }));
    let tag_at = |place: &Place, fits: &dyn Fn(&Tag) -> bool| {
        let in_file = |&file: &usize| {
            let offset = files[file].offset(place.line, place.column).filter(|_| !is_markdown(file))?;
            // Svelte points at the `<`, and Astro anywhere up to just past the `>`.
            let at_start = files.tags(file).filter(|(_, tag)| tag.start_tag.start == offset);
            let within = files
                .tags(file)
                .filter(|(_, tag)| tag.start_tag.start < offset && offset <= tag.start_tag.end);
            let mut tags = match place.file.ends_with(".astro") {
                true => within.collect::<Vec<_>>(),
                false => at_start.collect(),
            };
            tags.pop().filter(|(_, tag)| fits(tag)).map(|(id, _)| id)
        };
        let mut found = names[&*place.file].iter().filter_map(in_file);
        found.next().filter(|_| found.next().is_none())
    };

    let mut stamped = HashMap::new();
    // For each file, by how many its stamps that hold outnumber those that do not.
    let mut credit = HashMap::<usize, isize>::new();
    for stamp in &page.claims.stamps {
        let tree = page.document.tree();
        let Some(&element) =
            page.elements.get(&stamp.node).filter(|&&element| !is_plumbing(tree.name(element)))
        else {
            continue;
        };
        let (name, node) = (tree.name(element), node_of(element));
        let fits = |tag: &Tag| {
            (tag.role != Role::Element || tag.name.eq_ignore_ascii_case(name)) && is_alike(tag, &node)
        };
        let known = match (tag_at(&stamp.at, &fits), &names[&*stamp.at.file][..]) {
            (Some(tag), _) => {
                *credit.entry(tag.file).or_default() += 1;
                Known::Tag(tag)
            }
            (None, []) if stamp.at.file.contains("node_modules") && !stamp.users.is_empty() => Known::Foreign,
            (None, &[file]) if is_markdown(file) => Known::File(file),
            (None, named) => {
                named.iter().for_each(|&file| *credit.entry(file).or_default() -= 1);
                Known::Nothing
            }
        };
        let users = stamp
            .users
            .iter()
            .take(MAX_USERS)
            .filter_map(|user| tag_at(user, &|tag| tag.role == Role::Component));
        stamped.insert(element, Stamped { known, users: users.collect() });
    }
    // Where most are off, as after a preprocessor, the rest hold only by chance.
    for stamp in stamped.values_mut() {
        if matches!(stamp.known, Known::Tag(tag) if credit[&tag.file] <= 0) {
            stamp.known = Known::Nothing;
        }
    }
    stamped
}
