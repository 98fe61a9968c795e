//! Undoes one note's patches and keeps every other change.

use std::{collections::HashMap, sync::Arc};

use agentic_html_engine::{Edit, EditKind, FailureCode, Restoration, Undo, UndoConflict};
use agentic_html_store::{Id, Note, NoteNo, NoteState, Origin, SessionKey, StoreError, Version, VersionNo};
use futures_util::FutureExt;

use super::{FailedPatch, Made, NextVersion, Preview, Report};
use crate::{
    Call, Error, Result, Sessions,
    actor::{State, Turn},
};

/// The caller named no base, so a head that moves meanwhile is ours to catch up with.
const ATTEMPTS: usize = 3;
/// Each costs a diff of the whole page.
const BRIDGES_TRIED: usize = 8;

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

        let mut heads = self.node.store.versions(key, first, state.record.head.0 - first.0 + 1).await?;
        heads.retain(|version| !version.fork);
        let in_the_way =
            |version, conflict| refusal(format!("{} is in the way: {conflict}", key.session.id(version)));
        let (mut undo, mut patches) = (Undo::default(), 0);
        // Each stretch starts with a version that patched the note.
        for stretch in heads.chunk_by(|_, next| !standing.contains(&&next.number)) {
            let Version { number, parent, notes, .. } = &stretch[0];
            let undone: Vec<_> =
                notes.iter().filter(|(_, named)| **named == note.number).map(|(i, _)| *i).collect();
            let before = self.node.content(key, parent.unwrap_or(*number)).await?;
            patches += undone.len();
            undo.step(&self.stored_edit(key, *number).await?, &undone, Some(&before))
                .map_err(|conflict| in_the_way(*number, conflict))?;
            if let Some((version, conflict)) = self.carry(key, &mut undo, stretch).await? {
                return Err(in_the_way(version, conflict));
            }
        }
        Ok((undo.finish(), patches))
    }

    /// Takes `undo` from the first of `heads` to the last, or returns the version that is in the way.
    ///
    /// A version that took the change away is not in the way if a later one brought it back, as
    /// `git stash pop` or an editor's redo does.
    async fn carry(
        &self,
        key: &SessionKey,
        undo: &mut Undo,
        heads: &[Version],
    ) -> Result<Option<(VersionNo, UndoConflict)>> {
        let last_alike: HashMap<_, _> =
            heads.iter().enumerate().map(|(index, head)| (head.hash, index)).collect();
        let mut at = 0;
        loop {
            at = last_alike[&heads[at].hash];
            let Some(next) = heads.get(at + 1) else { return Ok(None) };
            let edit = self.stored_edit(key, next.number).await?;
            let Err(conflict) = undo.step(&edit, &[], None) else {
                at += 1;
                continue;
            };
            // A patch says exactly what it replaced, and a diff is not to second-guess that.
            let bridged = match edit.kind {
                EditKind::Rewritten => self.bridge(key, undo, &heads[at..]).await?,
                EditKind::Patched => None,
            };
            match bridged {
                Some(length) => at += length,
                None => return Ok(Some((next.number, conflict))),
            }
        }
    }

    /// Takes `undo` from the first of `heads` straight to one that has the change again. Returns its index.
    async fn bridge(&self, key: &SessionKey, undo: &mut Undo, heads: &[Version]) -> Result<Option<usize>> {
        let from: Arc<[u8]> = self.node.content(key, heads[0].number).await?.into();
        let is_whole =
            |head: &Version| matches!(head.origin, Origin::OutsideEdit | Origin::Checkout | Origin::Rewrite);
        let landings = heads.iter().enumerate().skip(2).filter(|(_, head)| is_whole(head));
        for (index, landing) in landings.rev().take(BRIDGES_TRIED) {
            let (from, to) = (from.clone(), self.node.content(key, landing.number).await?);
            let edit = self.compute_over(to.len(), move || Edit::between(&from, &to)).await?;
            if undo.step(&edit, &[], None).is_ok() {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    async fn stored_edit(&self, key: &SessionKey, number: VersionNo) -> Result<Edit> {
        let lost = || StoreError::Corrupt(format!("{} has no record of its edit", key.session.id(number)));
        Ok(self.node.store.edit(key, number).await?.ok_or_else(lost)?)
    }
}

impl Turn<'_> {
    async fn start_revert(mut self, id: Id<NoteNo>) -> Result<Start> {
        let note = self.sent_note(id)?;
        if let Some(earlier) = self.catch_up().await? {
            return Ok(Start::Repeat(Box::new(earlier)));
        }
        self.check_lock()?;
        if self.call.is_guest {
            self.look_at_assets().await?;
        }
        Ok(Start::From(self.committed(), note))
    }

    async fn finish_revert(
        mut self,
        id: Id<NoteNo>,
        change: NextVersion,
        report: Report,
    ) -> Result<Made<Report>> {
        if let Some(earlier) = self.admit(change.parent.id, false).await? {
            return Ok(earlier);
        }
        let note = Arc::unwrap_or_clone(self.sent_note(id)?);
        if self.call.is_guest
            && let Some(&patched) = note.addressed_in.iter().find(|&&made| Some(made) > note.reverted_in)
        {
            // A patch keeps its parent's assets, so this lists those that it stopped using.
            let patched = self.node().version(self.key(), patched).await?;
            let earlier = self.node().manifest(self.key(), &patched).await?;
            self.check_guest_may_bring_back("annotation_id", &change.document, &earlier).await?;
        }
        let reverted_in = Some(self.next_version());
        self.update_note(Note { state: NoteState::Dropped, held: false, reverted_in, ..note });
        self.make(change, report).await
    }
}
