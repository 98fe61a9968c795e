//! How a run goes on, and how it ends.

use agentic_html_model::{Ending, EventKind, Failure, Outcome, Run, SignedDuration, VersionNo};

use super::{Turn, notes};

pub(crate) fn seconds(count: u32) -> SignedDuration {
    SignedDuration::from_secs(count.into())
}

/// Gives the caller's run its full time again.
pub(crate) fn renew(turn: &mut Turn) {
    if let Some(run) = turn.state.run_of(turn.call).cloned() {
        turn.put_run(Run { deadline: turn.now + seconds(run.ttl_seconds), ..run });
    }
}

pub(crate) fn end_if_overdue(turn: &mut Turn) {
    let Some(run) = turn.state.run.clone().filter(|run| run.deadline <= turn.now) else { return };
    let message = format!("The agent gave no sign of life for {} seconds.", run.ttl_seconds);
    end(turn, run, Outcome::Failed, None, Some(Failure { reason: "timeout".into(), message, notes: vec![] }));
}

pub(crate) fn end(
    turn: &mut Turn,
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
            failure.notes = turn.state.open_notes().map(|tracked| tracked.note.number).collect();
        }
        let (reason, message) = (failure.reason.clone(), failure.message.clone());
        turn.log(EventKind::RunFailed { reason, message }, "The run failed").run = number;
    }
    if let Some(failure) = &failure {
        notes::fail(turn, failure);
    }
    turn.put_run(Run { ending: Some(Ending { outcome, at: turn.now, output, failure }), ..run });
    notes::release_held(turn);
    turn.log(EventKind::RunDone { status: outcome }, "The run ended").run = number;
}
