//! Which element of the later source is which of the earlier one.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use agentic_html_engine::{Document, Edit, EditKind, NodeId, Splice};

pub(super) struct Matching {
    later: HashMap<NodeId, NodeId>,
    earlier: HashMap<NodeId, NodeId>,
}

/// Bytes that both versions have.
struct Run {
    old: Range<usize>,
    new_start: usize,
}

impl Matching {
    pub(super) fn new(before: &Document, after: &Document, edit: &Edit) -> Self {
        let mut matching = Self { later: HashMap::new(), earlier: HashMap::new() };
        matching.follow_start_tags(before, after, &shared_runs(before.bytes(), after.bytes(), edit));
        matching.pair_leftovers(before, after);
        matching
    }

    pub(super) fn later(&self, element: NodeId) -> Option<NodeId> {
        self.later.get(&element).copied()
    }

    pub(super) fn earlier(&self, element: NodeId) -> Option<NodeId> {
        self.earlier.get(&element).copied()
    }

    fn pair(&mut self, old: NodeId, new: NodeId) {
        self.later.insert(old, new);
        self.earlier.insert(new, old);
    }

    fn follow_start_tags(&mut self, before: &Document, after: &Document, runs: &[Run]) {
        let mut by_start: HashMap<_, _> = start_tags(after).collect();
        for (start, old) in start_tags(before) {
            let run = runs
                .get(runs.partition_point(|run| run.old.end <= start))
                .filter(|run| run.old.start <= start);
            let new = run.and_then(|run| by_start.remove(&(run.new_start + start - run.old.start)));
            if let Some(new) = new.filter(|&new| after.tree().name(new) == before.tree().name(old)) {
                self.pair(old, new);
            }
        }
    }

    /// Implied elements have no tag to follow, and a diff can lose one. Those pair by parent, name and order.
    fn pair_leftovers(&mut self, before: &Document, after: &Document) {
        let (old_tree, new_tree) = (before.tree(), after.tree());
        let mut unpaired: HashMap<_, VecDeque<_>> = HashMap::new();
        for old in old_tree.elements().filter(|&old| self.later(old).is_none()) {
            unpaired.entry((old_tree.parent(old), old_tree.name(old))).or_default().push_back(old);
        }
        self.pair(NodeId::DOCUMENT, NodeId::DOCUMENT);
        for new in new_tree.elements() {
            let key = (new_tree.parent(new).and_then(|parent| self.earlier(parent)), new_tree.name(new));
            if self.earlier(new).is_none()
                && let Some(old) = unpaired.get_mut(&key).and_then(VecDeque::pop_front)
            {
                self.pair(old, new);
            }
        }
    }
}

/// Each element that has a start tag, with the byte at which that begins.
pub(super) fn start_tags(document: &Document) -> impl Iterator<Item = (usize, NodeId)> {
    document.tree().elements().filter_map(|element| Some((document.offset_of(element)?, element)))
}

/// Sorted by their place in the old bytes.
fn shared_runs(old: &[u8], new: &[u8], edit: &Edit) -> Vec<Run> {
    let mut runs: Vec<_> = between_splices(&edit.splices, old.len()).collect();
    for splice in &edit.splices {
        if let Some(from) = splice.moved_from {
            runs.push(Run { old: from..from + splice.new.len(), new_start: splice.new.start });
        } else if edit.kind == EditKind::Patched
            && let Some((was, is)) = old.get(splice.old.clone()).zip(new.get(splice.new.clone()))
        {
            // A replacement mostly repeats what it replaces, faults and all, and those are not new.
            runs.extend(between_splices(&Edit::between(was, is).splices, was.len()).map(|run| Run {
                old: splice.old.start + run.old.start..splice.old.start + run.old.end,
                new_start: splice.new.start + run.new_start,
            }));
        }
    }
    runs.retain(|run| !run.old.is_empty());
    runs.sort_by_key(|run| run.old.start);
    runs
}

fn between_splices(splices: &[Splice], old_len: usize) -> impl Iterator<Item = Run> {
    let starts = [(0, 0)].into_iter().chain(splices.iter().map(|splice| (splice.old.end, splice.new.end)));
    let ends = splices.iter().map(|splice| splice.old.start).chain([old_len]);
    starts.zip(ends).map(|((start, new_start), end)| Run { old: start..end, new_start })
}
