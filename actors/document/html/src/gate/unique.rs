//! SELECTOR_UNIQUE: new markup must not take the id or class that a patch found its element by.

use std::collections::HashSet;
use std::iter::once;

use super::{Attempt, Batch};
use crate::selector::SelectorKeys;
use crate::text::abridge;
use crate::{Action, Document, NodeId, Tree, lookup};

pub(super) fn duplicated_keys(
    batch: &Batch,
    new: &Document,
    attempt: &Attempt,
) -> impl Iterator<Item = String> {
    // Most new markup has no id or class at all, which settles the matter without a search.
    let tree = new.written();
    let fresh: Vec<NodeId> = match &attempt.comparison {
        Ok(fresh) => fresh.iter().map(|fresh| fresh.element).collect(),
        Err(_) => tree.elements().collect(),
    };
    let names: HashSet<String> =
        fresh.into_iter().flat_map(|id| names_of(tree, id)).map(str::to_ascii_lowercase).collect();

    let stays = |&&index: &&usize| !matches!(batch.patches[index].action, Action::Delete | Action::Replace);
    let selectors = batch.applied.iter().filter(stays).flat_map(|&index| {
        let patch = &batch.patches[index];
        let destination = patch.destination.as_ref().filter(|_| patch.action == Action::Move);
        (!patch.all)
            .then_some(&patch.selector)
            .into_iter()
            .chain(destination)
            .map(move |selector| (index, selector))
    });
    let mut checked = HashSet::new();
    selectors.filter_map(move |(index, selector)| {
        let keys = (!names.is_empty() && checked.insert(selector)).then(|| SelectorKeys::of(selector))??;
        keys.ids.iter().chain(&keys.classes).find(|key| names.contains(&key.to_ascii_lowercase()))?;
        let (key, matches) = keys_of(batch.old, selector, &keys, new).into_iter().find_map(|key| {
            let matches = lookup::select(new, &key).ok().filter(|matches| matches.len() > 1)?;
            (lookup::select(batch.old, &key).ok()?.len() == 1).then_some((key, matches))
        })?;
        let [first, second] = [0, 1].map(|nth| new.tree().line_of(new.tree().span(matches[nth]).start));
        Some(format!(
            "{} relies on `{}` naming one element, and the result has {}, at lines {first} and {second}. Give \
             the new element another id or class, or name the target by its position.",
            batch.label(index),
            abridge(&key, 80),
            matches.len(),
        ))
    })
}

/// The parts of a selector that may be what makes it unique, each as a selector of its own.
fn keys_of(old: &Document, selector: &str, keys: &SelectorKeys, new: &Document) -> Vec<String> {
    let tree = old.tree();
    // With a position in it, the whole selector may come to match more because siblings shifted.
    let is_ambiguous = !selector.to_ascii_lowercase().contains(":nth-of-type(")
        && lookup::select(new, selector).is_ok_and(|matches| matches.len() > 1);
    let mut parts: Vec<String> = keys.ids.iter().map(|id| format!("#{}", escaped(id))).collect();
    for element in
        lookup::resolve(old, selector).into_iter().flat_map(|id| once(id).chain(tree.ancestors(id)))
    {
        let has = |key: &&String| classes(tree, element).any(|class| class.eq_ignore_ascii_case(key));
        let classes: String =
            keys.classes.iter().filter(has).map(|class| format!(".{}", escaped(class))).collect();
        if !classes.is_empty() {
            parts.push(escaped(tree.name(element)) + &classes);
            parts.extend(is_ambiguous.then_some(classes));
        }
    }
    parts.extend(is_ambiguous.then(|| selector.to_owned()));
    parts
}

fn classes(tree: &Tree, element: NodeId) -> impl Iterator<Item = &str> {
    tree.attribute(element, "class").unwrap_or_default().split_ascii_whitespace()
}

fn names_of(tree: &Tree, element: NodeId) -> impl Iterator<Item = &str> {
    classes(tree, element).chain(tree.attribute(element, "id"))
}

fn escaped(name: &str) -> String {
    let mut css = String::new();
    cssparser::serialize_identifier(name, &mut css).expect("a string accepts any write");
    css
}
