//! Finds the smallest run of siblings that holds a change and has a calm builder at both ends.

use std::ops::Range;

use crate::tree::{NodeId, Tree};

/// Whole children of `parent` in the old tree. Its source begins and ends just after a tag.
pub(super) struct Window {
    pub parent: NodeId,
    pub nodes: Range<usize>,
    pub source: Range<usize>,
}

impl Window {
    pub(super) fn around_change(old: &Tree, source: &str) -> Option<Self> {
        let changed = changed_range(old.source().as_bytes(), source.as_bytes());
        let (mut best, mut next) = (None, Some(old.root()));
        while let Some(parent) = next.take() {
            let opening = old.start_tag(parent).filter(|tag| tag.end <= changed.start);
            let opening = opening.filter(|_| old.node(parent).is_calm_inside);
            let mut start = opening.map(|tag| (parent.index() + 1, tag.end));
            for child in old.child_elements(parent) {
                let (span, is_calm) = (old.span(child), old.node(child).is_calm_after);
                let end = (old.subtree_end(child), span.end);
                if span.end <= changed.start {
                    start = is_calm.then_some(end).or(start);
                    continue;
                }
                if span.start < changed.start && changed.end <= span.end {
                    next = Some(child);
                }
                if is_calm && old.end_tag(child).unwrap_or(span).start >= changed.end {
                    let window =
                        start.map(|start| Self { parent, nodes: start.0..end.0, source: start.1..end.1 });
                    best = window.or(best);
                    break;
                }
            }
        }
        best.filter(|window| window.is_self_contained(old))
    }

    /// Whether the old source here did nothing but add these nodes.
    fn is_self_contained(&self, old: &Tree) -> bool {
        let holds_merged_tag =
            old.merged_tags.iter().any(|(_, tag)| self.source.contains(&tag.range().start));
        self.source.end <= old.epilogue && !holds_merged_tag
    }
}

/// The part of `old` between what the two have in common at their starts and at their ends.
fn changed_range(old: &[u8], new: &[u8]) -> Range<usize> {
    /// Blocks are compared many bytes at a time.
    const BLOCK: usize = 256;
    fn agreeing<Item: Eq>(a: impl Iterator<Item = Item>, b: impl Iterator<Item = Item>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).count()
    }
    let start = BLOCK * agreeing(old.chunks_exact(BLOCK), new.chunks_exact(BLOCK));
    let start = start + agreeing(old[start..].iter(), new[start..].iter());
    let (old_rest, new_rest) = (&old[start..], &new[start..]);
    let tail = BLOCK * agreeing(old_rest.rchunks_exact(BLOCK), new_rest.rchunks_exact(BLOCK));
    let tail = tail + agreeing(old_rest.iter().rev().skip(tail), new_rest.iter().rev().skip(tail));
    start..old.len() - tail
}
