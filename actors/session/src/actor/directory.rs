//! Finds a session's actor, starting it if need be, and supervises them all.

use std::{collections::HashMap, sync::Arc, time::Duration};

use agentic_html_model::{SessionKey, SessionRecord};
use agentic_html_store::{Commit, Epoch, Leases};
use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, ActorRuntime, SupervisionEvent};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, oneshot},
    time::Instant,
};

use super::{Committed, Files, Job, Message, Node, Owner, Published, SessionActor};
use crate::{
    Call, Error, Result, metrics,
    state::{State, Turn},
};

/// ractor's own mailboxes have no bound.
pub(crate) const MAILBOX_SEATS: usize = 512;
const MOST_ACTORS: usize = 200_000;

struct Mailbox {
    actor: ActorRef<Message>,
    seats: Arc<Semaphore>,
    published: Published,
    last_used: Instant,
}

impl Mailbox {
    fn is_empty(&self) -> bool {
        self.seats.available_permits() == MAILBOX_SEATS
    }
}

/// Seats are taken under this lock, so a mailbox that is empty under it can be closed.
#[derive(Default)]
pub(super) struct Mailboxes(Mutex<HashMap<SessionKey, Mailbox>>);

impl Mailboxes {
    pub(super) fn close_if_empty(&self, key: &SessionKey) -> bool {
        let mut mailboxes = self.0.lock();
        mailboxes.get(key).is_none_or(Mailbox::is_empty) && mailboxes.remove(key).is_some()
    }

    fn forget(&self, dead: ActorId) {
        self.0.lock().retain(|_, mailbox| mailbox.actor.get_id() != dead);
    }
}

pub(crate) struct Directory {
    node: Arc<Node>,
    mailboxes: Arc<Mailboxes>,
    supervisor: StopOnDrop,
}

impl Directory {
    pub(crate) async fn start(node: Node) -> Result<Self> {
        let mailboxes = Arc::<Mailboxes>::default();
        let live = Arc::downgrade(&mailboxes);
        metrics::start(move || Some(live.upgrade()?.0.lock().len()));
        let (supervisor, _) = Actor::spawn(None, Supervisor(mailboxes.clone()), ()).await.map_err(crashed)?;
        Ok(Self { node: node.into(), mailboxes, supervisor: StopOnDrop(supervisor) })
    }

    pub(crate) fn leases(&self) -> &dyn Leases {
        &*self.node.leases
    }

    pub(crate) fn is_only_node(&self) -> bool {
        !self.node.leases.are_shared()
    }

    /// What the session's actor last committed, if it has one here. Another node may have taken it since.
    pub(crate) fn published(&self, key: &SessionKey) -> Option<Arc<State>> {
        self.published_in_epoch(key).map(|(_, state)| state)
    }

    fn published_in_epoch(&self, key: &SessionKey) -> Option<(Epoch, Arc<State>)> {
        let mut mailboxes = self.mailboxes.0.lock();
        let mailbox = mailboxes.get_mut(key)?;
        mailbox.last_used = Instant::now();
        mailbox.published.lock().clone()
    }

    /// [`Self::published`], unless it takes a turn to know the present state.
    pub(crate) async fn current(&self, key: &SessionKey) -> Result<Option<Arc<State>>> {
        let Some((epoch, state)) = self.published_in_epoch(key) else { return Ok(None) };
        let is_overdue = state.run.as_ref().is_some_and(|run| run.deadline <= self.node.store.now());
        let is_ours = self.is_only_node() || self.node.store.epoch(key).await? == Some(epoch);
        Ok((is_ours && !is_overdue).then_some(state))
    }

