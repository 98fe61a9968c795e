//! Finds an element again when nobody knows where it went.
//!
//! A likeness counts only if it singles out one element in each version. Were it unique in the new one
//! alone, that might be a twin which outlived the element.

use super::{Revision, only};
use crate::{Document, NodeId, lookup};

/// How far out to look for an ancestor that sets an element apart from its twins.
const MAX_ANCESTORS: usize = 8;
/// How many children are tried as evidence for their parent.
const MAX_WITNESSES: usize = 8;

/// Ways for two elements of one name to be alike.
#[derive(Clone, Copy)]
enum Likeness {
    Id,
    Source,
    Text,
    Attributes,
}

impl Likeness {
    fn holds(self, (page, a): (&Document, NodeId), (other_page, b): (&Document, NodeId)) -> bool {
        let (tree, other) = (page.tree(), other_page.tree());
        tree.name(a) == other.name(b)
            && match self {
                Self::Id => id_of(page, a).is_some() && id_of(page, a) == id_of(other_page, b),
                Self::Source => tree.outer_source(a) == other.outer_source(b),
                Self::Text => lookup::text_in(page, a) == lookup::text_in(other_page, b),
                Self::Attributes => tree.attributes(a).eq(other.attributes(b)),
            }
    }
}

impl Revision<'_> {
    pub(super) fn counterpart(&self, element: NodeId) -> Option<NodeId> {
        let (old, new) = (self.old.tree(), self.new.tree());
        if old.depth(element) <= 2 {
            let mut landmarks = std::iter::once(new.root()).chain(new.child_elements(new.root()));
            return landmarks.find(|&id| new.name(id) == old.name(element));
        }
        self.counterpart_among(
            element,
            &old.elements().collect::<Vec<_>>(),
            &new.elements().collect::<Vec<_>>(),
        )
    }

    /// `old` and `new` are the elements to consider, in document order.
    pub(super) fn counterpart_among(
        &self,
        element: NodeId,
        old: &[NodeId],
        new: &[NodeId],
    ) -> Option<NodeId> {
        let (old_tree, new_tree) = (self.old.tree(), self.new.tree());
        self.unique_match(element, old, new).or_else(|| {
            let mut ancestors = old_tree.ancestors(element).take(MAX_ANCESTORS);
            let (outer, found) = ancestors.find_map(|id| Some((id, self.unique_match(id, old, new)?)))?;
            let old: Vec<_> = old_tree.subtree(outer).filter(|&id| old_tree.is_element(id)).collect();
            let new: Vec<_> = new_tree.subtree(found).filter(|&id| new_tree.is_element(id)).collect();
            if Likeness::Source.holds((self.old, outer), (self.new, found)) && old.len() == new.len() {
                return new.get(old.binary_search(&element).ok()?).copied();
            }
            self.unique_match(element, &old, &new)
        })
    }

    fn unique_match(&self, element: NodeId, old: &[NodeId], new: &[NodeId]) -> Option<NodeId> {
        let tree = self.old.tree();
        let by = |likeness: Likeness, element: NodeId| {
            let alike = |page, among: &[NodeId]| {
                only(among.iter().copied().filter(|&id| likeness.holds((self.old, element), (page, id))))
            };
            alike(self.old, old).filter(|&found| found == element).and_then(|_| alike(self.new, new))
        };
        let has_text = !lookup::text_in(self.old, element).is_empty();
        let by_content =
            by(Likeness::Source, element).or_else(|| by(Likeness::Text, element).filter(|_| has_text));
        // A container whose content changed is still itself if it kept its attributes and a child.
        let by_attributes = || {
            let found = by(Likeness::Attributes, element)?;
            let mut kept =
                tree.child_elements(element).take(MAX_WITNESSES).filter_map(|id| by(Likeness::Source, id));
            kept.any(|child| self.new.tree().contains(found, child)).then_some(found)
        };
        match (by(Likeness::Id, element), by_content) {
            // When the id went one way and the content another, either choice would be a guess.
            (Some(named), Some(found)) => (named == found).then_some(found),
            (Some(named), None) => Some(named),
            (None, found) => found.or_else(by_attributes).filter(|&found| {
                let is_owner =
                    |&id: &NodeId| id != element && Likeness::Id.holds((self.new, found), (self.old, id));
                !old.iter().any(is_owner) || Likeness::Id.holds((self.new, found), (self.old, element))
            }),
        }
    }
}

fn id_of(page: &Document, element: NodeId) -> Option<&str> {
    page.tree().attribute(element, "id").filter(|id| !id.is_empty())
}
