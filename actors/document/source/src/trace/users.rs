//! Works out where a component is used, for Astro and older Svelte, which do not say.

use std::collections::{HashMap, HashSet};

use agentic_html_engine::{NodeId, NodeKind, Tree};

use super::{Locations, MAX_USERS};
use crate::languages::{Dialect, Language};
use crate::outline::{Role, Usage};
use crate::project::{Files, TagId};
use crate::spelling::essence;

pub(super) fn infer(tree: &Tree, files: &Files, locations: &mut Locations) {
    let is_component = |file: usize| {
        matches!(files[file].language, Some(Language::Markup(Dialect::Astro | Dialect::Svelte)))
    };
    let in_use: HashSet<usize> = locations.values().filter_map(|located| Some(located.tag?.file)).collect();
    let mut uses = HashMap::<usize, Vec<TagId>>::new();
    for &file in in_use.iter().filter(|&&file| is_component(file)) {
        for import in &files[file].outline().imports {
            let [used] = files.imported(file, &import.from)[..] else { continue };
            let tags = files.tags(file).filter(|(_, tag)| Some(&tag.name) == import.name.as_ref());
            uses.entry(used).or_default().extend(tags.map(|(id, _)| id));
        }
    }
    for element in tree.elements() {
        let Some(tag) = locations
            .get(&element)
            .filter(|located| located.users.is_empty())
            .and_then(|located| located.tag)
        else {
            continue;
        };
        let mut users = Vec::new();
        let (mut inner, mut root) = (tag, element);
        while let Some(candidates) = uses.get(&inner.file).filter(|_| users.len() < MAX_USERS) {
            // The outermost element that this use of the component made.
            let outermost = element_around(files, inner).last();
            let made = outermost.and_then(|tag| {
                tree.ancestors(root)
                    .find(|outer| locations.get(outer).is_some_and(|outer| outer.tag == Some(tag)))
            });
            root = made.unwrap_or(root);
            let mut possible =
                candidates.iter().filter(|&&user| may_have_made(tree, files, locations, user, root));
            let (Some(&user), None) = (possible.next(), possible.next()) else { break };
            users.push(user);
            inner = user;
        }
        locations.entry(element).or_default().users = users;
    }
}

/// The element tags around a tag, innermost first.
fn element_around<'a>(files: &'a Files, id: TagId) -> impl Iterator<Item = TagId> + 'a {
    let around = files[id.file].outline().ancestors(id.tag).map(move |tag| TagId { tag, ..id });
    around.filter(|&outer| files.tag(outer).role == Role::Element)
}

/// The use must be in the right element, and what it is given to show must be there.
fn may_have_made(tree: &Tree, files: &Files, locations: &Locations, user: TagId, root: NodeId) -> bool {
    let from_its_file = |node| locations.get(&node)?.tag.filter(|tag| tag.file == user.file);
    let outline = files[user.file].outline();
    let texts = tree.subtree(root).filter(|&node| tree.kind(node) == NodeKind::Text);
    let shown =
        || texts.clone().flat_map(|node| essence(tree.value(node))).map(|(_, c)| c).collect::<String>();
    let mut given = outline
        .phrases
        .iter()
        .filter(|phrase| phrase.tag == Some(user.tag) && phrase.usage == Usage::Content);
    let inside = tree.subtree(root).find_map(from_its_file);
    tree.ancestors(root).find_map(from_its_file) == element_around(files, user).next()
        && inside.is_none_or(|inside| outline.ancestors(inside.tag).any(|outer| outer == user.tag))
        && given
            .next()
            .is_none_or(|phrase| shown().contains(&essence(&phrase.text).map(|(_, c)| c).collect::<String>()))
}
