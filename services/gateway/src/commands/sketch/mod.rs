//! The commands of sketches.

mod canvas;
pub mod describe;
pub(crate) mod edits;
pub(crate) mod exports;
mod relay;

use agentic_html_model::{self as model, SessionId, SessionRecord};
use agentic_html_proto::v1::*;
use agentic_html_session::sketch;
use agentic_html_sketch::Napkin;

use super::{Cx, Result, opening, review_url};
use crate::{CallError, registry::Handlers};

/// How far back an omitted `session_id` looks for a session of the right kind.
const RECENT_SESSIONS: u32 = 1000;

pub(super) fn register(handlers: Handlers) -> Handlers {
    let own = handlers.with(create_sketch).with(rename_sketch).with(napkin_describe);
    relay::register(exports::register(edits::register(canvas::register(own))))
}

pub(super) fn kind_of(record: &SessionRecord) -> DocumentKind {
    match record.kind {
        model::DocumentKind::Page => DocumentKind::Page,
        model::DocumentKind::Sketch(_) => DocumentKind::Sketch,
    }
}

/// The session named, or else the one last used. If that is of the other kind, the one of this kind that changed last.
pub(super) async fn session_of_kind(cx: &Cx, named: Option<&str>, kind: DocumentKind) -> Result<SessionId> {
    let session = cx.session(named).await?;
    if named.is_some() || cx.caller.scope.is_some() || kind_of(&cx.at(session).record().await?) == kind {
        return Ok(session);
    }
    let mut recent = cx.gateway.store.sessions(&cx.call.tenant, 0, RECENT_SESSIONS).await?.into_iter();
    Ok(recent.find(|(_, record)| kind_of(record) == kind).map_or(session, |(found, _)| found))
}

async fn sketch_session(cx: &Cx, named: Option<&str>) -> Result<SessionId> {
    session_of_kind(cx, named, DocumentKind::Sketch).await
}

/// The file that a call gives as text or by a link.
async fn given_file(cx: &Cx, napkin: Option<String>, link: Option<String>) -> Result<Option<Napkin>> {
    let text = match (napkin, link) {
        (Some(_), Some(_)) => return Err(CallError::invalid("relay", "cannot go with `napkin`")),
        (Some(text), None) => text,
        (None, Some(link)) => relay::fetch(cx, &link).await?.napkin,
        (None, None) => return Ok(None),
    };
    Ok(Some(sketch::read_napkin(cx.sessions().cores(), text).await?))
}

async fn create_sketch(cx: Cx, request: CreateSketchRequest) -> Result<CreateSketchResponse> {
    let napkin = given_file(&cx, request.napkin, request.relay).await?.unwrap_or_default();
    let call = opening(&cx).await?;
    let (new, drawn_by) = (cx.sessions().new_session(&call), edits::who_draws(&cx));
    let opened = sketch::create(&new, &cx.sessions().wakeups, drawn_by, request.name, napkin).await?;
    let session = opened.head.session;
    cx.mark_used(session);
    Ok(CreateSketchResponse {
        url: review_url(&cx, &call, &opened).await?,
        session_id: session.to_string(),
        version_id: opened.head.to_string(),
    })
}

async fn rename_sketch(cx: Cx, request: RenameSketchRequest) -> Result<RenameSketchResponse> {
    let session = sketch_session(&cx, request.session_id.as_deref()).await?;
    let name = sketch::rename(&cx.at(session), &request.name).await?;
    Ok(RenameSketchResponse { session_id: session.to_string(), name })
}

async fn napkin_describe(cx: Cx, request: NapkinDescribeRequest) -> Result<NapkinDescribeResponse> {
    let session = sketch_session(&cx, request.session_id.as_deref()).await?;
    let (name, drawing) = sketch::drawing(&cx.at(session), &cx.sessions().sketches, None).await?;
    let read = describe::reading(&name, &drawing.sketch, request.frame_id.as_deref(), Some(session));
    Ok(NapkinDescribeResponse {
        version_id: Some(drawing.id.to_string()),
        studio: Some(describe::studio(cx.sessions().sketches.studios.latest(&cx.call.key(session)))),
        ..read
    })
}
