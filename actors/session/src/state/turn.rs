//! One call's time in the mailbox.

use std::sync::Arc;

use agentic_html_model::{Event, EventKind, Note, NoteNo, Placement, Run, Shift, Timestamp, VersionNo};
use agentic_html_store::{Commit, Write};
use serde::Serialize;

use super::{State, TrackedNote};
use crate::{Call, Result};

/// A copy of the state, and the writes that match what is done to it. The actor commits both, or neither.
pub(crate) struct Turn<'a> {
    pub(crate) state: State,
    pub(crate) call: &'a Call,
    pub(crate) now: Timestamp,
    commit: Commit,
}

impl<'a> Turn<'a> {
    pub(crate) fn new(state: &State, call: &'a Call, now: Timestamp) -> Self {
        Self { state: state.clone(), call, now, commit: Commit::default() }
    }

    pub(crate) fn write(&mut self, write: Write) {
        self.commit.writes.push(write);
    }

    pub(crate) fn write_all(&mut self, writes: impl IntoIterator<Item = Write>) {
        self.commit.writes.extend(writes);
    }

    pub(crate) fn put_note(&mut self, note: Note) {
        let note = Arc::new(note);
        let tracked = Arc::make_mut(&mut self.state.notes).entry(note.number);
        tracked.or_insert_with(|| TrackedNote { note: note.clone(), placements: Arc::default() }).note =
            note.clone();
        self.write(Write::Note(note));
    }

    pub(crate) fn remove_note(&mut self, note: NoteNo) {
        Arc::make_mut(&mut self.state.notes).remove(&note);
        self.write(Write::DeleteNote(note));
    }

    pub(crate) fn place_note(&mut self, note: NoteNo, version: VersionNo, placement: Arc<Placement>) {
        if let Some(tracked) = Arc::make_mut(&mut self.state.notes).get_mut(&note) {
            Arc::make_mut(&mut tracked.placements).insert(version, placement.clone());
            self.write(Write::Placement(note, version, placement));
        }
    }

    pub(crate) fn shift_notes(&mut self, version: VersionNo, shifts: Vec<Shift>) {
        if !shifts.is_empty() {
            let tracks = Arc::make_mut(&mut self.state.tracks);
            shifts.iter().for_each(|shift| tracks.add(version, shift.clone()));
            self.write(Write::Shifts(version, shifts));
        }
    }

    pub(crate) fn put_run(&mut self, run: Run) {
        self.state.run = run.ending.is_none().then(|| run.clone());
        self.state.record.active_run = self.state.run.as_ref().map(|run| run.number);
        // A patch notes its version in the run, and then renews it.
        self.commit
            .writes
            .retain(|write| !matches!(write, Write::Run(earlier) if earlier.number == run.number));
        self.write(Write::Run(Box::new(run)));
    }

    /// Adds an event about the head, and returns it for the caller to add to.
    pub(crate) fn log(&mut self, kind: EventKind, summary: impl Into<String>) -> &mut Event {
        let version = Some(self.state.record.head);
        self.commit.events.push_mut(Event { kind, at: self.now, summary: summary.into(), version, run: None })
    }

    /// Adds the receipt that lets a retry get this reply again, and the audit entry.
    pub(crate) fn reply<T: Serialize>(&mut self, reply: T) -> Result<T> {
        self.write_all(self.call.records(self.state.session, &reply, self.now)?);
        Ok(reply)
    }

    /// The new state, and what makes the store agree with it. `None` if nothing has changed since `before`.
    pub(crate) fn finish(self, before: &State) -> Option<(State, Commit)> {
        let Self { mut state, mut commit, now, .. } = self;
        // A draft has no event, but a session in which someone is typing is not idle.
        if !commit.events.is_empty() || commit.writes.iter().any(|write| matches!(write, Write::Note(_))) {
            state.record.updated_at = now;
        }
        if state.record != before.record {
            commit.writes.insert(0, Write::Session(Box::new(state.record.clone())));
        }
        (!commit.writes.is_empty() || !commit.events.is_empty()).then_some((state, commit))
    }
}

/// "1 note", "2 notes"
pub(crate) fn counted(count: usize, one: &str) -> String {
    format!("{count} {one}{}", if count == 1 { "" } else { "s" })
}
