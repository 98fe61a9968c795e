//! The event log, as pages and as a stream.

use agentic_html_model::{self as model, LoggedEvent, SessionId};
use agentic_html_proto::v1::*;
use agentic_html_session::events::{self, Feed};
use futures_util::{Stream, stream};

use super::{Cx, Result, runs, versions};
use crate::{
    CallError, present,
    registry::{Context, Handlers},
    workload::Payer,
};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(get_activity)
}

fn filter(cx: &Context, session: Option<&str>) -> Result<Option<SessionId>> {
    Ok(cx.optional_id(session)?.or(cx.caller.scope))
}

async fn get_activity(cx: Cx, request: GetActivityRequest) -> Result<GetActivityResponse> {
    let session = filter(&cx, request.session_id.as_deref())?;
    let page = events::page(&*cx.gateway.store, &cx.call.tenant, session, request.after_seq, request.limit())
        .await?;
    let (last_seq, has_more) = (page.cursor(), page.has_more);
    Ok(GetActivityResponse { events: page.events.into_iter().map(event).collect(), last_seq, has_more })
}

/// Ends when the server stops. The caller then resumes from the last `seq` that it got.
pub(crate) async fn stream_activity(
    cx: &Context,
    request: StreamActivityRequest,
) -> Result<impl Stream<Item = Result<Event>> + use<>> {
    let slot = cx.gateway.workload.take_slot(&Payer::of(&cx.caller))?;
    let (store, session) = (cx.gateway.store.clone(), filter(cx, request.session_id.as_deref())?);
    let feed = Feed::start(store, &cx.sessions().wakeups, cx.call.tenant.clone(), session, request.after_seq)
        .await?;
    let held = (slot, cx.gateway.metering.lease_stream(&cx.caller.tenant).await?);
    let (authenticator, key) = (cx.gateway.authenticator.clone(), cx.caller.key);
    let revocation = Box::pin(async move { authenticator.revocation(key).await });
    Ok(stream::try_unfold((feed, revocation, held), async |(mut feed, mut revocation, held)| {
        let next = tokio::select! {
            next = feed.next() => next?,
            refusal = &mut revocation => return Err::<_, CallError>(refusal.into()),
        };
        Ok(next.map(|logged| (event(logged), (feed, revocation, held))))
    }))
}

fn event(LoggedEvent { seq, session, event }: LoggedEvent) -> Event {
    let (r#type, detail) = event.kind.spelled();
    Event {
        r#type,
        seq,
        ts: present::time(event.at),
        summary: event.summary,
        session_id: session.to_string(),
        version_id: event.version.map(|version| session.id(version).to_string()),
        run_id: event.run.map(|run| session.id(run).to_string()),
        detail: detail.map(|detail| detail.to_string()),
        ..typed(event.kind)
    }
}

/// An event with only its `kind`, and the field that goes with that.
fn typed(kind: model::EventKind) -> Event {
    use model::EventKind as Is;
    let bare = |kind: EventKind| Event { kind: kind.into(), ..Event::default() };
    let notes = |kind, annotation_ids| Event { notes: Some(NotesEvent { annotation_ids }), ..bare(kind) };
    let version = |kind, head, origin, author| Event {
        version: Some(VersionEvent { head, origin: versions::origin(origin).into(), author }),
        ..bare(kind)
    };
    let refusal = |kind, checks, failed| Event {
        refusal: Some(RefusalEvent { checks, failed_patches: present::count(failed) }),
        ..bare(kind)
    };
    let (run, no_run) = (|kind, run| Event { run: Some(run), ..bare(kind) }, RunEvent::default());
    match kind {
        Is::PreviewOpened => bare(EventKind::PreviewOpened),
        Is::PreviewClosed => bare(EventKind::PreviewClosed),
        Is::ReviewFinished => bare(EventKind::ReviewFinished),
        Is::SessionDeleted => bare(EventKind::SessionDeleted),
        Is::AnnotationsSubmitted { annotation_ids, .. } => {
            notes(EventKind::AnnotationsSubmitted, annotation_ids)
        }
        Is::AnnotationsHeld { annotation_ids, .. } => notes(EventKind::AnnotationsHeld, annotation_ids),
        Is::AnnotationUpdated { annotation_id } => notes(EventKind::AnnotationUpdated, vec![annotation_id]),
        Is::VersionCommitted { head, origin, author } => {
            version(EventKind::VersionCommitted, head, origin, author.as_ref().and_then(present::author))
        }
        Is::VersionChanged { head, origin } => version(EventKind::VersionChanged, head, origin, None),
        Is::PagesJoined { .. } => bare(EventKind::PagesJoined),
        Is::GateFailed { checks } => refusal(EventKind::GateFailed, checks, 0),
        Is::AnchorFailed { failed } => refusal(EventKind::AnchorFailed, Vec::new(), failed),
        Is::RunStarted => bare(EventKind::RunStarted),
        Is::RunStep { kind, seq, ok } => run(
            EventKind::RunStep,
            RunEvent { step: Some(seq), step_kind: Some(runs::step_kind(kind).into()), ok, ..no_run },
        ),
        Is::RunFailed { reason, message } => {
            run(EventKind::RunFailed, RunEvent { reason: Some(reason), message: Some(message), ..no_run })
        }
        Is::RunDone { status } => {
            run(EventKind::RunDone, RunEvent { status: Some(runs::status(Some(status))), ..no_run })
        }
        Is::SketchRenamed => bare(EventKind::SketchRenamed),
        Is::Unknown { .. } => bare(EventKind::Other),
    }
}
