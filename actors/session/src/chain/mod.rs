//! Prepares a version: packs its files, carries the notes over, and sees whose change it takes back.
//!
//! All of that is slow, and happens before the mailbox. A [`Prepared`] then needs only a moment of a turn.

mod draft;
mod following;
mod pack;
mod placing;
mod references;
pub(crate) mod sources;
pub(crate) mod standing;

use std::sync::Arc;

use agentic_html_model::{Hash, NoteNo, Origin, Placement, Shift, Touched, Version};
use agentic_html_store::Write;

use self::standing::Verdicts;
pub(crate) use self::{
    draft::{Change, Draft, Text},
    pack::{first_version, store_files},
    placing::Trail,
    references::{add_references, check_guest_may_bring_back, scan},
};
use crate::{
    Error, Result, Session, Snapshot,
    contents::Parsed,
    session::ChainLock,
    state::{State, Turn, versions},
};

const PATHS_NAMED: usize = 20;

pub(crate) struct Prepared {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) notes: Verdicts,
    writes: Vec<Write>,
    placements: Vec<(NoteNo, Arc<Placement>)>,
    shifts: Vec<Shift>,
    /// How many notes there were to carry.
    notes_made: u32,
}

/// What the caches get once the version is committed, and its number is certain to be its own.
pub(crate) struct Fresh {
    snapshot: Arc<Snapshot>,
    joined: u32,
    /// Each with its digest, and that of the file that it replaces.
    parsed: Vec<(Hash, Parsed, Option<Hash>)>,
}

pub(crate) async fn prepare(
    session: &Session,
    _: &ChainLock,
    state: &State,
    mut draft: Draft,
) -> Result<(Prepared, Fresh)> {
    // Files may have joined since the draft was begun.
    draft.parent = session.snapshot_in(&state.record, draft.parent.id.part).await?;
    let (parent, number) = (draft.parent.clone(), state.next_version());
    let (placements, shifts) = placing::carry(session, state, &mut draft).await?;
    let notes = standing::judge(session, state, &draft).await?;

    let is_authors_own = draft.origin == Origin::OutsideEdit || draft.author.is_some();
    let version = Version {
        number,
        parent: Some(parent.id.part),
        generation: parent.version.generation + 1,
        fork: draft.fork,
        origin: draft.origin,
        author: draft.author.take().unwrap_or_else(|| session.call.principal.author.clone()),
        run: state.run_of(&session.call).filter(|_| !is_authors_own).map(|run| run.number),
        created_at: session.store().now(),
        notes: draft.notes.clone(),
        metadata: draft.metadata.take(),
        before: draft.before.as_ref().map(|(before, _)| *before),
        touched: Some(touched(&draft)),
        // `pack` sets these.
        size: 0,
        hash: parent.version.hash,
        base: None,
        changed: Default::default(),
    };
    let parsed = draft.changes.iter().filter_map(|(path, change)| {
        Some((
            change.digest()?,
            change.text()?.parsed.clone()?,
            parent.files.digest(path).filter(|_| !draft.fork),
        ))
    });
    let parsed = parsed.collect();
    let (snapshot, writes) = pack::next_version(session, draft, version).await?;
    let fresh = Fresh { snapshot: snapshot.clone(), joined: state.record.counts.joined, parsed };
    Ok((
        Prepared { snapshot, notes, writes, placements, shifts, notes_made: state.record.counts.notes },
        fresh,
    ))
}

fn touched(draft: &Draft) -> Touched {
    let mut paths: Vec<_> = match &draft.before {
        Some((_, paths)) => paths.clone(),
        None => draft.differences().map(|(path, _)| path.into()).collect(),
    };
    let count = paths.len();
    paths.truncate(PATHS_NAMED);
    Touched { paths, count, sources: draft.sources.keys().take(PATHS_NAMED).cloned().collect() }
}

impl Prepared {
    pub(crate) fn commit_in(self, turn: &mut Turn) -> Result<()> {
        // Only another node can have added one.
        if turn.state.record.counts.notes != self.notes_made {
            return Err(Error::Busy);
        }
        let version = &self.snapshot.version;
        versions::append(turn, version, None)?;
        turn.write_all(self.writes);
        for (note, placement) in self.placements {
            turn.place_note(note, version.number, placement);
        }
        turn.shift_notes(version.number, self.shifts);
        self.notes.commit_in(turn, version.number);
        Ok(())
    }
}

impl Fresh {
    pub(crate) fn cache(self, session: &Session) {
        session.contents().keep_snapshot(&session.key, self.joined, self.snapshot);
        for (digest, parsed, replaces) in self.parsed {
            session.contents().keep_parsed(&session.key, digest, parsed, replaces);
        }
    }
}

/// Prepares and commits a version that touches no file. `also` shares its turn.
pub(crate) async fn append(
    session: &Session,
    lock: &ChainLock,
    state: &State,
    draft: Draft,
    also: impl FnOnce(&mut Turn, &mut Prepared) -> Result<()> + Send + 'static,
) -> Result<Arc<Snapshot>> {
    let (mut prepared, fresh) = Box::pin(prepare(session, lock, state, draft)).await?;
    let snapshot = prepared.snapshot.clone();
    session.decide(|turn| also(turn, &mut prepared).and_then(|()| prepared.commit_in(turn))).await?;
    fresh.cache(session);
    Ok(snapshot)
}
