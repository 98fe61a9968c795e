//! Writes out the tags that the source only implied, where an edit would otherwise change what they meant.
//!
//! In `<p>a<div>b</div>c` it is the `<div>` that ends the paragraph, so deleting it must leave a `</p>`.
//! The parser is the judge of which seams need this: one is repaired only when the trees differ beside it.

use super::spelling::usual_line_end;
use super::{Part, Turn};
use crate::compare::{Expected, Intended, Origin};
use crate::tree_edit::{Cut, Slot, TreeEdit};
use crate::{Document, NodeKind, names};

/// Each round parses the page again. The last one repairs every seam that is left.
const MAX_ROUNDS: usize = 8;
/// How far from a seam the trees first differ, in nodes: text may merge or move on either side.
const REACH: usize = 3;

/// One edge of a change.
struct Seam<'a> {
    turn: Turn,
    patch: usize,
    offset: usize,
    /// The index of the intended node that follows.
    position: usize,
    /// What would make the seam explicit.
    tags: String,
    /// The kind and name of the node that follows, and how much deeper the change is.
    follower: Option<(NodeKind, &'a str, usize)>,
    is_repaired: bool,
}

pub(super) struct Seams<'a> {
    seams: Vec<Seam<'a>>,
    rounds: usize,
}

impl<'a> Seams<'a> {
    pub(super) fn new(page: &Document, changes: &[TreeEdit], intended: &Intended<'a>) -> Self {
        let nodes = &intended.nodes;
        let mut seams = Vec::new();
        // The elements that are open at `visited`, outermost first.
        let (mut open, mut visited) = (Vec::<Expected>::new(), 0);
        for (index, part) in
            edges(changes).into_iter().filter(|&(index, _)| changes[index].slot != Slot::Within)
        {
            let (change, depth, filled) = (&changes[index], intended.depths[index], &intended.filled[index]);
            let (position, offset) = match part {
                Part::LeadingSeam => (filled.start, change.source.start),
                _ => (filled.end, change.source.end),
            };
            let passed = &nodes[visited..position];
            for node in passed {
                open.truncate(node.depth - 1);
                open.extend(Some(*node).filter(|node| node.tree.is_element(node.id)));
            }
            visited = position;
            let next = nodes.get(position);
            let tags = match passed.last() {
                Some(parent) if parent.depth == depth => opening(page, parent, offset, next),
                _ => closing(&open.split_off(depth.min(open.len()))),
            };
            if !tags.is_empty() {
                let follower = next.map(|next| {
                    (next.tree.kind(next.id), next.tree.name(next.id), (depth + 1).saturating_sub(next.depth))
                });
                let (turn, patch) = ((index, part), change.patch);
                seams.push(Seam { turn, patch, offset, position, tags, follower, is_repaired: false });
            }
        }
        Self { seams, rounds: 0 }
    }

    /// Repairs the seam that can explain a mismatch at this intended node, and gives every repair so far.
    ///
    /// The parser treats like seams alike, so they are repaired together, and a thousand patches to one list
    /// take one round.
    pub(super) fn repair(&mut self, mismatch: usize) -> Option<Vec<(Turn, Cut)>> {
        let near =
            self.seams.iter().filter(|seam| !seam.is_repaired && seam.position.abs_diff(mismatch) <= REACH);
        // A seam mostly shows in the node that follows it or the text before it.
        let suspect = near.min_by_key(|seam| (2 * seam.position).abs_diff(2 * mismatch + 1))?;
        let (tags, follower) = (suspect.tags.clone(), suspect.follower);
        self.rounds += 1;
        for seam in &mut self.seams {
            seam.is_repaired |= (seam.tags == tags && seam.follower == follower) || self.rounds == MAX_ROUNDS;
        }
        let repaired = self.seams.iter().filter(|seam| seam.is_repaired);
        Some(
            repaired
                .map(|seam| (seam.turn, Cut::new(seam.patch, seam.offset..seam.offset, &seam.tags)))
                .collect(),
        )
    }
}

/// Both edges of each change, in the order of the intended tree: those of a move's riders lie within its own.
fn edges(changes: &[TreeEdit]) -> Vec<Turn> {
    let (mut edges, mut index) = (Vec::new(), 0);
    while let Some(change) = changes.get(index) {
        let riders = index + 1..index + 1 + change.riders();
        edges.push((index, Part::LeadingSeam));
        edges.extend(
            riders.clone().flat_map(|rider| [(rider, Part::LeadingSeam), (rider, Part::TrailingSeam)]),
        );
        edges.push((index, Part::TrailingSeam));
        index = riders.end;
    }
    edges
}

/// What a seam at the very start of `parent` may need: its start tag, or a line end for `<pre>` to drop.
fn opening(page: &Document, parent: &Expected, offset: usize, next: Option<&Expected>) -> String {
    let name = parent.tree.html_name(parent.id);
    let begins_with_newline = next.is_some_and(|next| {
        next.depth > parent.depth && next.is_text() && next.tree.value(next.id).starts_with('\n')
    });
    match parent.tree.start_tag(parent.id) {
        None if matches!(parent.origin, Origin::Kept | Origin::Carried(_)) && !names::is_formatting(name) => {
            format!("<{name}>")
        }
        Some(tag) if tag.end == offset && names::drops_first_newline(name) && begins_with_newline => {
            usual_line_end(page.text()).unwrap_or("\n").to_owned()
        }
        _ => String::new(),
    }
}

/// The end tags that the source leaves out of these nested elements, innermost first.
fn closing(elements: &[Expected]) -> String {
    let is_open =
        |node: &&Expected| node.tree.end_tag(node.id).is_none() && !node.tree.is_closed_by_start_tag(node.id);
    let mut in_block = false;
    let mut tags = Vec::new();
    for element in elements.iter().take_while(is_open) {
        // Formatting that its block closes carries on in the next one, and an end tag would stop that.
        let is_formatting = names::is_formatting(element.tree.html_name(element.id));
        if !(is_formatting && in_block) {
            tags.push(format!("</{}>", element.tree.name(element.id)));
        }
        in_block |= !is_formatting;
    }
    tags.into_iter().rev().collect()
}
