//! Runs, and the lock that the active one holds.

use agentic_html_store::{
    Ending, Failure, Hash, Id, NoteNo, Outcome, Run, RunNo, SignedDuration, Step, StepKind, VersionNo, Write,
    new_secret,
};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Address, Call, Error, Limit, Result, Sessions, Standing, actor::Turn, events::EventKind};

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

impl Sessions {
    pub async fn branch(&self, call: &Call, session: impl Address) -> Result<Branch> {
        let (state, session) = (self.state(call, session).await?, session.session());
        Ok(Branch {
            name: state.record.name.clone(),
            head: session.id(state.record.head),
            active_run: state.run.as_ref().map(|run| session.id(run.number)),
            base_stale: state.run.as_ref().is_some_and(|run| run.base_stale),
            source_path: self.source_path(&state.record).filter(|_| !call.is_guest),
        })
    }

    pub async fn start_run(&self, call: &Call, run: NewRun) -> Result<Started> {
        self.limits().check_text(run.label.as_deref().unwrap_or_default())?;
        self.change(call, run.base, |turn| turn.start_run(run).boxed()).await
    }

    /// Returns the step's number.
    pub async fn report_step(&self, call: &Call, run: Id<RunNo>, step: NewStep) -> Result<u32> {
        self.limits().check_text(&step.summary)?;
        STEP_DETAIL.check(step.detail.as_ref().map_or(0, String::len))?;
        self.change(call, run, move |turn| turn.report_step(run, step).boxed()).await
    }

    /// Returns the run's output.
    pub async fn finish_run(
        &self,
        call: &Call,
        run: Id<RunNo>,
        finish: Finish,
    ) -> Result<Option<Id<VersionNo>>> {
        if let Some(failure) = &finish.failure {
            self.limits().check_text(&failure.reason)?;
            self.limits().check_text(&failure.message)?;
        }
        self.change(call, run, move |turn| turn.finish_run(run, finish).boxed()).await
    }

    pub async fn cancel_run(&self, call: &Call, run: Id<RunNo>) -> Result<()> {
        self.change(call, run, move |turn| turn.cancel_run(run).boxed()).await
    }

    /// A run, with its steps after `after_seq`.
    pub async fn run(
        &self,
        call: &Call,
        id: Id<RunNo>,
        after_seq: u32,
        limit: u32,
    ) -> Result<(Run, Vec<Step>)> {
        // The turn ends the run if it is overdue.
        self.state(call, id).await?;
        let (store, key) = (&self.node.store, call.key(id.session));
        let run = store.run(&key, id.part).await?.ok_or_else(|| id.not_found())?;
        Ok((run, store.steps(&key, id.part, after_seq, limit).await?))
    }
}

/// The lock.
impl Turn<'_> {
    /// The active run, if the caller holds it.
    pub(crate) fn own_run(&self) -> Option<&Run> {
        let has_token = |run: &Run| run.token.is_none() || run.token == self.call.run_token;
        self.state.run.as_ref().filter(|run| run.holder.id == self.call.principal.author.id && has_token(run))
    }

    /// Refuses a call that names a run which is over.
    pub(crate) fn check_named_run(&self) -> Result<()> {
        self.call.run.map_or(Ok(()), |run| self.active_run(run).map(drop))
    }

    /// Refuses a change while someone else holds the lock.
    pub(crate) fn check_lock(&self) -> Result<()> {
        self.check_named_run()?;
        let Some(run) = self.state.run.as_ref().filter(|_| self.own_run().is_none()) else { return Ok(()) };
        let remedy = if run.holder.id == self.call.principal.author.id {
            "It is exclusive: if it is yours, pass its `run_token`."
        } else {
            "Wait for it to end, or ask the person to cancel it."
        };
        Err(Error::Locked { run: self.id(run.number), remedy })
    }

    /// Gives the caller's run its full time again.
    pub(crate) fn renew_run(&mut self) {
        if let Some(run) = self.own_run().cloned() {
            self.put_run(Run { deadline: self.now + seconds(run.ttl_seconds), ..run });
        }
    }

    pub(crate) fn put_run(&mut self, run: Run) {
        self.state.run = run.ending.is_none().then(|| run.clone());
        self.state.record.active_run = self.state.run.as_ref().map(|run| run.number);
        self.write(Write::Run(Box::new(run)));
    }

    fn active_run(&self, id: Id<RunNo>) -> Result<Run> {
        let exists =
            id.session == self.key().session && (1..=self.state.record.counts.runs).contains(&id.part.0);
        match &self.state.run {
            _ if !exists => Err(id.not_found()),
            Some(run) if run.number == id.part => Ok(run.clone()),
            _ => Err(Error::RunFinished(id)),
        }
    }
}

