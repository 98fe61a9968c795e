use agentic_html_model::{self as model, Id, NoteNo, Outcome, RunNo, SessionId, VersionNo};
use agentic_html_proto::v1::*;
use agentic_html_session::{
    Address,
    runs::{self, Finish, NewRun, NewStep},
};

use super::{Cx, Result};
use crate::{CallError, present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers
        .with(get_branch)
        .with(start_run)
        .with(report_step)
        .with(finish_run)
        .with(get_run)
        .with(cancel_run)
}

pub(super) fn status(outcome: Option<Outcome>) -> i32 {
    i32::from(match outcome {
        None => RunStatus::Running,
        Some(Outcome::Committed) => RunStatus::Committed,
        Some(Outcome::Failed) => RunStatus::Failed,
        Some(Outcome::Cancelled) => RunStatus::Cancelled,
    })
}

async fn get_branch(cx: Cx, request: GetBranchRequest) -> Result<GetBranchResponse> {
    let session = cx.session(request.session_id.as_deref()).await?;
    let branch = runs::branch(&cx.at(session)).await?;
    let state = if branch.active_run.is_some() { BranchState::Releasing } else { BranchState::Dev };
    let branch = Branch {
        state: state.into(),
        base_stale: branch.base_stale,
        active_run_id: branch.active_run.map(|run| run.to_string()),
        latest_version_id: branch.head.to_string(),
        source_path: branch.source_path,
    };
    Ok(GetBranchResponse { branch: Some(branch), session_id: session.to_string() })
}

async fn start_run(cx: Cx, request: StartRunRequest) -> Result<StartRunResponse> {
    let base: Id<VersionNo> = cx.id(&request.base_version_id)?;
    let (ttl_seconds, exclusive) = (request.ttl_s(), request.exclusive);
    // Agents pass an id of their own here too.
    let is_ours = request.session_id().starts_with("ses-");
    if is_ours && cx.id::<SessionId>(request.session_id())? != base.session {
        return Err(CallError::invalid("base_version_id", "is a version of another session"));
    }
    let label = request.session_id.filter(|_| !is_ours);
    let started = runs::start(&cx.at(base), NewRun { base, ttl_seconds, exclusive, label }).await?;
    Ok(StartRunResponse {
        run_id: started.run.to_string(),
        base_version_id: request.base_version_id,
        status: status(None),
        run_token: started.token,
        session_id: base.session.to_string(),
    })
}

async fn report_step(cx: Cx, request: ReportStepRequest) -> Result<ReportStepResponse> {
    let kind = match request.kind() {
        StepKind::Thinking => model::StepKind::Thinking,
        StepKind::Tool => model::StepKind::Tool,
        StepKind::Note => model::StepKind::Note,
        _ => return Err(CallError::invalid("kind", "is required")),
    };
    let step = NewStep { kind, summary: request.summary, detail: request.detail, ok: request.ok };
    let run = cx.id(&request.run_id)?;
    Ok(ReportStepResponse { seq: runs::report_step(&cx.at(run), run, step).await? })
}

async fn finish_run(cx: Cx, request: FinishRunRequest) -> Result<FinishRunResponse> {
    let run: Id<RunNo> = cx.id(&request.run_id)?;
    let outcome = match request.status() {
        RunOutcome::Committed => Outcome::Committed,
        RunOutcome::Failed => Outcome::Failed,
        RunOutcome::Cancelled => Outcome::Cancelled,
        _ => return Err(CallError::invalid("status", "is required")),
    };
    let output = cx.optional_id(request.output_version_id.as_deref())?;
    let failure = request.failure.map(|given| failure(&cx, run.session, given)).transpose()?;
    let output = runs::finish(&cx.at(run), run, Finish { outcome, output, failure }).await?;
    let output_version_id = output.map(|output| output.to_string());
    Ok(FinishRunResponse { run_id: request.run_id, status: status(Some(outcome)), output_version_id })
}

fn failure(cx: &Cx, session: SessionId, given: FailureInput) -> Result<model::Failure> {
    let notes = given.offending_annotation_ids.iter().map(|id| {
        let id: Id<NoteNo> = cx.id(id)?;
        if id.session == session { Ok(id.part) } else { Err(id.not_found().into()) }
    });
    let notes = notes.collect::<Result<_>>()?;
    let reason = if given.reason.is_empty() { "agent_error".into() } else { given.reason };
    Ok(model::Failure { reason, message: given.message, notes })
}

async fn cancel_run(cx: Cx, request: CancelRunRequest) -> Result<CancelRunResponse> {
    let run = cx.id(&request.run_id)?;
    runs::cancel(&cx.at(run), run).await?;
    Ok(CancelRunResponse { run_id: request.run_id, status: status(Some(Outcome::Cancelled)) })
}

async fn get_run(cx: Cx, request: GetRunRequest) -> Result<GetRunResponse> {
    let id: Id<RunNo> = cx.id(&request.run_id)?;
    let (record, steps) = runs::get(&cx.at(id), id, request.after_seq, request.limit()).await?;
    let has_more = steps.last().is_some_and(|last| last.seq < record.steps);
    Ok(GetRunResponse { run: Some(run(id, record)), steps: steps.into_iter().map(step).collect(), has_more })
}

fn run(id: Id<RunNo>, record: model::Run) -> Run {
    let (session, ending) = (id.session, record.ending.as_ref());
    let failure = ending.and_then(|ending| ending.failure.clone()).map(|failure| RunFailure {
        reason: failure.reason,
        message: failure.message,
        offending_annotation_ids: failure
            .notes
            .into_iter()
            .map(|note| session.id(note).to_string())
            .collect(),
    });
    Run {
        id: id.to_string(),
        base_version_id: session.id(record.base).to_string(),
        session_id: session.to_string(),
        status: status(ending.map(|ending| ending.outcome)),
        created_at: present::time(record.created_at),
        finished_at: ending.and_then(|ending| present::time(ending.at)),
        output_version_id: ending
            .and_then(|ending| ending.output)
            .map(|output| session.id(output).to_string()),
        failure,
        expires_at: present::time(record.deadline).filter(|_| ending.is_none()),
        label: record.label,
    }
}

fn step(model::Step { seq, kind, summary, detail, ok, at }: model::Step) -> Step {
    Step { kind: step_kind(kind).into(), summary, seq, ts: present::time(at), detail, ok }
}

pub(super) fn step_kind(kind: model::StepKind) -> StepKind {
    match kind {
        model::StepKind::Thinking => StepKind::Thinking,
        model::StepKind::Tool => StepKind::Tool,
        model::StepKind::Note => StepKind::Note,
    }
}
