//! Runs, and the lock that the active one holds.

use agentic_html_model::{
    EventKind, Failure, Hash, Id, Outcome, Run, RunNo, Step, StepKind, Unknown, VersionNo, new_secret,
};
use agentic_html_store::Write;
use serde::{Deserialize, Serialize};

use crate::{
    Address, Error, Limit, Result, Session, Standing,
    state::{
        State, Turn,
        runs::{end, seconds},
    },
    sync,
};

const STEPS: Limit = Limit::new("steps", 10_000, "steps in a run");
const STEP_DETAIL: Limit = Limit::new("step_detail_bytes", 64 << 10, "bytes in a step's detail");

pub struct Branch {
    pub name: String,
    pub head: Id<VersionNo>,
    pub active_run: Option<Id<RunNo>>,
    /// An outside edit arrived during the active run.
    pub base_stale: bool,
    pub source_path: Option<String>,
}

pub struct NewRun {
    pub base: Id<VersionNo>,
    pub ttl_seconds: u32,
    pub exclusive: bool,
    pub label: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Started {
    pub run: Id<RunNo>,
    pub token: Option<String>,
}

pub struct NewStep {
    pub kind: StepKind,
    pub summary: String,
    pub detail: Option<String>,
    pub ok: Option<bool>,
}

pub struct Finish {
    pub outcome: Outcome,
    pub output: Option<Id<VersionNo>>,
    pub failure: Option<Failure>,
}

pub async fn branch(session: &Session) -> Result<Branch> {
    let state = session.state().await?;
    let file = state.record.file.as_ref().filter(|file| !session.call.is_guest && file.dev_server.is_none());
    Ok(Branch {
        name: state.record.name.clone(),
        head: state.head(),
        active_run: state.run.as_ref().map(|run| state.id(run.number)),
        base_stale: state.run.as_ref().is_some_and(|run| run.base_stale),
        source_path: file.map(|file| session.disk().project.join(&file.path).display().to_string()),
    })
}

pub async fn start(
    session: &Session,
    NewRun { base, ttl_seconds, exclusive, label }: NewRun,
) -> Result<Started> {
    session.limits().check_text(label.as_deref().unwrap_or_default())?;
    let is_free = move |state: &State| {
        state.check_version(base)?;
        let locked = |run: &Run| Error::Locked {
            run: state.id(run.number),
            remedy: "Another can start when it ends.",
        };
        state.run.as_ref().map(locked).map_or(Ok(()), Err)
    };
    let decide = move |turn: &mut Turn| {
        is_free(&turn.state)?;
        turn.state.check_head(base)?;
        turn.state.record.counts.runs += 1;
        let (number, token) = (RunNo(turn.state.record.counts.runs), exclusive.then(new_secret));
        turn.put_run(Run {
            number,
            base: base.part,
            holder: turn.call.principal.author.clone(),
            token: token.as_ref().map(|token| Hash::of(token.as_bytes())),
            label,
            created_at: turn.now,
            ttl_seconds,
            deadline: turn.now + seconds(ttl_seconds),
            steps: 0,
            base_stale: false,
            last_version: None,
            ending: None,
            unknown: Unknown::default(),
        });
        turn.log(EventKind::RunStarted, "An agent started work").run = Some(number);
        turn.reply(Started { run: turn.state.id(number), token })
    };
    let start = async {
        let lock = session.lock_chain().await?;
        sync::check(session, session.likely_state().await?, is_free).await?;
        sync::catch_up(session, &lock, &[]).await?;
        session.decide(decide).await
    };
    session.once(start).await
}

/// Returns the step's number.
pub async fn report_step(
    session: &Session,
    id: Id<RunNo>,
    NewStep { kind, summary, detail, ok }: NewStep,
) -> Result<u32> {
    session.limits().check_text(&summary)?;
    STEP_DETAIL.check(detail.as_ref().map_or(0, String::len))?;
    let report = move |turn: &mut Turn| {
        let run = turn.state.active_run(id)?;
        turn.state.check_lock(turn.call)?;
        let seq = run.steps + 1;
        STEPS.check(seq as usize)?;
        turn.put_run(Run { steps: seq, deadline: turn.now + seconds(run.ttl_seconds), ..run });
        turn.log(EventKind::RunStep { kind, seq, ok }, &summary).run = Some(id.part);
        turn.write(Write::Step(id.part, Step { seq, kind, summary, detail, ok, at: turn.now }));
        Ok(seq)
    };
    session.change(report).await
}

/// Returns the run's output.
pub async fn finish(
    session: &Session,
    id: Id<RunNo>,
    Finish { outcome, output, failure }: Finish,
) -> Result<Option<Id<VersionNo>>> {
    for text in failure.iter().flat_map(|failure| [&failure.reason, &failure.message]) {
        session.limits().check_text(text)?;
    }
    let finish = move |turn: &mut Turn| {
        let run = turn.state.active_run(id)?;
        turn.state.check_lock(turn.call)?;
        output.map(|output| turn.state.check_version(output)).transpose()?;
        for &note in failure.iter().flat_map(|failure| &failure.notes) {
            turn.state.sent_note(turn.state.id(note))?;
        }
        let output =
            output.map(|output| output.part).or(run.last_version.filter(|_| outcome == Outcome::Committed));
        end(turn, run, outcome, output, failure);
        Ok(output.map(|output| turn.state.id(output)))
    };
    session.change(finish).await
}

pub async fn cancel(session: &Session, id: Id<RunNo>) -> Result<()> {
    let cancel = move |turn: &mut Turn| {
        let run = turn.state.active_run(id)?;
        if turn.call.principal.standing == Standing::Agent {
            turn.state.check_lock(turn.call)?;
        }
        end(turn, run, Outcome::Cancelled, None, None);
        Ok(())
    };
    session.change(cancel).await
}

/// A run, with its steps after `after_seq`.
pub async fn get(session: &Session, id: Id<RunNo>, after_seq: u32, limit: u32) -> Result<(Run, Vec<Step>)> {
    // Asking for the state ends the run if it is overdue.
    session.state().await?;
    let run = session.store().run(&session.key, id.part).await?.ok_or_else(|| id.not_found())?;
    Ok((run, session.store().steps(&session.key, id.part, after_seq, limit).await?))
}
