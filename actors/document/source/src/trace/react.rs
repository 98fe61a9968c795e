//! Checks React's claims. Version 18 gives a line, 19.1 and later a stack, and 19.0 only the owner.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::signature::{Agreement, agreement, is_distinctive};
use super::{Locations, Origin, located_by_owners};
use crate::capture::Captured;
use crate::capture::claims::{Child, Place, ReactClaim};
use crate::languages::Language;
use crate::outline::{Part, Role};
use crate::project::{Files, TagId};
use crate::served::{Original, Served, originals, path_of};

/// Each round carries what is certain one level up or down the tags.
const MAX_ROUNDS: usize = 32;

pub(super) fn locate(page: &Captured, served: &Served, files: &Files) -> Locations {
    let claims = &page.claims.react[..];
    let checker = Checker { files, claims, by_scope: OnceCell::new() };
    let (originals, mut by_line) = (mapped_frames(claims, served, files), checker.by_line());
    let origin = |(index, claim): (usize, &ReactClaim)| match (originals[index], by_line.remove(&index)) {
        (_, Some(origin)) => origin,
        _ if claim.library => Origin::Library,
        (Original::OutsideProject, _) => Origin::Library,
        (Original::In(file, offset), _) => offset
            .and_then(|offset| checker.at_offset(claim, file, offset))
            .unwrap_or_else(|| checker.by_owner(claim, Some(file))),
        (Original::Unknown, _) => checker.by_owner(claim, None),
    };
    let mut origins: Vec<Origin> = claims.iter().enumerate().map(origin).collect();
    for _ in 0..MAX_ROUNDS {
        if !checker.narrow(&mut origins) {
            break;
        }
    }
    let located = |(index, claim): (usize, &ReactClaim)| {
        let owners = std::iter::successors(Some(index), |&inner| {
            claims[inner].owner.filter(|&owner| owner < claims.len())
        });
        Some((
            *page.elements.get(&claim.node?)?,
            located_by_owners(files, owners.map(|claim| &origins[claim])),
        ))
    };
    claims.iter().enumerate().filter_map(located).collect()
}

fn mapped_frames(claims: &[ReactClaim], served: &Served, files: &Files) -> Vec<Original> {
    let mut by_module = BTreeMap::<&str, (Vec<usize>, Vec<(u32, u32)>)>::new();
    for (index, claim) in claims.iter().enumerate() {
        if let Some(frame) = &claim.frame {
            let (indexes, places) = by_module.entry(&frame.module).or_default();
            indexes.push(index);
            places.push((frame.line, frame.column));
        }
    }
    // Vite stamps a module's URL at each hot reload, and serves the newest code under them all.
    let stamp =
        |module: &str| module.split(['?', '&']).find_map(|pair| pair.strip_prefix("t=")?.parse::<u64>().ok());
    let mut newest = HashMap::<&str, Option<u64>>::new();
    for &module in by_module.keys() {
        let known = newest.entry(path_of(module)).or_default();
        *known = stamp(module).max(*known);
    }
    let mut mapped = vec![Original::Unknown; claims.len()];
    for (module, (indexes, places)) in by_module {
        let is_stale = stamp(module) < newest[path_of(module)];
        for (index, original) in indexes.into_iter().zip(originals(module, &places, served, files)) {
            mapped[index] = match original {
                Original::In(file, _) if is_stale => Original::In(file, None),
                _ => original,
            };
        }
    }
    mapped
}

struct Checker<'a> {
    files: &'a Files<'a>,
    claims: &'a [ReactClaim],
    /// The project's JSX, by the name of each function around it. Under no name is all outside any.
    by_scope: OnceCell<HashMap<&'a str, Vec<TagId>>>,
}

impl<'a> Checker<'a> {
    fn agreement(&self, tag: TagId, claim: &ReactClaim) -> Option<Agreement> {
        agreement(self.files, tag, claim, self.claims)
    }

