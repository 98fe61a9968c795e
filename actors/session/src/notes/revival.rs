//! Finds orphaned notes' elements again when a whole page comes back, as after an editor's undo.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_engine::{Document, Edit};
use agentic_html_store::{NoteNo, Placement, VersionNo};

use super::placing::carry;
use crate::{Result, actor::Turn};

/// Each costs a parse.
const VERSIONS_LOOKED_BACK_AT: usize = 8;

type Placements = Vec<(NoteNo, Arc<Placement>)>;

impl Turn<'_> {
    /// The placements in `document` of pending notes that are orphans in the head.
    pub(crate) async fn revive_orphans(&self, document: &Arc<Document>) -> Result<Placements> {
        let mut revived = Vec::new();
        for (last_seen_in, orphans) in self.orphans().into_iter().rev().take(VERSIONS_LOOKED_BACK_AT) {
            let old = self.node().page(self.key(), last_seen_in).await?.document.clone();
            let new = document.clone();
            revived.extend(self.node().compute(move || find_again(&old, &new, orphans)).await?);
        }
        Ok(revived)
    }

    /// Each orphan's last attached placement, by the last version in which that held.
    fn orphans(&self) -> BTreeMap<VersionNo, Placements> {
        let state = &self.state;
        let mut orphans = BTreeMap::<_, Placements>::new();
        for (&number, tracked) in state.notes.iter().filter(|(_, tracked)| tracked.note.state.is_pending()) {
            let in_heads =
                tracked.placements.iter().rev().filter(|(version, _)| !state.forks.contains(version));
            let lost_in = in_heads.take_while(|(_, placement)| placement.main.current.is_none()).last();
            if let Some(last_seen_in) = lost_in.and_then(|(&lost_in, _)| state.head_before(lost_in))
                && let Some(placement) = state.placement(tracked, last_seen_in)
            {
                orphans.entry(last_seen_in).or_default().push((number, placement.clone()));
            }
        }
        orphans
    }
}

/// Only an element that is just as it was counts. Anything less could be a newcomer in its place.
fn find_again(old: &Document, new: &Document, orphans: Placements) -> Placements {
    let edit = Edit::between(old.bytes(), new.bytes());
    let source = |placement: &Placement| {
        placement.main.current.as_ref().map(|anchor| (anchor.summary.clone(), anchor.quote.clone()))
    };
    let found = orphans.into_iter().filter_map(|(note, before)| {
        let after = carry(&before, old, &edit, new);
        (source(&after) == source(&before)).then(|| (note, Arc::new(after)))
    });
    found.collect()
}
