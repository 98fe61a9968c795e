//! Matches the page with the project's templates, Markdown, Svelte and Astro.

use std::cell::Cell;

use agentic_html_engine::{NodeId, NodeKind, Tree};

use super::stamps::Stamped;
use super::{Kind, Located, Locations, stamps, users};
use crate::capture::Captured;
use crate::languages::{Dialect, Language};
use crate::outline::{Role, is_heading, is_plumbing};
use crate::project::{Files, TagId};
use crate::spelling::collapse;
use crate::structure::{Index, Item, Known, Node, name_key, solve};

/// Adds the elements that React and Vue have not spoken for.
pub(super) fn locate(page: &Captured, files: &Files, work: &Cell<usize>, locations: &mut Locations) {
    let tree = page.document.tree();
    let mut stamped = stamps::check(page, files, |element| node_of(tree, element));
    let (mut nodes, mut elements) =
        (vec![Node { known: Known::Foreign, ..Node::default() }], vec![NodeId::DOCUMENT]);
    let mut parent = 0;
    while let Some(&element) = elements.get(parent) {
        for child in tree.children(element) {
            match tree.kind(child) {
                NodeKind::Text => nodes[parent].push_text(tree.value(child)),
                NodeKind::Element if !is_plumbing(tree.name(child)) => {
                    let stamp = stamped.get(&child).map(|stamp| stamp.known).unwrap_or_default();
                    // What a framework mounted is no part of the markup around it.
                    let is_mounted = locations.contains_key(&child);
                    let known = if is_mounted { Known::Foreign } else { stamp };
                    nodes[parent].items.extend((!is_mounted).then_some(Item::Node(elements.len())));
                    nodes.push(Node { known, ..node_of(tree, child) });
                    elements.push(child);
                }
                _ => {}
            }
        }
        parent += 1;
    }

    let is_markup = |language| {
        matches!(
            language,
            Some(
                Language::Markup(Dialect::Template | Dialect::Svelte | Dialect::Astro)
                    | Language::Markdown { .. }
            )
        )
    };
    let mut index = Index::new(
        files,
        files.searched().filter(|(_, file)| is_markup(file.language)).map(|(file, _)| file),
    );
    let heading = tree.elements().find(|&element| tree.name(element) == "h1");
    let texts = heading.into_iter().flat_map(|heading| tree.subtree(heading)).map(|node| tree.value(node));
    index.heading = collapse(&texts.collect::<String>());
    let verdicts = solve(&index, &nodes, work);
    for (element, verdict) in elements.into_iter().zip(verdicts).skip(1) {
        if locations.contains_key(&element) {
            continue;
        }
        let Stamped { known, mut users } = stamped.remove(&element).unwrap_or_default();
        let around = tree.parent(element).and_then(|parent| locations.get(&parent));
        // The link that Markdown's compiler adds to a heading comes from the heading.
        let is_maker = |tag: TagId| {
            files.tag(tag).role == Role::Generator
                || (known == Known::File(tag.file)
                    && verdict.certain().is_none()
                    && is_heading(&files.tag(tag).name))
        };
        let generator = around.filter(|around| around.tag.is_some_and(is_maker));
        // A package's component may fill its element by hand, as a chart or an editor does.
        let is_component = |tag| files.tag(tag).role == Role::Component;
        let package =
            around.filter(|around| around.kind == Kind::Component && around.tag.is_some_and(is_component));
        let located = match (generator, verdict.certain()) {
            (Some(generator), _) => Located { kind: Kind::Component, ..generator.clone() },
            (None, Some(tag)) => {
                let written = files.tag(tag);
                let is_own = written.role != Role::Implied
                    && (written.role != Role::Generator || written.name == "pre");
                Located {
                    tag: Some(tag),
                    kind: if is_own { Kind::Tag } else { Kind::Component },
                    users,
                    guesses: Vec::new(),
                }
            }
            (None, None) if known == Known::Foreign && !users.is_empty() => {
                Located { tag: Some(users.remove(0)), kind: Kind::Component, users, guesses: Vec::new() }
            }
            (None, None) if let Some(package) = package => package.clone(),
            (None, None) => {
                let mut located = Located { users, ..Located::guessed(files, &verdict.tags) };
                located.guesses.extend(verdict.holes);
                located
            }
        };
        locations.insert(element, located);
    }
    users::infer(tree, files, locations);
}

fn node_of(tree: &Tree, element: NodeId) -> Node<'_> {
    let attributes = tree.attributes(element).map(|attribute| (attribute.name, Some(attribute.value)));
    Node::new(vec![name_key(tree.name(element))], attributes)
}
