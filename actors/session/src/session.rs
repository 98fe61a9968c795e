//! One caller's handle on one session. It is all that most use cases are given.

use std::sync::Arc;

use agentic_html_browser::Renderer;
use agentic_html_engine::{Document, Edit, Stylesheet};
use agentic_html_files::Site;
use agentic_html_model::{DevServer, Hash, Id, SessionId, SessionKey, SessionRecord, TenantId, VersionNo};
use agentic_html_store::{BlobUse, Commit, Store, StoreError, Write};
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::timeout_at;

use crate::{
    Address, Call, Cores, Error, Kind, Limits, Result, Snapshot,
    actor::{Committed, Directory, Files},
    contents::Contents,
    disk::Disk,
    keyed_lock::{Guard, KeyedLock},
    state::{State, Turn},
};

/// What the sessions of a node share.
pub(crate) struct Shared {
    pub(crate) contents: Contents,
    pub(crate) directory: Directory,
    pub(crate) disk: Disk,
    /// Even a read of a running app's page may need it.
    pub(crate) renderer: Arc<Renderer>,
    pub(crate) chains: KeyedLock<SessionKey>,
    /// Calls that must not run side by side: those with one idempotency key, or that open one file.
    pub(crate) alone: KeyedLock<(TenantId, Hash)>,
}

#[derive(Clone)]
pub struct Session {
    pub(crate) key: SessionKey,
    pub(crate) call: Call,
    /// The id that the caller named it by, for the refusal if it does not exist.
    named: (Kind, Arc<str>),
    shared: Arc<Shared>,
}

/// While it is held, no other call on this node makes a version of the session or places a note in it.
///
/// A turn would refuse a version that was prepared on an older state. This keeps it from being prepared in vain.
pub(crate) struct ChainLock {
    _guard: Guard,
}

impl Session {
    pub(crate) fn new(shared: Arc<Shared>, call: Call, address: impl Address) -> Self {
        Self {
            key: call.key(address.session()),
            named: (address.kind(), address.to_string().into()),
            call,
            shared,
        }
    }

    /// The same caller's handle on another session.
    pub(crate) fn at(&self, address: impl Address) -> Self {
        Self::new(self.shared.clone(), self.call.clone(), address)
    }

    pub(crate) fn with_call(&self, call: Call) -> Self {
        Self { call, ..self.clone() }
    }

    pub fn id(&self) -> SessionId {
        self.key.session
    }

    pub fn limits(&self) -> &Limits {
        &self.shared.contents.limits
    }

    pub fn cores(&self) -> &Cores {
        &self.shared.contents.cores
    }

    pub(crate) fn store(&self) -> &dyn Store {
        &*self.shared.contents.store
    }

    pub(crate) fn contents(&self) -> &Contents {
        &self.shared.contents
    }

    pub(crate) fn disk(&self) -> &Disk {
        &self.shared.disk
    }

    pub(crate) fn renderer(&self) -> &Renderer {
        &self.shared.renderer
    }

    pub(crate) fn site(&self, record: &SessionRecord) -> Site {
        self.shared.contents.site(record)
    }

    fn not_found(&self) -> Error {
        Error::NotFound { kind: self.named.0, id: self.named.1.to_string() }
    }
}

/// Reading. None of it queues behind a write.
impl Session {
    /// The session as it was last committed, by whichever node.
    pub(crate) async fn state(&self) -> Result<Arc<State>> {
        if let Some(state) = self.shared.directory.current(&self.key).await? {
            return Ok(state);
        }
        // Without leases, a read that claimed the session would fence off its owner's write.
        if self.shared.directory.leases().are_reachable() {
            match self.owned_state().await {
                // Claiming a session is a write, for which a full disk has no room.
                Err(Error::Elsewhere(_) | Error::Store(StoreError::Full)) => {}
                state => return state,
            }
        }
        Ok(Arc::new(State::load(self.store(), &self.key, self.stored_record().await?).await?))
    }

    /// [`Self::state`] without making sure that this node still owns the session, for work that a turn will check.
    pub(crate) async fn likely_state(&self) -> Result<Arc<State>> {
        match self.shared.directory.published(&self.key) {
            Some(state) => Ok(state),
            None => self.state().await,
        }
    }

    /// The state after every turn that was asked for before this one.
    pub(crate) async fn owned_state(&self) -> Result<Arc<State>> {
        self.decide(|turn| Ok(Arc::new(turn.state.clone()))).await
    }

    /// The part of the state that can be read without an actor.
    pub async fn record(&self) -> Result<SessionRecord> {
        match self.shared.directory.published(&self.key).filter(|_| self.shared.directory.is_only_node()) {
            Some(state) => Ok(state.record.clone()),
            None => self.stored_record().await,
        }
    }

    /// `None` unless the session is of a running app. Only a lone node has those, so a cluster asks no store.
    pub async fn dev_server(&self) -> Result<Option<DevServer>> {
        let directory = &self.shared.directory;
        Ok(match directory.published(&self.key) {
            _ if !directory.is_only_node() => None,
            Some(state) => state.record.dev_server().cloned(),
            None => self.store().session(&self.key).await?.and_then(|record| record.dev_server().cloned()),
        })
    }

    async fn stored_record(&self) -> Result<SessionRecord> {
        self.store().session(&self.key).await?.ok_or_else(|| self.not_found())
    }

