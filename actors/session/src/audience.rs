//! Who is at a session just now: the people looking at it, and the agents waiting for their notes.
//!
//! None of it is stored. It lasts as long as a connection does. In a cluster each node tells
//! the others of its own connections, again and again, and is believed for a while.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use agentic_html_model::{Author, SessionId, SessionKey};
use agentic_html_store::{AgentPresence, News, Present};
use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

use crate::{Call, Standing};

/// A model takes a few seconds to call again after a wait has timed out.
const BETWEEN_WAITS: Duration = Duration::from_secs(20);
/// How long an agent that took notes is taken to be at work on them.
const AT_WORK: Duration = Duration::from_secs(120);
const TOLD_AGAIN: Duration = Duration::from_secs(5);
const BELIEVED: Duration = Duration::from_secs(12);

#[derive(Default)]
struct Room {
    /// Each with the number of their tabs.
    viewers: Vec<(Author, usize)>,
    /// A viewer's id for each tab in which they have pressed Done.
    done: Vec<String>,
    waits: usize,
    /// What the last wait to end says of its agent, and until when.
    afterwards: Option<(AgentPresence, Instant)>,
    /// What each other node last said, and when.
    heard: BTreeMap<String, (Present, Instant)>,
    /// What this node last said, and when, unless it was that nobody is here.
    said: Option<(Present, Instant)>,
}

impl Room {
    fn afterwards(&self) -> Option<(AgentPresence, Instant)> {
        self.afterwards.filter(|(_, until)| Instant::now() < *until)
    }

    fn present(&self) -> Present {
        let mut all = self.here();
        for (there, _) in self.heard.values() {
            all.agent = all.agent.max(there.agent);
            all.done.extend(there.done.iter().cloned());
            for viewer in &there.viewers {
                if all.viewers.iter().all(|known| known.id != viewer.id) {
                    all.viewers.push(viewer.clone());
                }
            }
        }
        all
    }

    /// What the other nodes are due to hear.
    fn news(&mut self) -> Option<Present> {
        let here = self.here();
        let is_empty = here == Present::default();
        let is_due =
            self.said.as_ref().map_or(!is_empty, |(said, at)| *said != here || at.elapsed() > TOLD_AGAIN);
        is_due.then(|| {
            self.said = (!is_empty).then(|| (here.clone(), Instant::now()));
            here
        })
    }

    fn is_in_use(&self) -> bool {
        self.afterwards().is_some() || self.said.is_some() || !self.heard.is_empty()
    }

    /// Those who came through this node.
    fn here(&self) -> Present {
        let agent = match self.waits {
            0 => self.afterwards().map_or(AgentPresence::Away, |(agent, _)| agent),
            _ => AgentPresence::Listening,
        };
        let viewers = self.viewers.iter().map(|(author, _)| author.clone()).collect();
        Present { viewers, done: self.done.clone(), agent }
    }

    fn viewer(&mut self, id: &str) -> Option<&mut (Author, usize)> {
        self.viewers.iter_mut().find(|(author, _)| author.id == id)
    }
}

#[derive(Default)]
pub struct Audience(Mutex<HashMap<SessionKey, watch::Sender<Room>>>);

impl Audience {
    fn room(&self, key: &SessionKey) -> watch::Sender<Room> {
        self.0.lock().entry(key.clone()).or_default().clone()
    }

    pub(crate) fn count(&self, key: &SessionKey) -> usize {
        self.0.lock().get(key).map_or(0, |room| room.borrow().present().viewers.len())
    }

    pub(crate) fn rename(&self, key: &SessionKey, renamed: &Author) {
        self.room(key).send_modify(|room| {
            if let Some((author, _)) = room.viewer(&renamed.id) {
                author.clone_from(renamed);
            }
        });
    }

    /// `None` for a reviewer, who is no agent even when they wait.
    pub(crate) fn listen(&self, call: &Call, session: SessionId) -> Option<Listening> {
        (call.principal.standing != Standing::Reviewer).then(|| {
            let room = self.room(&call.key(session));
            room.send_modify(|room| room.waits += 1);
            Listening { room, afterwards: None }
        })
    }

    pub(crate) fn hear(&self, node: &str, key: &SessionKey, present: Present) {
        self.room(key).send_modify(|room| drop(room.heard.insert(node.into(), (present, Instant::now()))));
    }

