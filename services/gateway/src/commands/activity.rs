//! The event log, as pages and as a stream.

use agentic_html_proto::v1::*;
use agentic_html_store::{LoggedEvent, SessionId};
use futures_util::{Stream, stream};

use super::{Cx, Result};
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
    let page = cx.sessions().activity(&cx.call, session, request.after_seq, request.limit()).await?;
    let (last_seq, has_more) = (page.cursor(), page.has_more);
    Ok(GetActivityResponse { events: page.events.into_iter().map(event).collect(), last_seq, has_more })
}

/// Ends when the server stops. The caller then resumes from the last `seq` that it got.
pub(crate) async fn stream_activity(
    cx: &Context,
    request: StreamActivityRequest,
) -> Result<impl Stream<Item = Result<Event>> + use<>> {
    let slot = cx.gateway.workload.take_slot(&Payer::of(&cx.caller))?;
    let feed =
        cx.sessions().feed(&cx.call, filter(cx, request.session_id.as_deref())?, request.after_seq).await?;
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
    Event {
        r#type: event.kind,
        seq,
        ts: present::time(event.at),
        summary: event.summary,
        session_id: session.to_string(),
        version_id: event.version.map(|version| session.id(version).to_string()),
        run_id: event.run.map(|run| session.id(run).to_string()),
        detail: event.detail.map(|detail| detail.to_string()),
    }
}