    pub async fn snapshot(&self, version: Id<VersionNo>) -> Result<Arc<Snapshot>> {
        if version.session != self.id() {
            return Err(version.not_found());
        }
        match self.shared.directory.published(&self.key) {
            Some(state) => self.snapshot_in(&state.record, version.part).await,
            None => self.snapshot_in(&self.stored_record().await?, version.part).await,
        }
    }

    pub(crate) async fn snapshot_in(
        &self,
        record: &SessionRecord,
        number: VersionNo,
    ) -> Result<Arc<Snapshot>> {
        self.contents().snapshot(&self.key, record, number).await
    }

    pub(crate) async fn head(&self, state: &State) -> Result<Arc<Snapshot>> {
        self.snapshot_in(&state.record, state.record.head).await
    }

    /// The heads from `first` up to the present one.
    pub(crate) async fn heads_from(&self, state: &State, first: VersionNo) -> Result<Vec<Arc<Snapshot>>> {
        let count = (state.record.head.0 + 1).saturating_sub(first.0);
        let mut heads = Vec::new();
        for version in self.store().versions(&self.key, first, count).await?.into_iter().filter(|it| !it.fork)
        {
            heads.push(self.contents().snapshot_of(&self.key, &state.record, version).await?);
        }
        Ok(heads)
    }

    pub async fn read(&self, snapshot: &Snapshot, path: &str) -> Result<Arc<[u8]>> {
        self.contents().read(&self.key, snapshot, path).await
    }

    pub(crate) async fn read_or_empty(&self, snapshot: &Snapshot, path: &str) -> Result<Arc<[u8]>> {
        self.contents().read_or_empty(&self.key, snapshot, path).await
    }

    pub async fn document(&self, snapshot: &Snapshot, path: &str) -> Result<Arc<Document>> {
        self.contents().document(&self.key, snapshot, path).await
    }

    /// `None` if the version lacks the page, or has something there that cannot be parsed.
    pub async fn usable_document(&self, snapshot: &Snapshot, path: &str) -> Result<Option<Arc<Document>>> {
        match self.document(snapshot, path).await {
            Err(Error::NoFile(_) | Error::Page(_)) => Ok(None),
            document => document.map(Some),
        }
    }

    pub(crate) async fn stylesheet(&self, snapshot: &Snapshot, path: &str) -> Result<Arc<Stylesheet>> {
        self.contents().stylesheet(&self.key, snapshot, path).await
    }

    pub(crate) async fn edit(&self, versions: [&Snapshot; 2], path: &str) -> Result<Edit> {
        self.contents().edit(&self.key, versions, path).await
    }
}

/// Writing.
impl Session {
    /// Makes bytes ready for a turn to keep.
    pub(crate) async fn stage(&self, purpose: BlobUse, hash: Hash, bytes: Arc<[u8]>) -> Result<Write> {
        Ok(Write::Blob(purpose, self.store().stage(&self.key.tenant, hash, bytes).await?))
    }

    pub(crate) async fn create(&self, record: SessionRecord, first: Commit) -> Result<()> {
        self.shared.directory.create(&self.key, record, first).await
    }

    pub(crate) async fn lock_chain(&self) -> Result<ChainLock> {
        let guard = timeout_at(self.call.deadline, self.shared.chains.lock(self.key.clone())).await;
        Ok(ChainLock { _guard: guard.ok().flatten().ok_or(Error::Busy)? })
    }

    pub(crate) async fn lock_name(&self, name: Hash) -> Result<Guard> {
        self.shared.alone.lock((self.key.tenant.clone(), name)).await.ok_or(Error::Busy)
    }

    /// Runs `decide` in the mailbox, and commits what it did unless it fails.
    pub(crate) async fn decide<T: Send + 'static>(
        &self,
        decide: impl FnOnce(&mut Turn) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        Ok(self.decide_with_files(None, decide).await?.0)
    }

    /// [`Self::decide`], after whose commit `files` are put in place.
    pub(crate) async fn decide_with_files<T: Send + 'static>(
        &self,
        files: Option<Files>,
        decide: impl FnOnce(&mut Turn) -> Result<T> + Send + 'static,
    ) -> Result<Committed<T>> {
        let turn = self.shared.directory.take_turn(&self.key, self.call.clone(), files, decide);
        turn.await?.ok_or_else(|| self.not_found())
    }

    /// A whole command in one turn, which a retry does not repeat.
    pub(crate) async fn change<T: Serialize + DeserializeOwned + Send + 'static>(
        &self,
        decide: impl FnOnce(&mut Turn) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.once(self.decide(|turn| decide(turn).and_then(|reply| turn.reply(reply)))).await
    }

    /// Runs `change`, unless the call's idempotency key shows that it has been run.
    pub(crate) fn once<T: DeserializeOwned>(
        &self,
        change: impl Future<Output = Result<T>>,
    ) -> impl Future<Output = Result<T>> {
        // A use case's future is large, and an unoptimised caller copies it from frame to frame.
        let change = Box::pin(change);
        async move {
            let Some(key) = self.call.idempotency_key else { return change.await };
            let _alone = self.lock_name(key).await?;
            if let Some(reply) = self.call.earlier_reply(self.store()).await? {
                return Ok(reply);
            }
            match change.await {
                // The same call was made on another node, and won.
                Err(Error::Store(StoreError::DuplicateReceipt)) => {
                    self.call.earlier_reply(self.store()).await?.ok_or(Error::Busy)
                }
                outcome => outcome,
            }
        }
    }
}
