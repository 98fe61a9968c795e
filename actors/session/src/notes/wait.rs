//! An agent's wait for the reviewer. It sleeps outside the mailbox, and consumes nothing.

use std::{sync::Arc, time::Duration};

use agentic_html_model::{EventKind, EventQuery, Id, Note, VersionNo};
use tokio::time::{Instant, timeout_at};

use super::{Located, PlacedNote, located, place};
use crate::{
    Audience, Call, Error, Result, Session, Wakeups,
    contents::expect_page,
    state::{Turn, runs},
};

/// How long a wait's look at the session may queue, however long the wait has been.
const LOOK_TIMEOUT: Duration = Duration::from_secs(60);
/// After this many, a look settles for notes that are newer than its `last_seq`. They then come twice.
const LOOKS_AT_ONE_MOMENT: usize = 8;
/// Each comes with its element's source.
const MOST_NOTES: usize = 100;

pub struct Waited {
    pub submitted: bool,
    pub finished: bool,
    pub last_seq: u64,
    pub viewers: usize,
    pub head: Id<VersionNo>,
    /// Empty unless `submitted`.
    pub notes: Vec<PlacedNote>,
    /// More notes are open than these.
    pub truncated: bool,
    /// The caller holds a run, which it must renew within this time.
    renew_within: Option<Duration>,
}

pub async fn wait(
    session: &Session,
    wakeups: &Wakeups,
    audience: &Audience,
    after_seq: Option<u64>,
    timeout: Duration,
) -> Result<Waited> {
    let end = Instant::now() + timeout;
    let mut alarm = wakeups.subscribe(&session.key.tenant, Some(session.id()));
    let mut waited = look(session, after_seq).await?;
    let listening = audience.listen(&session.call, session.id());
    // A cursor from beyond the log's end would hide the submissions up to it.
    let after_seq = after_seq.map(|seq| seq.min(waited.last_seq));
    while !waited.submitted && !waited.finished && Instant::now() < end {
        let next_look = waited.renew_within.map_or(end, |within| end.min(Instant::now() + within));
        let _ = timeout_at(next_look, alarm.rings()).await;
        if alarm.is_stopping() {
            break;
        }
        waited = match look(session, after_seq).await {
            Err(Error::NotFound { .. }) => Waited { finished: true, ..waited },
            // The caller's next wait finds the new owner.
            Err(Error::Elsewhere(_)) => break,
            looked => looked?,
        };
    }
    if let Some(listening) = listening {
        listening.end(waited.submitted, waited.finished);
    }
    Ok(Waited { viewers: audience.count(&session.key), ..waited })
}

/// `last_seq` and the notes must tell of one moment, so the notes may not change while the log is read.
async fn look(session: &Session, after_seq: Option<u64>) -> Result<Waited> {
    let session = session.with_call(Call { deadline: Instant::now() + LOOK_TIMEOUT, ..session.call.clone() });
    let query = EventQuery {
        after_seq: after_seq.unwrap_or(u64::MAX),
        limit: 1,
        session: Some(session.id()),
        kind: Some(EventKind::SUBMITTED),
    };
    let mut looks = 0;
    loop {
        looks += 1;
        let notes = session.likely_state().await?.notes.clone();
        let log = session.store().events(&session.key.tenant, query).await?;
        let decide = move |turn: &mut Turn| {
            expect_page(&turn.state.record, turn.state.session)?;
            let is_one_moment = Arc::ptr_eq(&notes, &turn.state.notes) || looks == LOOKS_AT_ONE_MOMENT;
            Ok(is_one_moment.then(|| hear(turn, after_seq.map(|_| !log.events.is_empty()), log.latest_seq)))
        };
        if let Some((waited, notes)) = session.decide(decide).await? {
            return Ok(Waited { notes: place(&session, notes).await?, ..waited });
        }
    }
}

/// `is_in_log` is whether a submission came after the caller's cursor, if they gave one.
fn hear(turn: &mut Turn, is_in_log: Option<bool>, last_seq: u64) -> (Waited, Vec<Located>) {
    let submitted = is_in_log.unwrap_or_else(|| turn.state.open_notes().next().is_some());
    if submitted && turn.state.run_of(turn.call).is_some() {
        for note in turn.state.notes_where(|note| note.unheard && !note.held) {
            turn.put_note(Note { unheard: false, ..note });
        }
    }
    runs::renew(turn);
    let state = &turn.state;
    let mut open = state.open_notes().filter(|_| submitted).filter_map(|it| located(state, it, state.head()));
    let notes = open.by_ref().take(MOST_NOTES).collect();
    let waited = Waited {
        submitted,
        finished: state.record.review.as_ref().is_none_or(|review| review.finished),
        last_seq,
        viewers: 0,
        head: state.head(),
        notes: Vec::new(),
        truncated: open.next().is_some(),
        renew_within: state.run_of(turn.call).map(|run| Duration::from_secs(run.ttl_seconds.into()) / 3),
    };
    (waited, notes)
}
