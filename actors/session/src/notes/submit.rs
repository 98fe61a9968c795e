//! Sending notes, and keeping them as drafts until then.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_files::{find_in_sources, is_ignored};
use agentic_html_model::{Baseline, Id, Note, NoteNo, NoteState, Placement, Unknown, VersionNo};
use agentic_html_store::Write;
use serde::{Deserialize, Serialize};

use super::{
    NoteInput,
    input::{CheckedNote, check},
};
use crate::{
    Address, Error, Limit, Result, Session,
    chain::{Trail, sources},
    cores::in_place,
    session::ChainLock,
    site::StyleHints,
    state::{State, Turn, notes},
    sync,
};

const NOTES: Limit = Limit::new("session_notes", 10_000, "notes in a session");

#[derive(Debug, Serialize, Deserialize)]
pub struct Sent {
    pub notes: Vec<Id<NoteNo>>,
    /// A run is under way, so waiting agents get them when it ends.
    pub held: bool,
}

/// A note with its placement in the version that it was made on, and wherever that changed since.
type Carried = (CheckedNote, Vec<(VersionNo, Arc<Placement>)>);

/// With `hints`, the styles of the notes' elements are worked out in the background.
pub async fn submit(
    session: &Session,
    hints: Option<&StyleHints>,
    version: Id<VersionNo>,
    inputs: Vec<NoteInput>,
) -> Result<Sent> {
    if inputs.is_empty() {
        return Err(Error::NothingSaid("annotations".into()));
    }
    Limit::new("notes", session.limits().notes, "notes in a submission").check(inputs.len())?;
    if let Some(blank) = inputs.iter().find(|note| note.comment.trim().is_empty()) {
        return Err(Error::NothingSaid(format!("{}.comment", blank.parameter)));
    }
    let submit = async {
        let mut incoming = Incoming::receive(session, version, inputs).await?;
        incoming.find_sources(session).await?;
        let lock = session.lock_chain().await?;
        let (state, baseline, writes) = baseline(session, &lock).await?;
        let (head, carried) = (state.head(), incoming.carry(session, &state, hints).await?);

        let decide = move |turn: &mut Turn| {
            turn.state.check_head(head).or(Err(Error::Busy))?;
            turn.write_all(writes);
            let (mut ids, mut new) = (Vec::new(), Vec::new());
            for carried in carried {
                let number = match carried.0.draft.map(|draft| own_note(turn, draft)).transpose()? {
                    Some(sent) if sent.state != NoteState::Draft => sent.number,
                    _ => *new.push_mut(add(turn, carried, version.part, Some(baseline))?),
                };
                ids.push(turn.state.id(number));
            }
            let held = turn.state.run.is_some();
            notes::announce(turn, &new, held);
            turn.reply(Sent { notes: ids, held })
        };
        session.decide(decide).await
    };
    session.once(submit).await
}

/// Starts on the styles of a note that is still being written.
pub async fn expect(
    session: &Session,
    hints: Option<&StyleHints>,
    version: Id<VersionNo>,
    input: NoteInput,
) -> Result<()> {
    let incoming = Incoming::receive(session, version, vec![input]).await?;
    incoming.carry(session, &*session.state().await?, hints).await.map(drop)
}

pub async fn save_draft(
    session: &Session,
    hints: Option<&StyleHints>,
    version: Id<VersionNo>,
    input: NoteInput,
) -> Result<Id<NoteNo>> {
    let save = async {
        let incoming = Incoming::receive(session, version, vec![input]).await?;
        let (_lock, state) = (session.lock_chain().await?, session.state().await?);
        let (head, mut carried) = (state.head(), incoming.carry(session, &state, hints).await?);
        let draft = carried.pop().expect("one was given");
        let decide = move |turn: &mut Turn| {
            turn.state.check_head(head).or(Err(Error::Busy))?;
            draft.0.draft.map(|id| check_own_draft(turn, id)).transpose()?;
            let number = add(turn, draft, version.part, None)?;
            turn.reply(turn.state.id(number))
        };
        session.decide(decide).await
    };
    session.once(save).await
}

pub async fn delete_draft(session: &Session, id: Id<NoteNo>) -> Result<()> {
    session.change(move |turn| check_own_draft(turn, id).map(|()| turn.remove_note(id.part))).await
}

/// How things are as a note is sent, so that an edit with another tool can be told later.
pub(super) async fn baseline(
    session: &Session,
    lock: &ChainLock,
) -> Result<(Arc<State>, Baseline, Vec<Write>)> {
    let state = match sync::take_in_everything(session, lock).await {
        Ok((state, _)) if state.record.file.is_some() => state,
        // A file that cannot be read just now is no reason to lose a note.
        Ok(_) | Err(Error::File(_) | Error::Page(_)) => session.state().await?,
        Err(error) => return Err(error),
    };
    let (baseline, writes) = sources::baseline(session, &state, state.record.head).await?;
    Ok((state, baseline, writes))
}