    /// Tells what has changed here, and forgets what silent nodes said.
    pub(crate) fn roll_call(&self, tell: impl Fn(News)) {
        for (key, room) in self.0.lock().iter() {
            room.send_if_modified(|room| {
                if let Some(here) = room.news() {
                    tell(News::Present(key.clone(), here));
                }
                room.heard.extract_if(.., |_, (_, at)| at.elapsed() > BELIEVED).count() > 0
            });
        }
    }

    pub(crate) fn drop_empty(&self) {
        self.0.lock().retain(|_, room| room.sender_count() > 1 || room.borrow().is_in_use());
    }
}

/// Counts as a waiting agent until it is dropped. One that hangs up is gone at once.
pub(crate) struct Listening {
    room: watch::Sender<Room>,
    afterwards: Option<(AgentPresence, Instant)>,
}

impl Listening {
    pub(crate) fn end(mut self, has_notes: bool, is_review_over: bool) {
        self.afterwards = match (has_notes, is_review_over) {
            (true, _) => Some((AgentPresence::Busy, Instant::now() + AT_WORK)),
            (false, true) => None,
            (false, false) => Some((AgentPresence::Listening, Instant::now() + BETWEEN_WAITS)),
        };
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.room.send_modify(|room| (room.waits, room.afterwards) = (room.waits - 1, self.afterwards));
    }
}

/// Counts as one of a viewer's tabs until it is dropped.
pub struct Presence {
    room: watch::Sender<Room>,
    changes: watch::Receiver<Room>,
    viewer: String,
    is_done: bool,
    told: Option<Present>,
}

impl Presence {
    /// Whether the viewer has no more notes. The studios end the review when that holds for everyone.
    pub fn set_done(&mut self, is_done: bool) {
        if std::mem::replace(&mut self.is_done, is_done) == is_done {
            return;
        }
        self.room.send_modify(|room| {
            if is_done {
                room.done.push(self.viewer.clone());
            } else if let Some(index) = room.done.iter().position(|id| *id == self.viewer) {
                room.done.remove(index);
            }
        });
    }

    /// Who is present: at once the first time, and then when that has changed. It is cancel safe.
    pub async fn next(&mut self) -> Present {
        loop {
            let (present, afterwards) = {
                let room = self.changes.borrow_and_update();
                (room.present(), room.afterwards)
            };
            if self.told.as_ref() != Some(&present) {
                return self.told.insert(present).clone();
            }
            // Neither can fail while we hold a sender.
            match afterwards.filter(|(_, until)| Instant::now() < *until) {
                Some((_, until)) => drop(timeout_at(until, self.changes.changed()).await),
                None => drop(self.changes.changed().await),
            }
        }
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.set_done(false);
        self.room.send_modify(|room| {
            if let Some((_, tabs)) = room.viewer(&self.viewer) {
                *tabs -= 1;
            }
            room.viewers.retain(|(_, tabs)| *tabs > 0);
        });
    }
}

impl Audience {
    pub fn attend(&self, key: &SessionKey, viewer: Author) -> Presence {
        let (room, id) = (self.room(key), viewer.id.clone());
        room.send_modify(|room| match room.viewer(&id) {
            Some((_, tabs)) => *tabs += 1,
            None => room.viewers.push((viewer, 1)),
        });
        Presence { changes: room.subscribe(), room, viewer: id, is_done: false, told: None }
    }

    pub fn present(&self, key: &SessionKey) -> Present {
        self.room(key).borrow().present()
    }
}

#[cfg(test)]
mod tests {
    use agentic_html_model::TenantId;

    use super::*;

    #[tokio::test]
    async fn an_agent_that_does_not_come_back_is_reported_away() {
        let (audience, call, session) =
            (Audience::default(), Call::internal(&TenantId::local()), SessionId::random());
        let room = audience.room(&call.key(session));
        let mut presence =
            Presence { changes: room.subscribe(), room, viewer: String::new(), is_done: false, told: None };
        let mut listening = audience.listen(&call, session).expect("the server is no reviewer");
        assert_eq!(presence.next().await.agent, AgentPresence::Listening);

        listening.afterwards = Some((AgentPresence::Busy, Instant::now() + AT_WORK));
        drop(listening);
        assert_eq!(presence.next().await.agent, AgentPresence::Busy);
        let soon = Instant::now() + Duration::from_millis(20);
        presence.room.send_modify(|room| room.afterwards = Some((AgentPresence::Busy, soon)));
        assert_eq!(presence.next().await.agent, AgentPresence::Away);

        drop(presence);
        audience.drop_empty();
        assert!(audience.0.lock().is_empty());
    }
}
