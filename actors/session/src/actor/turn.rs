//! One call's time in the mailbox.

use std::{mem, sync::Arc};

use agentic_html_files::Stamps;
use agentic_html_store::{
    Commit, Event, Id, Note, NoteNo, Part, Placement, SessionKey, StoreError, Timestamp, VersionNo, Write,
};
use serde::Serialize;
use tokio::time::Instant;

use super::{Owner, State, TrackedNote};
use crate::{Call, Error, Page, Result, events::EventKind, node::Node};

/// Edits a copy of the state and stages the matching writes. Nothing counts until [`Turn::commit`].
pub(crate) struct Turn<'a> {
    owner: &'a mut Owner,
    pub(crate) call: Call,
    pub(crate) state: State,
    pub(crate) now: Timestamp,
    staged: Commit,
    staged_page: Option<Arc<Page>>,
}

impl<'a> Turn<'a> {
    pub(super) async fn begin(owner: &'a mut Owner, call: Call) -> Result<Self> {
        if Instant::now() > call.deadline {
            return Err(Error::Busy);
        }
        let (state, now) = (State::clone(&owner.committed), owner.node.store.now());
        let mut turn = Self { owner, call, state, now, staged: Commit::default(), staged_page: None };
        turn.expire_overdue_run().await?;
        Ok(turn)
    }

    pub(crate) fn node(&self) -> &Arc<Node> {
        &self.owner.node
    }

    pub(crate) fn key(&self) -> &SessionKey {
        &self.owner.key
    }

    pub(crate) fn id<P: Part>(&self, part: P) -> Id<P> {
        self.key().session.id(part)
    }

    pub(crate) fn committed(&self) -> Arc<State> {
        self.owner.committed.clone()
    }

    pub(crate) fn asset_stamps(&mut self) -> &mut Stamps {
        &mut self.owner.asset_stamps
    }

    pub(crate) async fn head(&self) -> Result<Arc<Page>> {
        self.node().page(self.key(), self.state.record.head).await
    }

    pub(crate) fn write(&mut self, write: Write) {
        self.staged.writes.push(write);
    }

    /// The cache gets it once its number is certain to be its own.
    pub(crate) fn cache_on_commit(&mut self, page: Arc<Page>) {
        self.staged_page = Some(page);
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

    /// Stages an event about the head, and returns it for the caller to add to.
    pub(crate) fn log(&mut self, kind: EventKind, summary: impl Into<String>) -> &mut Event {
        let event = Event { version: Some(self.state.record.head), ..kind.event(self.now, summary) };
        self.staged.events.push_mut(event)
    }

    /// Makes what was staged durable. The turn may go on and commit again.
    pub(crate) async fn commit(&mut self) -> Result<()> {
        let mut commit = mem::take(&mut self.staged);
        let has_events = !commit.events.is_empty();
        // A draft has no event, but a session in which someone is typing is not idle.
        if has_events || commit.writes.iter().any(|write| matches!(write, Write::Note(_))) {
            self.state.record.updated_at = self.now;
        }
        if self.state.record != self.owner.committed.record {
            commit.writes.insert(0, Write::Session(Box::new(self.state.record.clone())));
        }
        if commit.writes.is_empty() && !has_events {
            return Ok(());
        }

        let Owner { node, key, epoch, committed, in_doubt, .. } = &mut *self.owner;
        // A full disk or quota wrote nothing. Claiming the session again would need room on the disk.
        node.store
            .commit(key, *epoch, commit)
            .await
            .inspect_err(|error| *in_doubt |= !matches!(error, StoreError::Full | StoreError::Quota(_)))?;
        *committed = Arc::new(self.state.clone());
        if let Some(page) = self.staged_page.take() {
            node.pages.add(key, page);
        }
        if has_events {
            node.announce_events(key);
        }
        Ok(())
    }

    /// Commits, together with the receipt that lets a retry get this reply again.
    pub(crate) async fn reply<T: Serialize>(&mut self, reply: T) -> Result<T> {
        self.staged.writes.extend(self.call.records(self.owner.key.session, &reply, self.now)?);
        self.commit().await?;
        Ok(reply)
    }

    /// Forgets whatever was staged since the last commit.
    pub(crate) fn start_afresh(&mut self) {
        self.state = State::clone(&self.owner.committed);
        self.staged = Commit::default();
        self.staged_page = None;
    }

    /// Lets go of a session that is no longer in the store.
    pub(crate) fn disown(self) {
        self.owner.in_doubt = true;
    }
}
