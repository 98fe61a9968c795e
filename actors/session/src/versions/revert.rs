//! Undoes one note's patches and keeps every other change.

use std::sync::Arc;

use agentic_html_engine::{FailureCode, Restoration, Undo};
use agentic_html_store::{Id, Note, NoteNo, NoteState, Origin, SessionKey, StoreError};
use futures_util::FutureExt;

use super::{Change, FailedPatch, Made, Preview, Report};
use crate::{
    Call, Error, Result, Sessions,
    actor::{State, Turn},
};

/// The caller named no base, so a head that moves meanwhile is ours to catch up with.
const ATTEMPTS: usize = 3;

enum Start {
    Repeat(Box<Made<Report>>),
    From(Arc<State>, Arc<Note>),
}

impl Sessions {
    pub async fn revert_note(&self, call: &Call, id: Id<NoteNo>) -> Result<Made<Report>> {
        let revert = async {
            for _ in 1..ATTEMPTS {
                match self.try_revert(call, id).await {
                    Err(Error::Stale { .. }) => {}
                    outcome => return outcome,
                }
            }
            self.try_revert(call, id).await
        };
        self.once(call, revert).await
    }

    async fn try_revert(&self, call: &Call, id: Id<NoteNo>) -> Result<Made<Report>> {
        let (state, note) = match self.turn(call, id, move |turn| turn.start_revert(id).boxed()).await? {
            Start::Repeat(earlier) => return Ok(*earlier),
            Start::From(state, note) => (state, note),
        };
        let key = call.key(id.session);
        let (restorations, patches) = self.undo(&key, &state, &note).await?;
        let head = self.node.page(&key, state.record.head).await?;
        let size = head.size();
        let restore = move || {
            let preview =
                Preview::of(&head.document, head.document.restore(&restorations), patches, Vec::new());
            preview.into_change(head, Origin::Revert)
        };
        let (change, report) = self.compute_over(size, restore).await??;
        self.turn(call, id, move |turn| turn.finish_revert(id, change, report).boxed()).await
    }

    /// What to put back in the head, and how many patches that undoes.
    async fn undo(&self, key: &SessionKey, state: &State, note: &Note) -> Result<(Vec<Restoration>, usize)> {
        let refusal = |reason: String| {
            let (note, selector, candidates) =
                (Some(key.session.id(note.number).to_string()), "".into(), vec![]);
            let code = FailureCode::ApplyError;
            Error::PatchesFailed(vec![FailedPatch { index: 0, code, reason, selector, note, candidates }])
        };
        let standing: Vec<_> =
            note.addressed_in.iter().filter(|&&made| Some(made) > note.reverted_in).collect();
        let Some(&&first) = standing.first() else {
            return Err(refusal(
                "no patch that names this note is in effect, so there is nothing to undo".into(),
            ));
        };

        let (mut undo, mut patches) = (Undo::default(), 0);
        for number in std::iter::once(first).chain(state.heads_after(first)) {
            let id = key.session.id(number);
            let edit = self.node.store.edit(key, number).await?;
            let edit = edit.ok_or_else(|| StoreError::Corrupt(format!("{id} has no record of its edit")))?;
            let (mut undone, mut before) = (Vec::new(), None);
            if standing.contains(&&number) {
                let version = self.node.version(key, number).await?;
                undone.extend(
                    version.notes.iter().filter(|(_, named)| **named == note.number).map(|(i, _)| *i),
                );
                before = Some(self.node.content(key, version.parent.unwrap_or(number)).await?);
            }
            patches += undone.len();
            undo.step(&edit, &undone, before.as_deref())
                .map_err(|conflict| refusal(format!("{id} is in the way: {conflict}")))?;
        }
        Ok((undo.finish(), patches))
    }
}

impl Turn<'_> {
    async fn start_revert(mut self, id: Id<NoteNo>) -> Result<Start> {
        let note = self.sent_note(id)?;
        if let Some(earlier) = self.catch_up().await? {
            return Ok(Start::Repeat(Box::new(earlier)));
        }
        self.check_lock()?;
        Ok(Start::From(self.committed(), note))
    }

    async fn finish_revert(mut self, id: Id<NoteNo>, change: Change, report: Report) -> Result<Made<Report>> {
        if let Some(earlier) = self.admit(change.parent.id, false).await? {
            return Ok(earlier);
        }
        let note = Arc::unwrap_or_clone(self.sent_note(id)?);
        let reverted_in = Some(self.next_version());
        self.update_note(Note { state: NoteState::Dropped, held: false, reverted_in, ..note });
        self.make(change, report).await
    }
}
