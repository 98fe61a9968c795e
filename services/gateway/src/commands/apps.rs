//! What only a running app has: captures from the reviewer's tab, and the sources of their elements.

use agentic_html_model::{self as model, Trace};
use agentic_html_proto::{studio::v1::*, v1};
use agentic_html_session::{
    app::{self, FromTab},
    notes::{self, AnchorInput},
};

use super::{Cx, Result, note_input};
use crate::{CallError, present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(capture_app).with(trace_element)
}

async fn capture_app(cx: Cx, request: CaptureAppRequest) -> Result<CaptureAppResponse> {
    let CaptureAppRequest { path, viewport, capture, storage } = request;
    let local_storage = serde_json::from_str(storage.as_deref().unwrap_or("{}"))
        .map_err(|_| CallError::invalid("storage", "must be the JSON of an object of strings"))?;
    let viewport = note_input::viewport(viewport.unwrap_or_default());
    let tab = FromTab { route: path, viewport, reading: capture, local_storage };
    let (capture, version) = app::capture_from_tab(&cx.at(cx.session(None).await?), tab).await?;
    Ok(CaptureAppResponse { capture_id: capture.to_string(), version_id: version.to_string() })
}

async fn trace_element(cx: Cx, request: TraceElementRequest) -> Result<TraceElementResponse> {
    let capture = cx.id(&request.capture_id)?;
    let anchor = AnchorInput { capture: Some(capture), node: Some(request.node), ..AnchorInput::default() };
    let (source, source_candidates) = source(notes::trace(&cx.at(capture), anchor).await?);
    Ok(TraceElementResponse { source, source_candidates })
}

/// With the guesses.
pub(super) fn source(Trace { source, candidates, literals }: Trace) -> (Option<v1::Source>, Vec<v1::Place>) {
    let position = |model::Position { path, line, column }| v1::SourcePosition {
        path,
        line: present::count(line),
        column: present::count(column),
    };
    let words = <[_; 1]>::try_from(literals).ok().map(|[model::Literal { at, instances, .. }]| {
        let v1::SourcePosition { path, line, column } = position(at);
        v1::Words { path, line, column, instances: present::count(instances) }
    });
    let source = source.map(|model::Source { at, kind, instances, used_from }| {
        let v1::SourcePosition { path, line, column } = position(at);
        let kind = match kind {
            model::SourceKind::Tag => v1::SourceKind::Tag,
            model::SourceKind::Component => v1::SourceKind::Component,
        };
        let (instances, used_from) =
            (present::count(instances), used_from.into_iter().map(position).collect());
        v1::Source { path, line, column, kind: kind.into(), instances, used_from, words }
    });
    (source, candidates.into_iter().map(present::place).collect())
}
