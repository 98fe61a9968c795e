//! The session actor: the one writer of its session.
//!
//! It holds what it last committed and runs one [`Turn`] at a time. It has nothing that the store
//! lacks, so the answer to every doubt, a panic included, is to read the session again.

mod directory;
mod state;
#[cfg(test)]
mod tests;
mod turn;

use std::sync::Arc;

use agentic_html_files::Stamps;
use agentic_html_store::{Epoch, SessionId, SessionKey, SessionRecord, StoreError};
use futures_util::{FutureExt, future::BoxFuture};
use ractor::{Actor, ActorProcessingErr, ActorRef};
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use self::directory::Mailboxes;
pub(crate) use self::{
    directory::Directory,
    state::{State, TrackedNote},
    turn::Turn,
};
use crate::{
    Address, Call, Error, Result, Sessions,
    metrics::{self, LeaseChange},
    node::Node,
};

/// A session that this node owns.
pub(crate) struct Owner {
    node: Arc<Node>,
    key: SessionKey,
    epoch: Epoch,
    committed: Arc<State>,
    /// The store may no longer hold `committed`.
    in_doubt: bool,
    asset_stamps: Stamps,
}

impl Owner {
    /// `None` if there is no such session.
    async fn claim(node: &Arc<Node>, key: &SessionKey) -> Result<Option<Self>> {
        if let Some(peer) = node.leases.acquire(key).await? {
            return Err(Error::Elsewhere(peer));
        }
        // Whoever owned it meanwhile may have deleted it.
        if node.leases.are_shared() {
            node.pages.forget(key);
        }
        let Some((epoch, record)) = node.store.claim(key).await? else { return Ok(None) };
        LeaseChange::Taken.count();
        let committed = Arc::new(State::load(node, key, record).await?);
        let (node, key) = (node.clone(), key.clone());
        Ok(Some(Self { node, key, epoch, committed, in_doubt: false, asset_stamps: Stamps::default() }))
    }
}

/// Answers its own caller. It is given the owner, if the session exists and could be claimed.
type Job = Box<dyn for<'a> FnOnce(Result<Option<&'a mut Owner>>) -> BoxFuture<'a, ()> + Send>;

enum Message {
    /// With the time at which it was sent.
    Run(Job, Instant),
    /// Stop, unless a call has come since.
    Retire,
}

struct SessionActor {
    node: Arc<Node>,
    key: SessionKey,
    mailboxes: Arc<Mailboxes>,
}

impl SessionActor {
    /// Makes sure that `slot` holds the session's owner, if there is such a session.
    async fn own(&self, slot: &mut Option<Owner>) -> Result<()> {
        // A node that was paused or cut off may have been replaced without hearing of it.
        if let Some(owner) = slot.as_ref().filter(|_| self.node.leases.are_shared())
            && self.node.store.epoch(&self.key).await? != Some(owner.epoch)
        {
            LeaseChange::Lost.count();
            *slot = None;
        }
        if slot.is_none() {
            *slot = Owner::claim(&self.node, &self.key).await?;
        }
        Ok(())
    }

    async fn run(&self, job: Job, slot: &mut Option<Owner>) {
        job(self.own(slot).await.map(|()| slot.as_mut())).await;
        slot.take_if(|owner| owner.in_doubt);
    }

    /// The lease goes first, so that a successor on this node cannot lose it to us.
    async fn retire(&self, myself: &ActorRef<Message>) {
        if let Err(error) = self.node.leases.release(&self.key).await {
            tracing::warn!(session = %self.key.session, %error, "could not release a lease");
        }
        if self.mailboxes.close_if_empty(&self.key) {
            myself.stop(None);
        }
    }
}

impl Actor for SessionActor {
    type Msg = Message;
    type State = Option<Owner>;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Message>, (): ()) -> Result<Self::State, ActorProcessingErr> {
        Ok(None)
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        owner: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        match message {
            Message::Run(job, sent) => {
                metrics::waited_in_mailbox(sent.elapsed());
                self.run(job, owner).await;
            }
            Message::Retire if owner.take().is_some() => LeaseChange::Released.count(),
            Message::Retire => {}
        }
        if owner.is_none() {
            self.retire(&myself).await;
        }
        Ok(())
    }
}

impl Sessions {
    /// Runs `work` in the mailbox of the session that `address` names.
    pub(crate) async fn turn<T: Send + 'static>(
        &self,
        call: &Call,
        address: impl Address,
        work: impl for<'a> FnOnce(Turn<'a>) -> BoxFuture<'a, Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (key, call) = (call.key(address.session()), call.clone());
        let answer = self.directory.ask(&key, move |owner| {
            async move { work(Turn::begin(owner.ok_or_else(|| address.not_found())?, call).await?).await }
                .boxed()
        });
        answer.await
    }

    /// A turn that a retry does not repeat.
    pub(crate) async fn change<T: DeserializeOwned + Send + 'static>(
        &self,
        call: &Call,
        address: impl Address,
        work: impl for<'a> FnOnce(Turn<'a>) -> BoxFuture<'a, Result<T>> + Send + 'static,
    ) -> Result<T> {
        self.once(call, self.turn(call, address, work)).await
    }

    /// The session as it was last committed, by whichever node.
    pub(crate) async fn state(&self, call: &Call, address: impl Address) -> Result<Arc<State>> {
        match self.owned_state(call, address).await {
            // Claiming a session is a write, for which a full disk has no room.
            Err(Error::Elsewhere(_) | Error::Store(StoreError::Full)) => {
                let record = self.record(call, address).await?;
                Ok(Arc::new(State::load(&self.node, &call.key(address.session()), record).await?))
            }
            state => state,
        }
    }

    /// The part of the state that can be read without an actor.
    pub(crate) async fn record(&self, call: &Call, address: impl Address) -> Result<SessionRecord> {
        self.node.store.session(&call.key(address.session())).await?.ok_or_else(|| address.not_found())
    }

    pub(crate) async fn check_exists(&self, call: &Call, session: SessionId) -> Result<()> {
        self.node.store.epoch(&call.key(session)).await?.map(drop).ok_or_else(|| session.not_found())
    }

    pub(crate) async fn owned_state(&self, call: &Call, address: impl Address) -> Result<Arc<State>> {
        self.turn(call, address, |turn| async move { Ok(turn.committed()) }.boxed()).await
    }
}