    fn at_offset(&self, claim: &ReactClaim, file: usize, offset: usize) -> Option<Origin> {
        let text = self.files[file].text;
        let is_on_name =
            |start: usize| text.get(start..offset).is_some_and(|before| !before.contains([' ', '\n', '>']));
        let (id, tag) = self.files.tags(file).filter(|(_, tag)| tag.start_tag.contains(&offset)).last()?;
        let agreement = self.agreement(id, claim).filter(|_| is_on_name(tag.start_tag.start))?;
        // React reuses a fiber for any tag of the same type in the same place, and keeps the first one's stack.
        let is_returned = |id: TagId| {
            let outline = self.files[file].outline();
            outline.ancestors(id.tag).all(|outer| outline.tags[outer].role == Role::Fragment)
        };
        if claim.current || !is_returned(id) {
            return Some(Origin::Certain(id));
        }
        let rivals = self.files.tags(file).filter(|&(other, rival)| {
            let is_sibling = rival.parent.is_some() && rival.parent == tag.parent;
            let is_alike = rival.name == tag.name && rival.scope == tag.scope && !is_sibling;
            other == id || (is_alike && is_returned(other) && self.agreement(other, claim) >= Some(agreement))
        });
        let tags: Vec<_> = rivals.map(|(id, _)| id).collect();
        Some(if tags == [id] { Origin::Certain(id) } else { Origin::Uncertain(tags) })
    }

    /// For a claim with no position, or a stale one: the tags in the function that rendered it.
    fn by_owner(&self, claim: &ReactClaim, frame_file: Option<usize>) -> Origin {
        let owner = claim.owner.and_then(|owner| self.claims.get(owner)?.definition.as_ref());
        if frame_file.is_none() && owner.is_some_and(|owner| !owner.compiled) {
            return Origin::Library;
        }
        let name = owner.map_or("", |owner| &owner.name);
        let mut homes = owner
            .and_then(|owner| owner.file.as_ref())
            .map(|file| self.files.named(file))
            .unwrap_or_default();
        homes.extend(frame_file.filter(|file| !homes.contains(file)));
        let in_homes = || homes.iter().flat_map(|&file| self.files.tags(file));
        let in_function = in_homes().filter(|(_, tag)| tag.scope.iter().any(|scope| **scope == *name));
        let mut origin = self.best_of(claim, in_function.map(|(id, _)| id), true);
        if origin == Origin::Uncertain(Vec::new()) {
            origin = match homes.is_empty() {
                true => self.best_of(
                    claim,
                    self.by_scope().get(name).into_iter().flatten().copied(),
                    owner.is_some(),
                ),
                // An arrow function given to `memo` or `forwardRef` has no name, or one that a tool made up.
                false => self.best_of(
                    claim,
                    in_homes().map(|(id, _)| id),
                    name.is_empty() || name.starts_with("_c"),
                ),
            };
        }
        // A package of the workspace is compiled like the app, and may lie outside the project.
        let is_outside = homes.is_empty() && owner.is_none_or(|owner| owner.file.is_some());
        if is_outside && origin == Origin::Uncertain(Vec::new()) { Origin::Library } else { origin }
    }

