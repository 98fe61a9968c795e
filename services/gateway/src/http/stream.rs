//! The event log as server-sent events.

use std::convert::Infallible;

use agentic_html_catalog as catalog;
use agentic_html_proto::v1::{Event, StreamActivityRequest};
use axum::{
    http::HeaderMap,
    response::{
        IntoResponse, Response, Sse,
        sse::{self, KeepAlive},
    },
};
use futures_util::{Stream, StreamExt, future, stream};

use super::api::query_arguments;
use crate::{CallError, commands::activity::stream_activity, registry::Context};

/// Ends at the first failure. The client comes back with `Last-Event-ID`, and misses nothing.
pub(super) async fn events(
    context: &Context,
    query: Option<&str>,
    headers: &HeaderMap,
) -> Result<impl Stream<Item = Event> + use<>, CallError> {
    let mut arguments = query_arguments(query);
    let resumed = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse::<u64>().ok());
    if let Some(seq) = resumed.map(Into::into).or(arguments.remove("last_event_id")) {
        arguments.insert("after_seq".into(), seq);
    }
    let request: StreamActivityRequest = catalog::typed_from_json(arguments.into())?;
    Ok(stream_activity(context, request).await?.scan((), |(), event| future::ready(event.ok())))
}

pub(super) fn as_sse(events: impl Stream<Item = Event> + Send + 'static) -> Response {
    let events = events.map(|event| {
        let data = catalog::typed_to_json(&event).to_string();
        sse::Event::default().id(event.seq.to_string()).event(event.r#type).data(data)
    });
    // Some clients and proxies report the stream as open only once it has a body.
    let opening = stream::iter([sse::Event::default().comment("open")]);
    Sse::new(opening.chain(events).map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()).into_response()
}
