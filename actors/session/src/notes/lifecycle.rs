//! What happens to a note once it is sent.

use std::{collections::BTreeSet, sync::Arc};

use agentic_html_store::{
    Failure, Id, Note, NoteNo, NoteState, Pin, Placement, Reply, Side, Version, VersionNo,
};
use futures_util::FutureExt;

use super::{AnchorInput, PlacedNote};
use crate::{Address, Call, Error, Limit, Result, Sessions, Standing, actor::Turn};

const REPLIES: Limit = Limit::new("replies", 200, "replies to a note");

pub enum NoteAction {
    Resolve,
    Accept,
    /// Sends it to the agent again, whether it failed or was thought done.
    Reopen,
    Drop {
        /// Sends the other open and failed notes again.
        retry_others: bool,
    },
    Reply {
        message: String,
        ask: bool,
        from: Option<Side>,
    },
    Reanchor {
        anchor: AnchorInput,
        /// The version that `anchor` was read from.
        seen_in: Option<Id<VersionNo>>,
    },
}

impl Sessions {
    /// Returns the note as it then stands in the head.
    pub async fn act_on_note(&self, call: &Call, id: Id<NoteNo>, action: NoteAction) -> Result<PlacedNote> {
        if let NoteAction::Reply { message, .. } = &action {
            if message.trim().is_empty() {
                return Err(Error::NothingSaid("message".into()));
            }
            self.limits().check_text(message)?;
        }
        self.change(call, id, move |turn| turn.act_on_note(id, action).boxed()).await
    }
}

impl Turn<'_> {
    async fn act_on_note(mut self, id: Id<NoteNo>, action: NoteAction) -> Result<PlacedNote> {
        let note = Arc::unwrap_or_clone(self.sent_note(id)?);
        self.check_named_run()?;
        match action {
            NoteAction::Resolve => {
                self.check_lock()?;
                self.renew_run();
                if note.state.is_pending() && !note.unheard {
                    self.settle(note, NoteState::Resolved);
                }
            }
            NoteAction::Accept => self.settle(note, NoteState::Accepted),
            NoteAction::Reopen => self.send_again(vec![note]),
            NoteAction::Drop { retry_others } => {
                self.settle(note, NoteState::Dropped);
                if retry_others {
                    let is_unhandled =
                        |note: &Note| matches!(note.state, NoteState::Open | NoteState::Failed { .. });
                    self.send_again(self.notes_where(is_unhandled));
                }
            }
            NoteAction::Reply { message, ask, from } => self.add_reply(note, message, ask, from)?,
            NoteAction::Reanchor { anchor, seen_in } => self.reanchor(note, anchor, seen_in).await?,
        }
        let placed = self.in_head(id)?;
        self.reply(placed).await
    }

    fn in_head(&self, id: Id<NoteNo>) -> Result<PlacedNote> {
        let tracked = self.state.notes.get(&id.part);
        tracked
            .and_then(|tracked| self.state.placed_in_head(tracked, id.session))
            .ok_or_else(|| id.not_found())
    }

    fn settle(&mut self, note: Note, state: NoteState) {
        if note.state != state {
            self.update_note(Note { state, held: false, unheard: false, ..note });
        }
    }

    fn send_again(&mut self, notes: Vec<Note>) {
        let held = self.state.run.is_some();
        let numbers: Vec<_> = notes.iter().map(|note| note.number).collect();
        for note in notes {
            self.put_note(Note { state: NoteState::Open, held, unheard: held, ..note });
        }
        self.announce(&numbers, held);
    }

    fn add_reply(&mut self, mut note: Note, message: String, ask: bool, from: Option<Side>) -> Result<()> {
        REPLIES.check(note.replies.len() + 1)?;
        let from = match self.call.principal.standing {
            Standing::Reviewer => Side::Reviewer,
            Standing::Owner if note.state == NoteState::Asked && !ask => from.unwrap_or(Side::Reviewer),
            Standing::Owner | Standing::Agent => from.unwrap_or(Side::Agent),
        };
        let author = self.call.principal.author.clone();
        note.replies.push(Reply { author, from, message, ask, created_at: self.now });
        match from {
            // The run's own agent may be waiting for this answer, so it is never held.
            Side::Reviewer => {
                self.announce(&[note.number], false);
                let unheard = self.state.run.is_some() && note.state != NoteState::Asked;
                self.put_note(Note { state: NoteState::Open, held: false, unheard, ..note });
            }
            Side::Agent => {
                self.renew_run();
                note.unheard = false;
                self.update_note(if ask {
                    Note { state: NoteState::Asked, held: false, ..note }
                } else {
                    note
                });
            }
        }
        Ok(())
    }

    async fn reanchor(
        &mut self,
        note: Note,
        anchor: AnchorInput,
        seen_in: Option<Id<VersionNo>>,
    ) -> Result<()> {
        if let Some(version) = seen_in {
            self.check_version(version)?;
            self.check_head(version)?;
        }
        let (head, before) = (self.head().await?, self.in_head(self.id(note.number))?.placement);
        let main: Pin =
            self.node().compute(move || anchor.pin(&head.document, "anchor_element".into())).await??;
        let placement = Placement { main, ..Placement::clone(&before) };
        self.place_note(note.number, self.state.record.head, Arc::new(placement));
        self.update_note(note);
        Ok(())
    }

    /// Records a new head on the notes that its patches named.
    pub(crate) fn mark_patched(&mut self, version: &Version) {
        let named: BTreeSet<_> = version.notes.values().collect();
        if named.is_empty() {
            return;
        }
        for mut note in self.notes_where(|note| named.contains(&note.number)) {
            note.addressed_in.push(version.number);
            if note.state.is_pending() && !note.unheard {
                (note.state, note.held) = (NoteState::Patched, false);
            }
            self.put_note(note);
        }
    }

    pub(crate) fn fail_notes(&mut self, failure: &Failure) {
        let reason = if failure.message.is_empty() { &failure.reason } else { &failure.message };
        let named: BTreeSet<_> = failure.notes.iter().collect();
        let is_judged = |note: &Note| matches!(note.state, NoteState::Dropped | NoteState::Accepted);
        for note in self.notes_where(|note| named.contains(&note.number) && !is_judged(note) && !note.unheard)
        {
            self.put_note(Note { state: NoteState::Failed { reason: reason.clone() }, held: false, ..note });
        }
    }

    /// Opens the unresolved notes whose last patch is no longer in the head.
    pub(crate) fn reopen_notes_patched(&mut self, is_lost: impl Fn(VersionNo) -> bool) {
        let is_undone = |note: &Note| {
            note.state == NoteState::Patched && note.addressed_in.last().copied().is_some_and(&is_lost)
        };
        for note in self.notes_where(is_undone) {
            self.update_note(Note { state: NoteState::Open, ..note });
        }
    }

    pub(crate) fn drop_pending_notes(&mut self) {
        for note in self.notes_where(|note| note.state.is_pending()) {
            self.put_note(Note { state: NoteState::Dropped, held: false, ..note });
        }
    }
}