    fn by_scope(&self) -> &HashMap<&'a str, Vec<TagId>> {
        self.by_scope.get_or_init(|| {
            let mut by_scope = HashMap::<&str, Vec<TagId>>::new();
            let scripts =
                self.files.searched().filter(|(_, file)| matches!(file.language, Some(Language::Script(_))));
            for (id, tag) in scripts.flat_map(|(file, _)| self.files.tags(file)) {
                for name in tag.scope.iter().map(|name| &**name).chain(tag.scope.is_empty().then_some("")) {
                    by_scope.entry(name).or_default().push(id);
                }
            }
            by_scope
        })
    }

    /// Unless the claim is `known_among` the tags, one that agrees with it must also be distinctive.
    fn best_of(&self, claim: &ReactClaim, tags: impl Iterator<Item = TagId>, known_among: bool) -> Origin {
        let is_namesake = |id| self.files.tag(id).name.rsplit('.').next() == Some(claim.name.as_str());
        let mut agreeing: Vec<_> =
            tags.filter_map(|id| Some((id, (is_namesake(id), self.agreement(id, claim)?)))).collect();
        let best = agreeing.iter().map(|&(_, rank)| rank).max();
        agreeing.retain(|&(_, rank)| Some(rank) == best);
        agreeing.dedup();
        match agreeing[..] {
            [(id, (is_namesake, agreement))]
                if is_distinctive(self.files, id)
                    || (known_among && (is_namesake || agreement == Agreement::Exact))
                    || (is_namesake && claim.component) =>
            {
                Origin::Certain(id)
            }
            _ => Origin::Uncertain(agreeing.into_iter().map(|(id, _)| id).collect()),
        }
    }

    /// React 18's lines may all be too high by the length of a preamble that the dev server added.
    fn by_line(&self) -> HashMap<usize, Origin> {
        let mut by_name = BTreeMap::<&str, Vec<(usize, &Place)>>::new();
        for (index, claim) in self.claims.iter().enumerate() {
            if let Some(at) = &claim.at {
                by_name.entry(&at.file).or_default().push((index, at));
            }
        }
        let mut origins = HashMap::new();
        for (name, places) in by_name {
            match self.files.named(name)[..] {
                [] => origins.extend(places.iter().map(|&(index, _)| (index, Origin::Library))),
                [file] => origins.extend(self.by_shifted_line(file, &places)),
                _ => {}
            }
        }
        origins
    }

    fn by_shifted_line(&self, file: usize, places: &[(usize, &Place)]) -> Vec<(usize, Origin)> {
        let shift = |id: TagId, at: &Place| {
            at.line.checked_sub(self.files[file].line_of(self.files.tag(id).start_tag.start))
        };
        let agreeing = |index: usize| {
            self.files
                .tags(file)
                .map(|(id, _)| id)
                .filter(move |&id| self.agreement(id, &self.claims[index]).is_some())
        };
        let is_in_column = |id: TagId, at: &Place| self.files.position(id).column == at.column;
        let mut explained = BTreeMap::<usize, BTreeSet<(usize, usize, bool)>>::new();
        for &(index, at) in places {
            for id in agreeing(index) {
                let Some(places) = shift(id, at).map(|shift| explained.entry(shift).or_default()) else {
                    continue;
                };
                places.extend([(at.line, at.column, false), (at.line, at.column, is_in_column(id, at))]);
            }
        }
        let most = explained.values().map(BTreeSet::len).max();
        explained.retain(|_, places| Some(places.len()) == most);
        let origin = |&(index, at): &(usize, &Place)| {
            let mut tags: Vec<_> = agreeing(index)
                .filter(|&id| shift(id, at).is_some_and(|shift| explained.contains_key(&shift)))
                .collect();
            if tags.iter().any(|&id| is_in_column(id, at)) {
                tags.retain(|&id| is_in_column(id, at));
            }
            (index, self.best_of(&self.claims[index], tags.into_iter(), true))
        };
        places.iter().map(origin).collect()
    }

    /// A tag says which tags its children are, and a child which tag its parent is. Returns whether it
    /// learnt anything.
    fn narrow(&self, origins: &mut [Origin]) -> bool {
        let mut has_learnt = false;
        for (index, claim) in self.claims.iter().enumerate() {
            for (slot, child) in claim.children.iter().enumerate() {
                let &Some(Child::Claim(child)) = child else { continue };
                let Some(inner) = self.claims.get(child).filter(|inner| inner.owner == claim.owner) else {
                    continue;
                };
                let written_in = |parent: TagId| match &self.files.tag(parent).parts {
                    parts if parts.len() != claim.children.len() => None,
                    parts => {
                        if let Part::Tag(tag) = parts[slot] {
                            Some(TagId { tag, ..parent })
                        } else {
                            None
                        }
                    }
                };
                let learnt = match (&origins[index], &origins[child]) {
                    (&Origin::Certain(parent), Origin::Uncertain(_)) => written_in(parent)
                        .filter(|&tag| self.agreement(tag, inner).is_some())
                        .map(|tag| (child, tag)),
                    (Origin::Uncertain(parents), &Origin::Certain(tag)) => parents
                        .iter()
                        .find(|&&parent| written_in(parent) == Some(tag))
                        .map(|&parent| (index, parent)),
                    _ => None,
                };
                if let Some((claim, tag)) = learnt {
                    (origins[claim], has_learnt) = (Origin::Certain(tag), true);
                }
            }
        }
        has_learnt
    }
}