    /// `None` if there is no such session.
    pub(crate) async fn take_turn<T: Send + 'static>(
        &self,
        key: &SessionKey,
        call: Call,
        files: Option<Files>,
        decide: impl FnOnce(&mut Turn) -> Result<T> + Send + 'static,
    ) -> Result<Option<Committed<T>>> {
        self.ask(key, |actor, slot| {
            async move {
                actor.own(slot).await?;
                let Some(owner) = slot else { return Ok(None) };
                owner.take_turn(&call, files, decide).await.map(Some)
            }
            .boxed()
        })
        .await
    }

    /// Stores a new session. The only node owns it from the start, so no later call has to read it back or claim it.
    pub(crate) async fn create(&self, key: &SessionKey, record: SessionRecord, first: Commit) -> Result<()> {
        if !self.is_only_node() {
            return Ok(self.node.store.create(key, record, first).await?);
        }
        self.ask(key, |SessionActor { node, key, published, .. }, slot| {
            async move {
                *slot = Some(Owner::create(node, key, published, record, first).await?);
                Ok(())
            }
            .boxed()
        })
        .await
    }

    async fn ask<T: Send + 'static>(
        &self,
        key: &SessionKey,
        job: impl for<'a> FnOnce(&'a SessionActor, &'a mut Option<Owner>) -> BoxFuture<'a, Result<T>>
        + Send
        + 'static,
    ) -> Result<T> {
        let (actor, seat) = self.take_seat(key)?;
        let (reply, answer) = oneshot::channel();
        let job: Job = Box::new(move |actor, slot| {
            let answer = move |outcome| {
                drop(seat);
                drop(reply.send(outcome));
            };
            job(actor, slot).map(answer).boxed()
        });
        // The actor handles a message in the span that it was sent from.
        let span = tracing::debug_span!("mailbox", session = %key.session);
        // A dead actor drops the job, and with it the reply.
        drop(span.in_scope(|| actor.send_message(Message::Run(job, Instant::now()))));
        answer.await.unwrap_or_else(|_| {
            // The supervisor may not have heard yet, and the caller's next call must find a live actor.
            self.mailboxes.forget(actor.get_id());
            Err(Error::Crashed)
        })
    }

    pub(crate) fn has_actor(&self, key: &SessionKey) -> bool {
        self.mailboxes.0.lock().contains_key(key)
    }

    fn take_seat(&self, key: &SessionKey) -> Result<(ActorRef<Message>, OwnedSemaphorePermit)> {
        let mut mailboxes = self.mailboxes.0.lock();
        let has_room = mailboxes.len() < MOST_ACTORS;
        let mailbox = match mailboxes.get_mut(key) {
            Some(mailbox) => mailbox,
            None if has_room => mailboxes.entry(key.clone()).or_insert(self.spawn(key)?),
            None => return Err(Error::Busy),
        };
        mailbox.last_used = Instant::now();
        Ok((mailbox.actor.clone(), mailbox.seats.clone().try_acquire_owned().map_err(|_| Error::Busy)?))
    }

    fn spawn(&self, key: &SessionKey) -> Result<Mailbox> {
        let (node, mailboxes, published) = (self.node.clone(), self.mailboxes.clone(), Published::default());
        let actor = SessionActor { node, key: key.clone(), mailboxes, published: published.clone() };
        let supervisor = self.supervisor.0.get_cell();
        let (actor, _) = ActorRuntime::spawn_linked_instant(None, actor, (), supervisor).map_err(crashed)?;
        Ok(Mailbox {
            actor,
            published,
            seats: Arc::new(Semaphore::new(MAILBOX_SEATS)),
            last_used: Instant::now(),
        })
    }

    pub(crate) fn retire_idle(&self, idle_for: Duration) {
        let mailboxes = self.mailboxes.0.lock();
        for mailbox in mailboxes.values().filter(|mailbox| mailbox.last_used.elapsed() >= idle_for) {
            drop(mailbox.actor.send_message(Message::Retire));
        }
    }

    #[cfg(test)]
    pub(crate) fn actors(&self) -> usize {
        self.mailboxes.0.lock().len()
    }
}

fn crashed(error: ractor::SpawnErr) -> Error {
    tracing::error!(%error, "could not start an actor");
    Error::Crashed
}

/// Stopping the supervisor stops every session actor.
struct StopOnDrop(ActorRef<()>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop(None);
    }
}

/// Forgets an actor that has failed. The session's next call starts another.
struct Supervisor(Arc<Mailboxes>);

impl Actor for Supervisor {
    type Msg = ();
    type State = ();
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<()>, (): ()) -> Result<(), ActorProcessingErr> {
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<()>,
        event: SupervisionEvent,
        (): &mut (),
    ) -> Result<(), ActorProcessingErr> {
        if let SupervisionEvent::ActorFailed(actor, cause) = event {
            tracing::error!(%cause, "a session actor failed, and will be rebuilt from the store");
            metrics::actor_failed();
            self.0.forget(actor.get_id());
        }
        Ok(())
    }
}
