//! Matches what each Vue component's template made with that template.

use std::cell::Cell;
use std::collections::HashMap;

use super::{Locations, Origin, located_by_owners};
use crate::capture::Captured;
use crate::capture::claims::{Child, VueClaim};
use crate::outline::Role;
use crate::project::Files;
use crate::structure::{Index, Item, Known, Node, name_key, solve};

pub(super) fn locate(page: &Captured, files: &Files, work: &Cell<usize>) -> Locations {
    let claims = &page.claims.vue[..];
    let mut origins = vec![Origin::Library; claims.len()];
    let (mut indexes, mut is_listed) = (HashMap::new(), vec![false; claims.len()]);
    for component in claims {
        let [file] = component.file.as_ref().map(|name| files.named(name)).unwrap_or_default()[..] else {
            continue;
        };
        let (mut nodes, listed) = template_nodes(component, claims, &mut is_listed);
        let template = files.tags(file).find(|(_, tag)| tag.role == Role::Fragment && tag.name == "template");
        // What a render function or Pug makes is located at the component's use.
        let Some((template, _)) = template.filter(|_| files.tags(file).nth(1).is_some()) else { continue };
        nodes[0].known = Known::Tag(template);
        let index = indexes.entry(file).or_insert_with(|| Index::new(files, [file]));
        for (claim, verdict) in listed.into_iter().zip(solve(index, &nodes, work).into_iter().skip(1)) {
            origins[claim] = verdict.certain().map_or(Origin::Uncertain(verdict.tags), Origin::Certain);
        }
    }
    let located = |(index, claim): (usize, &VueClaim)| {
        let owners =
            std::iter::successors(Some(index), |&inner| claims[inner].owner.filter(|&owner| owner < inner));
        Some((
            *page.elements.get(&claim.node?)?,
            located_by_owners(files, owners.map(|claim| &origins[claim])),
        ))
    };
    claims.iter().enumerate().filter_map(located).collect()
}

/// The first node stands for the template. Also gives the claim of each node after it.
fn template_nodes<'a>(
    component: &'a VueClaim,
    claims: &'a [VueClaim],
    is_listed: &mut [bool],
) -> (Vec<Node<'a>>, Vec<usize>) {
    let (mut nodes, mut listed) = (vec![Node::default()], Vec::<usize>::new());
    let mut parent = 0;
    while parent < nodes.len() {
        let children = if parent == 0 { &component.template } else { &claims[listed[parent - 1]].children };
        for child in children {
            match *child {
                Child::Text(ref text) => nodes[parent].push_text(text),
                Child::Claim(claim) if is_listed.get(claim) == Some(&false) => {
                    is_listed[claim] = true;
                    listed.push(claim);
                    nodes[parent].items.push(Item::Node(listed.len()));
                    nodes.push(node_of(&claims[claim]));
                }
                Child::Claim(_) => {}
            }
        }
        parent += 1;
    }
    (nodes, listed)
}

fn node_of(claim: &VueClaim) -> Node<'_> {
    let is_listener =
        |name: &str| name.strip_prefix("on").is_some_and(|event| event.starts_with(char::is_uppercase));
    let is_attribute =
        |name: &str| !is_listener(name) && !matches!(name, "key" | "ref" | "ref_for" | "ref_key");
    let attributes = claim
        .props
        .iter()
        .filter(|(name, _)| is_attribute(name))
        .map(|(name, value)| (&**name, value.as_deref()));
    let names = claim.names.iter().take(8).map(|name| name_key(name)).collect();
    Node { is_component: claim.component, ..Node::new(names, attributes) }
}
