//! A session that this node owns, and the one place where its changes are committed.

use std::sync::Arc;

use agentic_html_files::{Outcome, Staged};
use agentic_html_model::{Hash, SessionKey, SessionRecord};
use agentic_html_store::{Commit, Epoch, StoreError, Write};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::Node;
use crate::{
    Call, Error, Result,
    cores::in_place,
    metrics::LeaseChange,
    state::{State, Turn, runs},
};

/// What the actor last committed, for readers, who so never queue behind a write.
pub(super) type Published = Arc<Mutex<Option<(Epoch, Arc<State>)>>>;

/// A new head's files, which wait beside the old ones.
pub(crate) struct Files {
    pub(crate) staged: Staged,
    /// What the entry holds once they are in place.
    pub(crate) entry: Hash,
}

/// What a turn returned, and what became of its files.
pub(crate) type Committed<T> = (T, Option<Result<Outcome>>);

pub(super) struct Owner {
    node: Arc<Node>,
    key: SessionKey,
    pub(super) epoch: Epoch,
    state: Arc<State>,
    published: Published,
    /// The store may no longer hold `state`.
    pub(super) in_doubt: bool,
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.published.lock().take_if(|(epoch, _)| *epoch == self.epoch);
    }
}

impl Owner {
    /// `None` if there is no such session.
    pub(super) async fn claim(
        node: &Arc<Node>,
        key: &SessionKey,
        published: &Published,
    ) -> Result<Option<Self>> {
        if let Some(peer) = node.leases.acquire(key).await? {
            return Err(Error::Elsewhere(peer));
        }
        let Some((epoch, record)) = node.store.claim(key).await? else { return Ok(None) };
        let state = State::load(&*node.store, key, record).await?;
        Ok(Some(Self::new(node, key, published, epoch, state)))
    }

    /// `first` must hold no note, run or fork.
    pub(super) async fn create(
        node: &Arc<Node>,
        key: &SessionKey,
        published: &Published,
        record: SessionRecord,
        mut first: Commit,
    ) -> Result<Self> {
        let state = State {
            session: key.session,
            record,
            run: None,
            notes: Arc::default(),
            tracks: Arc::default(),
            forks: Arc::default(),
        };
        if let Some(outbox) = &node.outbox {
            outbox.announce(&mut first, &key.tenant, &state);
        }
        node.store.create(key, state.record.clone(), first).await?;
        Ok(Self::new(node, key, published, Epoch::CREATED, state))
    }

    fn new(node: &Arc<Node>, key: &SessionKey, published: &Published, epoch: Epoch, state: State) -> Self {
        LeaseChange::Taken.count();
        let state = Arc::new(state);
        *published.lock() = Some((epoch, state.clone()));
        Self {
            node: node.clone(),
            key: key.clone(),
            epoch,
            state,
            published: published.clone(),
            in_doubt: false,
        }
    }

    /// Lets `decide` have a turn, and commits what it did: to the store, then to the files, then to those who wait.
    pub(super) async fn take_turn<T>(
        &mut self,
        call: &Call,
        files: Option<Files>,
        decide: impl FnOnce(&mut Turn) -> Result<T>,
    ) -> Result<Committed<T>> {
        if Instant::now() > call.deadline {
            return Err(Error::Busy);
        }
        // That a run is over stands, whatever becomes of this call.
        if self.state.run.as_ref().is_some_and(|run| run.deadline <= self.node.store.now()) {
            let end = |turn: &mut Turn| {
                runs::end_if_overdue(turn);
                Ok(())
            };
            self.store(call, end).await?;
            self.node.wakeups.announce(&self.key);
        }
        let (reply, has_events) = self.store(call, decide).await?;
        let written = match files {
            Some(files) => Some(self.write(call, files).await),
            None => None,
        };
        if has_events {
            self.node.wakeups.announce(&self.key);
        }
        Ok((reply, written))
    }

    /// With whether it logged an event.
    async fn store<T>(
        &mut self,
        call: &Call,
        decide: impl FnOnce(&mut Turn) -> Result<T>,
    ) -> Result<(T, bool)> {
        let mut turn = Turn::new(&self.state, call, self.node.store.now());
        let reply = decide(&mut turn)?;
        let Some((state, mut commit)) = turn.finish(&self.state) else { return Ok((reply, false)) };
        let has_events = !commit.events.is_empty();
        let is_deleted = commit.writes.iter().any(|write| matches!(write, Write::DeleteSession));
        let bell = self.node.outbox.as_ref().and_then(|outbox| {
            outbox.announce(&mut commit, &self.key.tenant, &state);
            outbox.notify(&mut commit, &self.state, &state, &call.principal.author);
            outbox.bell_for(&commit)
        });

        let stored = self.node.store.commit(&self.key, self.epoch, commit).await;
        // A full disk or quota wrote nothing. Claiming the session again would need room on the disk.
        self.in_doubt |= stored
            .as_ref()
            .map_or_else(|it| !matches!(it, StoreError::Full | StoreError::Quota(_)), |()| is_deleted);
        if stored.is_ok() {
            self.state = Arc::new(state);
        }
        *self.published.lock() = (!self.in_doubt).then(|| (self.epoch, self.state.clone()));
        stored?;
        bell.inspect(|bell| bell.notify_one());
        Ok((reply, has_events))
    }

    async fn write(&mut self, call: &Call, Files { staged, entry }: Files) -> Result<Outcome> {
        let Some(leftovers) = in_place(move || staged.swap_in()).await?? else {
            return Ok(Outcome::Declined);
        };
        let mark = |turn: &mut Turn| {
            mark_written(turn, entry);
            Ok(())
        };
        // In this order, so that the commit is under way while the old files are set aside.
        let (marked, cleared) =
            tokio::join!(biased; self.store(call, mark), in_place(move || leftovers.clear()));
        // The write then stays pending, and finishing it again changes no file.
        if let Err(error) = marked {
            tracing::warn!(session = %self.key.session, %error, "could not record that the files were written");
        }
        // The next write, or the next look at the files, clears them.
        if let Err(error) = cleared.and_then(|cleared| Ok(cleared?)) {
            tracing::warn!(session = %self.key.session, %error, "could not clear away the replaced files");
        }
        Ok(Outcome::Written)
    }
}

/// The disk now has the head.
pub(crate) fn mark_written(turn: &mut Turn, entry: Hash) {
    if let Some(file) = &mut turn.state.record.file {
        (file.disk_hash, file.pending_write) = (entry, false);
        file.unwritten.clear();
    }
}
