//! The changes that several patches make to one version of a sheet.

use std::collections::BTreeMap;

use crate::{Change, Cut, Sheet};

/// Changes that do not collide. All are to the same sheet, and each is known by its patch's number.
#[derive(Debug, Default)]
pub struct Batch {
    pub(crate) changes: Vec<(usize, Change)>,
    /// The patch behind each cut, by start and end.
    claims: BTreeMap<(usize, usize), usize>,
}

/// An earlier patch rewrites or removes what this one touches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Overlap {
    pub patch: usize,
    pub offset: usize,
}

impl Batch {
    /// Takes all of a patch's changes, or none.
    pub fn admit(&mut self, patch: usize, changes: Vec<Change>) -> Result<(), Overlap> {
        let ranges = || changes.iter().flat_map(|change| &change.cuts).map(|cut| cut.range.clone());
        for range in ranges() {
            // Claims are disjoint, so the last that starts before this ends is the one that reaches furthest.
            let nearest = self.claims.range(..(range.end, 0)).next_back();
            if let Some((&(offset, _), &patch)) = nearest.filter(|((_, end), _)| range.start < *end) {
                return Err(Overlap { patch, offset });
            }
        }
        self.claims.extend(ranges().map(|range| ((range.start, range.end), patch)));
        self.changes.extend(changes.into_iter().map(|change| (patch, change)));
        Ok(())
    }

    /// The cuts that change something, in source order, each with its patch.
    pub fn cuts<'a>(&'a self, old: &Sheet) -> impl Iterator<Item = (usize, &'a Cut)> + use<'a> {
        self.ordered(old).into_iter().map(|(change, cut)| (self.changes[change].0, cut))
    }

    /// The text with every cut made.
    pub fn apply(&self, old: &Sheet) -> String {
        let (mut text, mut at) = (String::with_capacity(old.text().len() + 1024), 0);
        for (_, cut) in self.ordered(old) {
            text.extend([&old.text()[at..cut.range.start], &cut.text]);
            at = cut.range.end;
        }
        text + &old.text()[at..]
    }

    /// As [`Self::cuts`], each with the index of its change.
    pub(crate) fn ordered(&self, old: &Sheet) -> Vec<(usize, &Cut)> {
        let mut cuts = Vec::new();
        for (index, (_, change)) in self.changes.iter().enumerate() {
            cuts.extend(change.cuts.iter().filter(|cut| cut.alters(old)).map(|cut| (index, cut)));
        }
        cuts.sort_by_key(|&(index, cut)| (cut.range.start, cut.range.end, self.changes[index].1.slot));
        cuts
    }
}

impl Cut {
    pub fn alters(&self, old: &Sheet) -> bool {
        old.text()[self.range.clone()] != self.text
    }
}