/// A run's life.
impl Turn<'_> {
    async fn start_run(mut self, new: NewRun) -> Result<Started> {
        self.check_version(new.base)?;
        if let Some(run) = &self.state.run {
            return Err(Error::Locked {
                run: self.id(run.number),
                remedy: "Another can start when it ends.",
            });
        }
        self.look_at_file().await?;
        self.check_head(new.base)?;

        self.state.record.counts.runs += 1;
        let number = RunNo(self.state.record.counts.runs);
        let token = new.exclusive.then(new_secret);
        self.put_run(Run {
            number,
            base: new.base.part,
            holder: self.call.principal.author.clone(),
            token: token.as_ref().map(|token| Hash::of(token.as_bytes())),
            label: new.label,
            created_at: self.now,
            ttl_seconds: new.ttl_seconds,
            deadline: self.now + seconds(new.ttl_seconds),
            steps: 0,
            base_stale: false,
            last_version: None,
            ending: None,
        });
        self.log(EventKind::RunStarted, "An agent started work").run = Some(number);
        self.reply(Started { run: self.id(number), token }).await
    }

    async fn report_step(mut self, id: Id<RunNo>, new: NewStep) -> Result<u32> {
        let run = self.active_run(id)?;
        self.check_lock()?;
        let (seq, NewStep { kind, summary, detail, ok }) = (run.steps + 1, new);
        STEPS.check(seq as usize)?;
        self.put_run(Run { steps: seq, deadline: self.now + seconds(run.ttl_seconds), ..run });

        let event = self.log(EventKind::RunStep, &summary);
        event.run = Some(id.part);
        let about = event.detail.insert(json!({ "kind": kind, "seq": seq }));
        if let Some(ok) = ok {
            about["ok"] = ok.into();
        }
        self.write(Write::Step(id.part, Step { seq, kind, summary, detail, ok, at: self.now }));
        self.reply(seq).await
    }

    async fn finish_run(mut self, id: Id<RunNo>, finish: Finish) -> Result<Option<Id<VersionNo>>> {
        let run = self.active_run(id)?;
        self.check_lock()?;
        finish.output.map(|output| self.check_version(output)).transpose()?;
        for &note in finish.failure.iter().flat_map(|failure| &failure.notes) {
            self.sent_note(self.id::<NoteNo>(note))?;
        }
        let made = run.last_version.filter(|_| finish.outcome == Outcome::Committed);
        let output = finish.output.map(|output| output.part).or(made);
        self.end_run(run, finish.outcome, output, finish.failure);
        self.reply(output.map(|output| self.id(output))).await
    }

    async fn cancel_run(mut self, id: Id<RunNo>) -> Result<()> {
        let run = self.active_run(id)?;
        if self.call.principal.standing == Standing::Agent {
            self.check_lock()?;
        }
        self.end_run(run, Outcome::Cancelled, None, None);
        self.reply(()).await
    }

    pub(crate) async fn expire_overdue_run(&mut self) -> Result<()> {
        let Some(run) = self.state.run.clone().filter(|run| run.deadline <= self.now) else { return Ok(()) };
        let message = format!("The agent gave no sign of life for {} seconds.", run.ttl_seconds);
        self.end_run(
            run,
            Outcome::Failed,
            None,
            Some(Failure { reason: "timeout".into(), message, notes: vec![] }),
        );
        self.commit().await
    }

    fn end_run(
        &mut self,
        run: Run,
        outcome: Outcome,
        output: Option<VersionNo>,
        mut failure: Option<Failure>,
    ) {
        let number = Some(run.number);
        if outcome == Outcome::Failed {
            let failure = failure.get_or_insert_with(|| Failure {
                reason: "agent_error".into(),
                message: String::new(),
                notes: Vec::new(),
            });
            if failure.notes.is_empty() {
                failure.notes = self.state.open_notes().map(|tracked| tracked.note.number).collect();
            }
            let event = self.log(EventKind::RunFailed, "The run failed");
            event.run = number;
            event.detail = Some(json!({ "reason": failure.reason, "message": failure.message }));
        }
        if let Some(failure) = &failure {
            self.fail_notes(failure);
        }
        self.put_run(Run { ending: Some(Ending { outcome, at: self.now, output, failure }), ..run });
        self.release_held_notes();

        let event = self.log(EventKind::RunDone, "The run ended");
        event.run = number;
        event.detail = Some(json!({ "status": outcome }));
    }
}

fn seconds(count: u32) -> SignedDuration {
    SignedDuration::from_secs(count.into())
}
