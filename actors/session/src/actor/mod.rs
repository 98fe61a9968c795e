//! The session actor: the one writer of its session.
//!
//! It holds what it last committed and gives one turn at a time. It has nothing that the store
//! lacks, so the answer to every doubt, a panic included, is to read the session again.

mod directory;
mod owner;

use std::sync::Arc;

use agentic_html_model::SessionKey;
use agentic_html_store::{Leases, Store};
use futures_util::future::BoxFuture;
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::time::Instant;

#[cfg(test)]
pub(crate) use self::directory::MAILBOX_SEATS;
pub(crate) use self::{
    directory::Directory,
    owner::{Committed, Files, mark_written},
};
use self::{
    directory::Mailboxes,
    owner::{Owner, Published},
};
use crate::{
    Result, Wakeups,
    metrics::{self, LeaseChange},
    state::outbox::Outbox,
};

/// All that an actor needs of its node.
pub(crate) struct Node {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) leases: Arc<dyn Leases>,
    pub(crate) wakeups: Arc<Wakeups>,
    pub(crate) outbox: Option<Outbox>,
}

/// Answers its own caller.
type Job = Box<dyn for<'a> FnOnce(&'a SessionActor, &'a mut Option<Owner>) -> BoxFuture<'a, ()> + Send>;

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
    published: Published,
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
            *slot = Owner::claim(&self.node, &self.key, &self.published).await?;
        }
        Ok(())
    }

    async fn run(&self, job: Job, slot: &mut Option<Owner>) {
        job(self, slot).await;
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
