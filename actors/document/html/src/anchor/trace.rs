//! Follows an element through a patch's splices.

use std::ops::Range;

use super::{Revision, only};
use crate::{NodeId, NodeKind, Splice, Tree};

#[derive(Clone, Copy)]
pub(super) enum Traced {
    Kept(NodeId),
    /// The one root of what took its place, or its unique match within that.
    Replaced(NodeId),
}

impl Traced {
    pub(super) fn element(self) -> NodeId {
        let (Self::Kept(element) | Self::Replaced(element)) = self;
        element
    }
}

/// What became of one byte.
pub(super) enum Fate {
    Stayed(usize),
    Moved(usize),
    Rewritten(Splice),
}

impl Revision<'_> {
    /// An element is its start tag: it is wherever that tag's first byte went.
    pub(super) fn trace(&self, element: NodeId) -> Option<Traced> {
        let old = self.old.tree();
        if old.start_tag(element).is_none()
            && let Some(found) = self.trace_implied(element)
        {
            return Some(Traced::Kept(found));
        }
        let span = self.old.byte_range(old.span(element));
        let found = match self.fate(span.start) {
            Fate::Stayed(at) | Fate::Moved(at) => Traced::Kept(self.node_at(at, element)?),
            Fate::Rewritten(splice) if splice.old == span => Traced::Replaced(self.only_root(&splice)?),
            Fate::Rewritten(splice) => Traced::Replaced(self.counterpart_in(element, &splice)?),
        };
        Some(found).filter(|found| !self.new.tree().in_template(found.element()))
    }

    pub(super) fn fate(&self, byte: usize) -> Fate {
        let splices = &self.edit.splices;
        let (before, rest) = splices.split_at(splices.partition_point(|splice| splice.old.end <= byte));
        match rest.first().filter(|splice| splice.old.start <= byte) {
            None => Fate::Stayed(before.last().map_or(byte, |last| last.new.end + (byte - last.old.end))),
            Some(splice) => match splices.iter().find_map(|other| other.carries(&(byte..byte + 1))) {
                Some(carried) => Fate::Moved(carried.start),
                None => Fate::Rewritten(match self.edit.riders().find(|rider| rider.old.contains(&byte)) {
                    Some(rider) => Splice { old: rider.old, ..splices[rider.index].clone() },
                    None => splice.clone(),
                }),
            },
        }
    }

    /// The new node that begins at a byte and is of the same sort as an old one.
    fn node_at(&self, byte: usize, like: NodeId) -> Option<NodeId> {
        let (old, new, at) = (self.old.tree(), self.new.tree(), self.new.text_offset(byte));
        new.subtree(NodeId::DOCUMENT).find(|&id| {
            new.span(id).start == at
                && (new.kind(id), new.name(id)) == (old.kind(like), old.name(like))
                && new.start_tag(id).is_some() == old.start_tag(like).is_some()
        })
    }

    /// An element without a start tag is known by the content that stayed in it, or else as its parent's
    /// only child of that name.
    fn trace_implied(&self, element: NodeId) -> Option<NodeId> {
        let (old, new, name) = (self.old.tree(), self.new.tree(), self.old.tree().name(element));
        let only_child =
            |tree: &Tree, parent| only(tree.child_elements(parent).filter(|&id| tree.name(id) == name));
        let by_content = || {
            let mut written =
                old.subtree(element).filter(|&id| old.start_tag(id).is_some() || has_words(old, id));
            let (node, at) =
                written.find_map(|id| match self.fate(self.old.byte_offset(old.span(id).start)) {
                    Fate::Stayed(at) => Some((id, at)),
                    _ => None,
                })?;
            let around =
                new.ancestors(self.node_at(at, node)?).nth(old.depth(node) - old.depth(element) - 1)?;
            (new.name(around) == name).then_some(around)
        };
        match old.html_name(element) {
            "html" if old.depth(element) == 1 => Some(new.root()),
            "head" | "body" => only_child(new, new.root()),
            _ => by_content().or_else(|| {
                let parent = old.parent_element(element).filter(|&parent| old.start_tag(parent).is_some())?;
                only_child(old, parent).and(only_child(new, self.trace(parent)?.element()))
            }),
        }
    }

    /// The element that a splice wrote, if there is nothing beside it but whitespace and comments.
    fn only_root(&self, splice: &Splice) -> Option<NodeId> {
        let (new, written) = (self.new.tree(), self.new.text_range(splice.new.clone()));
        let root = written_in(new, written.clone()).next()?;
        let mut others = new.subtree(NodeId::DOCUMENT).filter(|&id| !new.contains(root, id));
        let is_rival = |id| match (new.kind(id), new.span(id)) {
            (NodeKind::Element, span) => new.start_tag(id).is_some() && written.contains(&span.start),
            (NodeKind::Text, span) => {
                let part = new.source().get(span.start.max(written.start)..span.end.min(written.end));
                has_words(new, id) && part.is_some_and(|part| !part.trim().is_empty())
            }
            _ => false,
        };
        (!others.any(is_rival)).then_some(root)
    }

    /// Inside rewritten source nothing is known, as after a whole-document change.
    fn counterpart_in(&self, element: NodeId, splice: &Splice) -> Option<NodeId> {
        let old: Vec<_> = written_in(self.old.tree(), self.old.text_range(splice.old.clone())).collect();
        let new: Vec<_> = written_in(self.new.tree(), self.new.text_range(splice.new.clone())).collect();
        self.counterpart_among(element, &old, &new)
    }
}

/// The elements whose start tags lie in a range of the source.
fn written_in(tree: &Tree, range: Range<usize>) -> impl Iterator<Item = NodeId> {
    tree.elements().filter(move |&id| tree.start_tag(id).is_some_and(|tag| range.contains(&tag.start)))
}

fn has_words(tree: &Tree, id: NodeId) -> bool {
    tree.kind(id) == NodeKind::Text && !tree.value(id).trim().is_empty()
}
