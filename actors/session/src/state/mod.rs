//! What an actor knows of its session, and the rules by which that changes. Nothing here waits.

pub(crate) mod notes;
pub(crate) mod outbox;
mod quiet;
pub(crate) mod runs;
mod tracks;
mod turn;
pub(crate) mod verdicts;
pub(crate) mod versions;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use agentic_html_model::{
    Id, Note, NoteNo, NoteState, Part, Placement, Run, RunNo, SessionId, SessionKey, SessionRecord, VersionNo,
};
use agentic_html_store::Store;

use self::tracks::Tracks;
pub(crate) use self::{
    tracks::{Offsets, Position},
    turn::{Turn, counted},
};
use crate::{Address, Call, Error, Result};

/// Cheap to clone, so a turn works on a copy and a refusal has nothing to undo.
#[derive(Clone)]
pub(crate) struct State {
    pub(crate) session: SessionId,
    pub(crate) record: SessionRecord,
    /// The run that holds the lock.
    pub(crate) run: Option<Run>,
    pub(crate) notes: Arc<BTreeMap<NoteNo, TrackedNote>>,
    pub(crate) tracks: Arc<Tracks>,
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
    pub(crate) async fn load(store: &dyn Store, key: &SessionKey, record: SessionRecord) -> Result<Self> {
        let run = match record.active_run {
            Some(number) => store.run(key, number).await?,
            None => None,
        };
        let (mut notes, mut tracks) = (BTreeMap::new(), Tracks::default());
        if record.counts.notes > 0 {
            for note in store.notes(key).await? {
                notes.insert(note.number, TrackedNote { note: Arc::new(note), placements: Arc::default() });
            }
            for (note, version, placement) in store.placements(key).await? {
                if let Some(tracked) = notes.get_mut(&note) {
                    Arc::make_mut(&mut tracked.placements).insert(version, Arc::new(placement));
                }
            }
            for (version, shifts) in store.shifts(key).await? {
                shifts.into_iter().for_each(|shift| tracks.add(version, shift));
            }
        }
        let forks = store.forks(key).await?.into_iter().collect();
        Ok(Self {
            session: key.session,
            record,
            run,
            notes: Arc::new(notes),
            tracks: Arc::new(tracks),
            forks: Arc::new(forks),
        })
    }

    pub(crate) fn id<P: Part>(&self, part: P) -> Id<P> {
        self.session.id(part)
    }
}

/// Versions.
impl State {
    pub(crate) fn head(&self) -> Id<VersionNo> {
        self.id(self.record.head)
    }

    pub(crate) fn next_version(&self) -> VersionNo {
        VersionNo(self.record.counts.versions + 1)
    }

    pub(crate) fn has_version(&self, version: VersionNo) -> bool {
        (1..=self.record.counts.versions).contains(&version.0)
    }

    pub(crate) fn check_version(&self, id: Id<VersionNo>) -> Result<()> {
        if id.session == self.session && self.has_version(id.part) { Ok(()) } else { Err(id.not_found()) }
    }

    pub(crate) fn check_head(&self, id: Id<VersionNo>) -> Result<()> {
        if id == self.head() { Ok(()) } else { Err(Error::Stale { latest: self.head() }) }
    }

    /// The versions that became the head after `version`, in order.
    pub(crate) fn heads_after(&self, version: VersionNo) -> impl Iterator<Item = VersionNo> {
        (version.0 + 1..=self.record.head.0).map(VersionNo).filter(|later| !self.forks.contains(later))
    }

    pub(crate) fn head_before(&self, version: VersionNo) -> Option<VersionNo> {
        (1..version.0).rev().map(VersionNo).find(|earlier| !self.forks.contains(earlier))
    }
}

/// Notes.
impl State {
    /// What says where a note points in `version`. `None` if it never reached that version.
    pub(crate) fn position(&self, note: &TrackedNote, version: VersionNo) -> Option<Position> {
        let (&stored_in, stored) = self.last_stored(note, version)?;
        let offsets = (stored_in < version).then(|| self.tracks.offsets(&note.note, stored_in, version));
        Some(Position { stored: stored.clone(), offsets: offsets.flatten() })
    }

    /// It says rightly which pins have lost their element. But the others' anchors may be of an earlier version,
    /// unless the note is on a running app. `placements::of_note` has the present ones.
    pub(crate) fn stored_placement<'a>(
        &self,
        note: &'a TrackedNote,
        version: VersionNo,
    ) -> Option<&'a Arc<Placement>> {
        self.last_stored(note, version).map(|(_, placement)| placement)
    }

    fn last_stored<'a>(
        &self,
        note: &'a TrackedNote,
        version: VersionNo,
    ) -> Option<(&'a VersionNo, &'a Arc<Placement>)> {
        if self.forks.contains(&version) {
            return note.placements.get_key_value(&version);
        }
        note.placements
            .iter()
            .rfind(|&(placed_in, _)| *placed_in <= version && !self.forks.contains(placed_in))
    }

    /// Everything but drafts, oldest first.
    pub(crate) fn sent_notes(&self) -> impl DoubleEndedIterator<Item = &TrackedNote> {
        self.notes.values().filter(|tracked| tracked.note.state != NoteState::Draft)
    }

    /// The notes that an agent should be working on.
    pub(crate) fn open_notes(&self) -> impl Iterator<Item = &TrackedNote> {
        self.notes.values().filter(|tracked| tracked.note.state == NoteState::Open && !tracked.note.held)
    }

    pub(crate) fn notes_where(&self, is_wanted: impl Fn(&Note) -> bool) -> Vec<Note> {
        self.sent_notes().map(|tracked| &*tracked.note).filter(|note| is_wanted(note)).cloned().collect()
    }

    pub(crate) fn any_note(&self, id: Id<NoteNo>) -> Option<&TrackedNote> {
        self.notes.get(&id.part).filter(|_| id.session == self.session)
    }

    /// To others, a draft does not exist.
    pub(crate) fn sent_note(&self, id: Id<NoteNo>) -> Result<&TrackedNote> {
        self.any_note(id)
            .filter(|tracked| tracked.note.state != NoteState::Draft)
            .ok_or_else(|| id.not_found())
    }
}

/// The lock.
impl State {
    /// The active run, if the caller holds it.
    pub(crate) fn run_of(&self, call: &Call) -> Option<&Run> {
        let has_token = |run: &Run| run.token.is_none() || run.token == call.run_token;
        self.run.as_ref().filter(|run| run.holder.id == call.principal.author.id && has_token(run))
    }

    /// Refuses a call that names a run which is over.
    pub(crate) fn check_named_run(&self, call: &Call) -> Result<()> {
        call.run.map_or(Ok(()), |run| self.active_run(run).map(drop))
    }

    /// Refuses a change while someone else holds the lock.
    pub(crate) fn check_lock(&self, call: &Call) -> Result<()> {
        self.check_named_run(call)?;
        let Some(run) = self.run.as_ref().filter(|_| self.run_of(call).is_none()) else { return Ok(()) };
        let remedy = if run.holder.id == call.principal.author.id {
            "It is exclusive: if it is yours, pass its `run_token`."
        } else {
            "Wait for it to end, or ask the person to cancel it."
        };
        Err(Error::Locked { run: self.id(run.number), remedy })
    }

    pub(crate) fn active_run(&self, id: Id<RunNo>) -> Result<Run> {
        let exists = id.session == self.session && (1..=self.record.counts.runs).contains(&id.part.0);
        match &self.run {
            _ if !exists => Err(id.not_found()),
            Some(run) if run.number == id.part => Ok(run.clone()),
            _ => Err(Error::RunFinished(id)),
        }
    }
}
