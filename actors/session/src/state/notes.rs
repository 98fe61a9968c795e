//! How a note goes from one state to another.

use std::collections::BTreeSet;

use agentic_html_model::{EventKind, Failure, Note, NoteNo, NoteState, Version};

use super::{Turn, counted};

/// Changes a sent note, and says so in the log.
pub(crate) fn update(turn: &mut Turn, note: Note) {
    let annotation_id = turn.state.id(note.number).to_string();
    turn.log(EventKind::AnnotationUpdated { annotation_id }, format!("Note {} changed", note.number));
    turn.put_note(note);
}

pub(crate) fn settle(turn: &mut Turn, note: Note, state: NoteState) {
    if note.state != state {
        update(turn, Note { state, held: false, unheard: false, taken_back: None, ..note });
    }
}

pub(crate) fn resolve(turn: &mut Turn, note: Note) {
    if note.state.is_pending() && !note.unheard {
        settle(turn, note, NoteState::Resolved);
    }
}

/// Opens them, and tells the agents: at once, or when the active run ends.
pub(crate) fn send_again(turn: &mut Turn, notes: Vec<Note>) {
    let held = turn.state.run.is_some();
    let numbers: Vec<_> = notes.iter().map(|note| note.number).collect();
    for note in notes {
        turn.put_note(Note { state: NoteState::Open, held, unheard: held, ..note });
    }
    announce(turn, &numbers, held);
}

/// Logs a submission. One that is not held ends the agents' waits.
pub(crate) fn announce(turn: &mut Turn, notes: &[NoteNo], held: bool) {
    if let Some(review) = turn.state.record.review.as_mut().filter(|_| !notes.is_empty()) {
        review.finished = false;
    }
    log_submission(turn, notes, held);
}

fn log_submission(turn: &mut Turn, notes: &[NoteNo], held: bool) {
    let (count, some) = (notes.len(), counted(notes.len(), "note"));
    let annotation_ids = notes.iter().map(|&note| turn.state.id(note).to_string()).collect();
    let was_taken_back =
        |note| turn.state.notes.get(note).is_some_and(|tracked| tracked.note.taken_back.is_some());
    let submitted = match notes.iter().all(was_taken_back) {
        true => format!("The change for {some} was taken back"),
        false => format!("The reviewer sent {some}"),
    };
    let (kind, summary) = match held {
        true => (
            EventKind::AnnotationsHeld { count, annotation_ids },
            format!("{some} will be sent when the run ends"),
        ),
        false => (EventKind::AnnotationsSubmitted { count, annotation_ids }, submitted),
    };
    if count > 0 {
        turn.log(kind, summary);
    }
}

pub(super) fn release_held(turn: &mut Turn) {
    let held = turn.state.notes_where(|note| note.held || note.unheard);
    let open: Vec<_> =
        held.iter().filter(|note| note.state == NoteState::Open).map(|note| note.number).collect();
    for note in held {
        turn.put_note(Note { held: false, unheard: false, ..note });
    }
    log_submission(turn, &open, false);
}

/// Records a new head on the notes that it answers.
pub(super) fn mark_answered(turn: &mut Turn, version: &Version) {
    let named: BTreeSet<_> = version.notes.values().collect();
    for number in named {
        let Some(tracked) = turn.state.notes.get(number) else { continue };
        let mut note = Note { taken_back: None, ..Note::clone(&tracked.note) };
        note.addressed_in.push(version.number);
        if note.state.is_pending() && !note.unheard {
            (note.state, note.held) = (NoteState::Patched, false);
        }
        turn.put_note(note);
    }
}

pub(super) fn fail(turn: &mut Turn, failure: &Failure) {
    let reason = if failure.message.is_empty() { &failure.reason } else { &failure.message };
    let named: BTreeSet<_> = failure.notes.iter().collect();
    let is_judged = |note: &Note| matches!(note.state, NoteState::Dropped | NoteState::Accepted);
    for note in
        turn.state.notes_where(|note| named.contains(&note.number) && !is_judged(note) && !note.unheard)
    {
        turn.put_note(Note { state: NoteState::Failed { reason: reason.clone() }, held: false, ..note });
    }
}
