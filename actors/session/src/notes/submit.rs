//! Sending notes, and keeping them as drafts until then.

use std::sync::Arc;

use agentic_html_store::{Id, ImageUse, Note, NoteNo, NoteState, Placement, VersionNo, Write};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{NoteInput, input::CheckedNote, placing::Trail};
use crate::{
    Address, Call, Error, Limit, Result, Sessions,
    actor::Turn,
    events::{EventKind, counted},
};

const NOTES: Limit = Limit::new("session_notes", 10_000, "notes in a session");

#[derive(Debug, Serialize, Deserialize)]
pub struct Sent {
    pub notes: Vec<Id<NoteNo>>,
    /// A run is under way, so waiting agents get them when it ends.
    pub held: bool,
}

struct Incoming {
    made_on: VersionNo,
    notes: Vec<CheckedNote>,
    trail: Trail,
}

impl Sessions {
    pub async fn submit_notes(
        &self,
        call: &Call,
        version: Id<VersionNo>,
        notes: Vec<NoteInput>,
    ) -> Result<Sent> {
        if notes.is_empty() {
            return Err(Error::NothingSaid("annotations".into()));
        }
        Limit::new("notes", self.limits().notes, "notes in a submission").check(notes.len())?;
        if let Some(blank) = notes.iter().find(|note| note.comment.trim().is_empty()) {
            return Err(Error::NothingSaid(format!("{}.comment", blank.parameter)));
        }
        let submit = async {
            let incoming = self.receive(call, version, notes).await?;
            self.turn(call, version, |turn| turn.submit(incoming).boxed()).await
        };
        self.once(call, submit).await
    }

    pub async fn save_draft(
        &self,
        call: &Call,
        version: Id<VersionNo>,
        note: NoteInput,
    ) -> Result<Id<NoteNo>> {
        let save = async {
            let incoming = self.receive(call, version, vec![note]).await?;
            self.turn(call, version, |turn| turn.save_draft(incoming).boxed()).await
        };
        self.once(call, save).await
    }

    pub async fn delete_draft(&self, call: &Call, id: Id<NoteNo>) -> Result<()> {
        self.change(call, id, move |turn| turn.delete_draft(id).boxed()).await
    }

    /// Checks the notes and brings them up to the head, before they take the session's time.
    async fn receive(&self, call: &Call, version: Id<VersionNo>, inputs: Vec<NoteInput>) -> Result<Incoming> {
        let page = self.page(call, version).await?;
        let mut notes = Vec::new();
        for input in inputs {
            notes.push(self.check_note(call, &page, input).await?);
        }
        let state = self.state(call, version).await?;
        let trail = Trail::new(page, notes.iter().map(|note| note.placement.clone()));
        let trail = trail.catch_up(&self.node, &call.key(version.session), &state).await?;
        Ok(Incoming { made_on: version.part, notes, trail })
    }
}

impl Turn<'_> {
    async fn submit(mut self, incoming: Incoming) -> Result<Sent> {
        let trail = incoming.trail.catch_up(self.node(), self.key(), &self.state).await?;
        let (mut ids, mut new) = (Vec::new(), Vec::new());
        for (note, placements) in incoming.notes.into_iter().zip(trail.placements) {
            let number = match note.draft.map(|draft| self.own_note(draft)).transpose()? {
                Some(sent) if sent.state != NoteState::Draft => sent.number,
                _ => *new.push_mut(self.add_note(note, incoming.made_on, placements, NoteState::Open)?),
            };
            ids.push(self.id(number));
        }
        let held = self.state.run.is_some();
        self.announce(&new, held);
        self.reply(Sent { notes: ids, held }).await
    }

    async fn save_draft(mut self, incoming: Incoming) -> Result<Id<NoteNo>> {
        let trail = incoming.trail.catch_up(self.node(), self.key(), &self.state).await?;
        let (note, placements) =
            incoming.notes.into_iter().zip(trail.placements).next().expect("one was given");
        note.draft.map(|draft| self.check_own_draft(draft)).transpose()?;
        let number = self.add_note(note, incoming.made_on, placements, NoteState::Draft)?;
        self.reply(self.id(number)).await
    }

    async fn delete_draft(mut self, id: Id<NoteNo>) -> Result<()> {
        self.check_own_draft(id)?;
        self.remove_note(id.part);
        self.reply(()).await
    }

    fn own_note(&self, id: Id<NoteNo>) -> Result<Arc<Note>> {
        let note = self.any_note(id).filter(|note| note.author.id == self.call.principal.author.id);
        note.ok_or_else(|| id.not_found())
    }

    fn check_own_draft(&self, id: Id<NoteNo>) -> Result<()> {
        match self.sent_note(id) {
            Ok(_) => Err(Error::Sealed(id)),
            Err(_) => self.own_note(id).map(drop),
        }
    }

    /// A note takes the place and the id of its draft.
    fn add_note(
        &mut self,
        note: CheckedNote,
        made_on: VersionNo,
        placements: Vec<(VersionNo, Arc<Placement>)>,
        state: NoteState,
    ) -> Result<NoteNo> {
        let number = match note.draft {
            Some(draft) => {
                self.remove_note(draft.part);
                draft.part
            }
            None => {
                NOTES.check(self.state.notes.len() + 1)?;
                self.state.record.counts.notes += 1;
                NoteNo(self.state.record.counts.notes)
            }
        };
        self.put_note(Note {
            number,
            made_on,
            author: self.call.principal.author.clone(),
            created_at: self.now,
            body: note.body,
            held: state == NoteState::Open && self.state.run.is_some(),
            unheard: false,
            state,
            replies: Vec::new(),
            addressed_in: Vec::new(),
            reverted_in: None,
        });
        for (version, placement) in placements {
            self.place_note(number, version, placement);
        }
        for (hash, bytes) in note.images {
            self.write(Write::Image(ImageUse::Attachment, hash, bytes));
        }
        Ok(number)
    }

    /// Logs a submission. One that is not held ends the agents' waits.
    pub(super) fn announce(&mut self, notes: &[NoteNo], held: bool) {
        if let Some(review) = self.state.record.review.as_mut().filter(|_| !notes.is_empty()) {
            review.finished = false;
        }
        self.log_submission(notes, held);
    }

    fn log_submission(&mut self, notes: &[NoteNo], held: bool) {
        if notes.is_empty() {
            return;
        }
        let ids: Vec<_> = notes.iter().map(|&note| self.id(note).to_string()).collect();
        let count = counted(notes.len(), "note", "notes");
        let event = match held {
            true => self.log(EventKind::AnnotationsHeld, format!("{count} will be sent when the run ends")),
            false => self.log(EventKind::AnnotationsSubmitted, format!("The reviewer sent {count}")),
        };
        event.detail = Some(json!({ "count": ids.len(), "annotationIds": ids }));
    }

    pub(crate) fn release_held_notes(&mut self) {
        let held = self.notes_where(|note| note.held || note.unheard);
        let open: Vec<_> =
            held.iter().filter(|note| note.state == NoteState::Open).map(|note| note.number).collect();
        for note in held {
            self.put_note(Note { held: false, unheard: false, ..note });
        }
        self.log_submission(&open, false);
    }
}
