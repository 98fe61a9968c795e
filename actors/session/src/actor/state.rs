//! What an actor keeps of its session.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use agentic_html_store::{Note, NoteNo, NoteState, Placement, Run, SessionKey, SessionRecord, VersionNo};

use crate::{Result, node::Node};

/// Cheap to clone, so a turn works on a copy and a refusal has nothing to undo.
#[derive(Clone)]
pub(crate) struct State {
    pub(crate) record: SessionRecord,
    /// The run that holds the lock.
    pub(crate) run: Option<Run>,
    pub(crate) notes: Arc<BTreeMap<NoteNo, TrackedNote>>,
    /// Every other version was the head once, and is the child of the one before it.
    pub(crate) forks: Arc<BTreeSet<VersionNo>>,
}

#[derive(Clone)]
pub(crate) struct TrackedNote {
    pub(crate) note: Arc<Note>,
    /// A placement in a head holds for the later heads, until the next. A fork has only its own.
    pub(crate) placements: Arc<BTreeMap<VersionNo, Arc<Placement>>>,
}

impl State {
    pub(super) async fn load(node: &Node, key: &SessionKey, record: SessionRecord) -> Result<Self> {
        let run = match record.active_run {
            Some(number) => node.store.run(key, number).await?,
            None => None,
        };
        let mut notes = BTreeMap::new();
        if record.counts.notes > 0 {
            for note in node.store.notes(key).await? {
                notes.insert(note.number, TrackedNote { note: Arc::new(note), placements: Arc::default() });
            }
            for (note, version, placement) in node.store.placements(key).await? {
                if let Some(tracked) = notes.get_mut(&note) {
                    Arc::make_mut(&mut tracked.placements).insert(version, Arc::new(placement));
                }
            }
        }
        let forks = node.store.forks(key).await?.into_iter().collect();
        Ok(Self { record, run, notes: Arc::new(notes), forks: Arc::new(forks) })
    }

    pub(crate) fn has_version(&self, version: VersionNo) -> bool {
        (1..=self.record.counts.versions).contains(&version.0)
    }

    /// The versions that became the head after `version`, in order.
    pub(crate) fn heads_after(&self, version: VersionNo) -> impl Iterator<Item = VersionNo> {
        (version.0 + 1..=self.record.head.0).map(VersionNo).filter(|later| !self.forks.contains(later))
    }

    pub(crate) fn head_before(&self, version: VersionNo) -> Option<VersionNo> {
        (1..version.0).rev().map(VersionNo).find(|earlier| !self.forks.contains(earlier))
    }

    /// Where a note points in `version`. `None` if it never reached that version.
    pub(crate) fn placement<'a>(
        &self,
        note: &'a TrackedNote,
        version: VersionNo,
    ) -> Option<&'a Arc<Placement>> {
        if self.forks.contains(&version) {
            return note.placements.get(&version);
        }
        let mut earlier = note.placements.range(..=version).rev();
        earlier.find(|(placed_in, _)| !self.forks.contains(placed_in)).map(|(_, placement)| placement)
    }

    /// Everything but drafts, oldest first.
    pub(crate) fn sent_notes(&self) -> impl Iterator<Item = &TrackedNote> {
        self.notes.values().filter(|tracked| tracked.note.state != NoteState::Draft)
    }

    /// The notes that an agent should be working on.
    pub(crate) fn open_notes(&self) -> impl Iterator<Item = &TrackedNote> {
        self.notes.values().filter(|tracked| tracked.note.state == NoteState::Open && !tracked.note.held)
    }
}
