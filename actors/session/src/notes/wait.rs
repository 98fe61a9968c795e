//! An agent's wait for the reviewer. It sleeps outside the mailbox, and consumes nothing.

use std::time::Duration;

use agentic_html_store::{EventQuery, Id, Note, SessionId, VersionNo};
use futures_util::FutureExt;
use tokio::time::{Instant, sleep_until};

use super::PlacedNote;
use crate::{Call, Error, Result, Sessions, actor::Turn, events::EventKind};

/// How long a wait's look at the session may queue, however long the wait has been.
const LOOK_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Waited {
    pub submitted: bool,
    pub finished: bool,
    pub last_seq: u64,
    pub viewers: usize,
    pub head: Id<VersionNo>,
    /// Empty unless `submitted`.
    pub notes: Vec<PlacedNote>,
    /// The caller holds a run, which it must renew within this time.
    renew_within: Option<Duration>,
}

impl Sessions {
    pub async fn wait(
        &self,
        call: &Call,
        session: SessionId,
        after_seq: Option<u64>,
        timeout: Duration,
    ) -> Result<Waited> {
        let end = Instant::now() + timeout;
        let mut alarm = self.node.subscribe(&call.tenant, Some(session));
        let look = async |after_seq| {
            let call = Call { deadline: Instant::now() + LOOK_TIMEOUT, ..call.clone() };
            self.turn(&call, session, move |turn| turn.look_for_submission(after_seq).boxed()).await
        };

        let mut waited = look(after_seq).await?;
        let listening = self.node.audience.listen(call, session);
        // A cursor from beyond the log's end would hide the submissions up to it.
        let after_seq = after_seq.map(|seq| seq.min(waited.last_seq));
        while !waited.submitted && !waited.finished && Instant::now() < end {
            let next_look = waited.renew_within.map_or(end, |within| end.min(Instant::now() + within));
            tokio::select! {
                () = alarm.rings() => {}
                () = sleep_until(next_look) => {}
                () = self.stopping.cancelled() => break,
            }
            waited = match look(after_seq).await {
                Err(Error::NotFound { .. }) => Waited { finished: true, ..waited },
                // The caller's next wait finds the new owner.
                Err(Error::Elsewhere(_)) => break,
                looked => looked?,
            };
        }
        if let Some(listening) = listening {
            listening.end(&waited);
        }
        Ok(waited)
    }
}

impl Turn<'_> {
    /// The log is read in the mailbox, so that `last_seq` and the notes tell of one moment.
    async fn look_for_submission(mut self, after_seq: Option<u64>) -> Result<Waited> {
        crate::sketch::expect_page(&self.state.record, self.key().session)?;
        let (session, kind) = (self.key().session, Some(EventKind::AnnotationsSubmitted.as_str()));
        let query =
            EventQuery { after_seq: after_seq.unwrap_or(u64::MAX), limit: 1, session: Some(session), kind };
        let log = self.node().store.events(&self.key().tenant, query).await?;
        let submitted = match after_seq {
            Some(_) => !log.events.is_empty(),
            None => self.state.open_notes().next().is_some(),
        };
        if submitted && self.own_run().is_some() {
            for note in self.notes_where(|note| note.unheard && !note.held) {
                self.put_note(Note { unheard: false, ..note });
            }
        }
        self.renew_run();
        self.commit().await?;

        let open = self.state.open_notes().filter(|_| submitted);
        Ok(Waited {
            submitted,
            finished: self.state.record.review.as_ref().is_none_or(|review| review.finished),
            last_seq: log.latest_seq,
            viewers: self.node().audience.count(self.key()),
            head: self.id(self.state.record.head),
            notes: open.filter_map(|tracked| self.state.placed_in_head(tracked, session)).collect(),
            renew_within: self.own_run().map(|run| Duration::from_secs(run.ttl_seconds.into()) / 3),
        })
    }
}