struct Incoming {
    notes: Vec<CheckedNote>,
    /// By page, with the indexes of its notes.
    trails: Vec<(Vec<usize>, Trail)>,
}

impl Incoming {
    /// Checks the notes and brings them up to the head, before they hold up the session.
    async fn receive(session: &Session, version: Id<VersionNo>, inputs: Vec<NoteInput>) -> Result<Self> {
        let (mut notes, mut by_page) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (index, input) in inputs.into_iter().enumerate() {
            by_page
                .entry(notes.push_mut(check(session, version, input).await?).path.clone())
                .or_default()
                .push(index);
        }
        let (made_on, state, mut trails) =
            (session.snapshot(version).await?, session.likely_state().await?, Vec::new());
        for (path, indexes) in by_page {
            let trail = Trail::new(
                made_on.clone(),
                path,
                indexes.iter().map(|&index| notes[index].placement.clone()).collect(),
            );
            trails.push((indexes, trail.catch_up(session, &state).await?));
        }
        Ok(Self { notes, trails })
    }

    /// A page that git ignores may be a build's output, whose words are written somewhere else.
    async fn find_sources(&mut self, session: &Session) -> Result<()> {
        let record = &session.likely_state().await?.record;
        if record.file.is_none() || record.dev_server().is_some() {
            return Ok(());
        }
        let words =
            |note: &CheckedNote| note.placement.main.original.quote.as_ref().map(|quote| quote.exact.clone());
        let (site, asked): (_, Vec<_>) =
            (session.site(record), self.notes.iter().map(|note| (note.path.clone(), words(note))).collect());
        let sources = session.disk().memory(&session.key, |memory| memory.source_list.clone());
        let find = move || {
            let is_source = |path: &str| sources.as_ref().is_some_and(|sources| sources.still_has(path));
            let phrase = |(path, words): (String, Option<String>)| {
                words.filter(|_| !is_source(&path) && is_ignored(&site, &path)).unwrap_or_default()
            };
            let phrases: Vec<_> = asked.into_iter().map(phrase).collect();
            if phrases.iter().all(String::is_empty) { Vec::new() } else { find_in_sources(&site, &phrases) }
        };
        self.notes
            .iter_mut()
            .zip(in_place(find).await?)
            .for_each(|(note, places)| note.body.source_candidates = places);
        Ok(())
    }

    async fn carry(
        self,
        session: &Session,
        state: &State,
        hints: Option<&StyleHints>,
    ) -> Result<Vec<Carried>> {
        let mut carried: Vec<Carried> = self.notes.into_iter().map(|note| (note, Vec::new())).collect();
        for (indexes, trail) in self.trails {
            let placements = trail.catch_up(session, state).await?.placements;
            if let Some(hints) = hints {
                let selectors = placements
                    .iter()
                    .filter_map(|trail| Some(trail.last()?.1.main.current.as_ref()?.selector.clone()));
                let (first, _) = &carried[indexes[0]];
                hints.want(
                    session,
                    state.head(),
                    first.path.clone(),
                    selectors.collect(),
                    first.body.viewport,
                );
            }
            indexes.into_iter().zip(placements).for_each(|(index, placements)| carried[index].1 = placements);
        }
        Ok(carried)
    }
}

fn own_note(turn: &Turn, id: Id<NoteNo>) -> Result<Arc<Note>> {
    let note = turn.state.any_note(id).map(|tracked| tracked.note.clone());
    note.filter(|note| note.author.id == turn.call.principal.author.id).ok_or_else(|| id.not_found())
}

fn check_own_draft(turn: &Turn, id: Id<NoteNo>) -> Result<()> {
    match turn.state.sent_note(id) {
        Ok(_) => Err(Error::Sealed(id)),
        Err(_) => own_note(turn, id).map(drop),
    }
}

/// A note takes the place and the id of its draft. Only one that is sent has a baseline.
fn add(
    turn: &mut Turn,
    (note, placements): Carried,
    made_on: VersionNo,
    baseline: Option<Baseline>,
) -> Result<NoteNo> {
    let number = match note.draft {
        Some(draft) => {
            turn.remove_note(draft.part);
            draft.part
        }
        None => {
            NOTES.check(turn.state.notes.len() + 1)?;
            turn.state.record.counts.notes += 1;
            NoteNo(turn.state.record.counts.notes)
        }
    };
    turn.put_note(Note {
        number,
        made_on,
        author: turn.call.principal.author.clone(),
        created_at: turn.now,
        body: note.body,
        state: if baseline.is_some() { NoteState::Open } else { NoteState::Draft },
        held: baseline.is_some() && turn.state.run.is_some(),
        unheard: false,
        replies: Vec::new(),
        addressed_in: Vec::new(),
        reverted_in: None,
        baseline,
        taken_back: None,
        unknown: Unknown::default(),
    });
    placements.into_iter().for_each(|(version, placement)| turn.place_note(number, version, placement));
    turn.write_all(note.images);
    Ok(number)
}
