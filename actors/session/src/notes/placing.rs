//! Carries placements from version to version.

use std::sync::Arc;

use agentic_html_engine::{Anchor, Document, Edit};
use agentic_html_store::{NoteNo, Origin, Pin, Placement, SessionKey, VersionNo};

use crate::{Page, Result, actor::State, node::Node, versions::NextVersion};

/// Each version on the way costs a parse. Past this many, the two ends are compared instead.
const LONGEST_CHAIN: usize = 256;

/// The placements that the new version needs of its own.
pub(crate) fn carry_all(state: &State, change: &NextVersion) -> Vec<(NoteNo, Arc<Placement>)> {
    let carried = state.notes.iter().filter_map(|(&number, tracked)| {
        let before = state.placement(tracked, change.parent.version.number)?;
        let after = match change.copy_of.and_then(|original| state.placement(tracked, original)) {
            // Unless the reviewer has pointed the note at something else since.
            Some(placement) if placement.main.original == before.main.original => placement.clone(),
            _ if change.origin == Origin::Assets => before.clone(),
            _ => Arc::new(carry(before, &change.parent.document, &change.edit, &change.document)),
        };
        let is_needed = if change.fork { tracked.note.state.is_pending() } else { after != *before };
        is_needed.then_some((number, after))
    });
    carried.collect()
}

pub(super) fn carry(placement: &Placement, old: &Document, edit: &Edit, new: &Document) -> Placement {
    repin(placement, |anchor| old.reanchor(anchor, edit, new))
}

fn repin(placement: &Placement, follow: impl Fn(&Anchor) -> Option<Anchor>) -> Placement {
    let pin = |pin: &Pin| Pin { current: pin.current.as_ref().and_then(&follow), ..pin.clone() };
    Placement {
        main: pin(&placement.main),
        more: placement.more.iter().map(pin).collect(),
        hits: placement.hits.iter().map(pin).collect(),
    }
}

/// New notes on their way from the version that they were made on to the head.
pub(super) struct Trail {
    reached: Arc<Page>,
    /// For each note, its placement in the first version and wherever it changed.
    pub(super) placements: Vec<Vec<(VersionNo, Arc<Placement>)>>,
}

impl Trail {
    pub(super) fn new(made_on: Arc<Page>, placements: impl Iterator<Item = Arc<Placement>>) -> Self {
        let placements = placements.map(|placement| vec![(made_on.version.number, placement)]).collect();
        Self { reached: made_on, placements }
    }

    pub(super) async fn catch_up(mut self, node: &Node, key: &SessionKey, state: &State) -> Result<Self> {
        let head = state.record.head;
        if self.reached.version.fork {
            return self.step(node, node.page(key, head).await?, None).await;
        }
        let heads: Vec<_> = state.heads_after(self.reached.version.number).take(LONGEST_CHAIN + 1).collect();
        if heads.len() > LONGEST_CHAIN {
            self = self.step(node, node.page(key, head).await?, None).await?;
            // Where they were in between is unknown.
            for trail in &mut self.placements {
                let lost = Arc::new(repin(&trail[0].1, |_| None));
                trail.insert(trail.len() - 1, (heads[0], lost));
            }
            return Ok(self);
        }
        for number in heads {
            let edit = node.store.edit(key, number).await?;
            self = self.step(node, node.page(key, number).await?, edit).await?;
        }
        Ok(self)
    }

    async fn step(mut self, node: &Node, next: Arc<Page>, edit: Option<Edit>) -> Result<Self> {
        node.compute(move || {
            let (old, new, is_jump) = (&self.reached.document, &next.document, edit.is_none());
            let edit = edit.unwrap_or_else(|| Edit::between(old.bytes(), new.bytes()));
            for trail in &mut self.placements {
                let Some((_, before)) = trail.last() else { continue };
                let after = carry(before, old, &edit, new);
                if is_jump || after != **before {
                    trail.push((next.version.number, Arc::new(after)));
                }
            }
            Self { reached: next, ..self }
        })
        .await
    }
}
