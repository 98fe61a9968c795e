//! Parses only the part of a page that changed.
//!
//! A parse marks the tags after which the builder was [calm](super::calm). From such a tag, the builder's state
//! can be had again by opening the same ancestors. If it is calm in the same element at a marked tag beyond the
//! change, the rest of the page must parse as it did, and its nodes are copied. Any doubt gives `None`, and the
//! caller parses the whole page.

mod graft;
mod window;

use std::iter::once;

use self::window::Window;
use super::{Limits, Options, Start, budget, parse};
use crate::tree::{NodeId, Tree};

/// The tree that a full parse of `source` would give.
pub(crate) fn resume(old: &Tree, source: &str, limits: Limits) -> Option<Tree> {
    if old.has_fostered || old.has_frameset || source.len() > super::MAX_SOURCE_LEN {
        return None;
    }
    let window = Window::around_change(old, source)?;
    let text = &source[window.source.start..source.len() - (old.source_len - window.source.end)];
    // What the old windows leave behind in the tree is bounded by starting afresh now and then.
    if old.work.resumed_bytes + text.len().max(window.source.len()) > source.len() {
        return None;
    }
    let start = Start::Within(old, window.parent);
    let (part, _) = parse(text, Options { limits, start, ..Options::default() }).ok()?;
    let holder = holder_in(&part, old, window.parent)?;
    if reaches_outside(&part, holder) || !ends_calm(&part, holder) {
        return None;
    }
    let tree = graft::graft(old, &window, source, &part, holder);
    // The tree's figures are upper bounds, so a page near a limit is left to the full parse to judge.
    budget::surely_allows(&tree, limits).then_some(tree)
}

/// The stand-in for `parent`, if opening its ancestors again gave the same elements and a calm builder.
fn holder_in(part: &Tree, old: &Tree, parent: NodeId) -> Option<NodeId> {
    fn lineage(tree: &Tree, id: NodeId) -> impl Iterator<Item = impl Eq> {
        once(id).chain(tree.ancestors(id)).map(|id| (tree.name(id), tree.namespace(id)))
    }
    let follows_head = once(parent).chain(old.ancestors(parent)).any(|id| old.html_name(id) == "body");
    let holder = part.node_at(old.depth(parent) + usize::from(follows_head))?;
    // Where the builder ignored a stand-in, such as a form within a form, the new source may have made its like.
    let is_stand_in = part.node(holder).is_calm_inside && part.start_tag(holder).is_none();
    (is_stand_in && lineage(part, holder).eq(lineage(old, parent))).then_some(holder)
}

/// Whether the new source did anything but add children to the holder.
fn reaches_outside(part: &Tree, holder: NodeId) -> bool {
    part.has_fostered
        || part.has_frameset
        || !part.merged_tags.is_empty()
        || part.epilogue < part.source_len
        || once(holder).chain(part.ancestors(holder)).any(|id| part.end_tag(id).is_some())
}

fn ends_calm(part: &Tree, holder: NodeId) -> bool {
    let last = part.stored_children(holder).last().map(|id| part.node(id));
    last.is_some_and(|last| last.is_calm_after && last.span.end as usize == part.source_len)
}
