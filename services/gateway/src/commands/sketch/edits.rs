//! The commands that change a sketch. A refusal of the change itself is data, as WebMCP needs it.

use agentic_html_accounts::entry::Pass;
use agentic_html_browser::AllowList;
use agentic_html_model::{Id, SessionId, VersionNo};
use agentic_html_proto::v1::*;
use agentic_html_session::{
    Address,
    sketch::{self, CaptureOf, CaptureSource, Direction, DrawnBy, Edited, Reason, WhichStep},
};
use url::Url;

use super::{Cx, Result, describe, given_file, sketch_session};
use crate::{CallError, present::count, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers
        .with(napkin_apply_operations)
        .with(napkin_undo)
        .with(napkin_redo)
        .with(import_sketch)
        .with(capture_page)
        .with(trace_frame)
}

/// Each RPC has a reply type of its own, and here they all have the same fields.
macro_rules! replies {
    ($($name:ident),*) => {$(
        impl From<Outcome> for $name {
            fn from(Outcome(reply): Outcome) -> Self {
                let NapkinApplyOperationsResponse {
                    ok, error, failed_index, reason, results, summary, session_id, version_id, description,
                } = reply;
                Self { ok, error, failed_index, reason, results, summary, session_id, version_id, description }
            }
        }
    )*};
}

struct Outcome(NapkinApplyOperationsResponse);

replies!(
    NapkinUndoResponse,
    NapkinRedoResponse,
    ImportSketchResponse,
    CapturePageResponse,
    TraceFrameResponse
);

async fn outcome(cx: &Cx, session: SessionId, edited: Edited, describes: bool) -> Result<Outcome> {
    let mut reply = NapkinApplyOperationsResponse { session_id: session.to_string(), ..Default::default() };
    match edited {
        Edited::Made { version, ids, summary } => {
            (reply.ok, reply.results) = (true, describe::results(&ids));
            (reply.summary, reply.version_id) = (Some(summary), Some(version.to_string()));
            if describes {
                let (name, drawing) =
                    sketch::drawing(&cx.at(session), &cx.sessions().sketches, Some(version.part)).await?;
                reply.description = Some(describe::description(&name, &drawing.sketch, None, Some(session)));
            }
        }
        Edited::Refused(reason, refusal) => {
            (reply.error, reply.failed_index) = (Some(refusal.error), refusal.failed_index.map(count));
            reply.set_reason(match reason {
                Reason::Invalid => SketchRefusal::Invalid,
                Reason::MidGesture => SketchRefusal::MidGesture,
                Reason::NoStep => SketchRefusal::NoStep,
                Reason::Conflict => SketchRefusal::Conflict,
            });
        }
    }
    Ok(Outcome(reply))
}

/// Only the canvas calls with a viewer's cookie, and only a person makes it call anything but a batch.
pub(super) fn who_draws(cx: &Cx) -> DrawnBy {
    if cx.caller.scope.is_some() { DrawnBy::Person } else { DrawnBy::Agent }
}

async fn napkin_apply_operations(
    cx: Cx,
    request: NapkinApplyOperationsRequest,
) -> Result<NapkinApplyOperationsResponse> {
    let session = sketch_session(&cx, request.session_id.as_deref()).await?;
    let drawn_by = match (request.by_hand, who_draws(&cx)) {
        (true, DrawnBy::Person) => DrawnBy::Person,
        (true, _) => return Err(CallError::invalid("by_hand", "is for the canvas alone")),
        (false, DrawnBy::Person) => DrawnBy::AgentInTab,
        (false, agent) => agent,
    };
    let operations = operations_in(&request)?;
    let edited =
        sketch::apply_operations(&cx.at(session), &cx.sessions().sketches, drawn_by, operations).await?;
    Ok(outcome(&cx, session, edited, request.include_description()).await?.0)
}

/// Whatever JSON was given, for the sketch to judge.
pub fn operations_in(request: &NapkinApplyOperationsRequest) -> Result<serde_json::Value> {
    let parsed = request.operations.as_deref().map(serde_json::from_str).transpose();
    Ok(parsed
        .map_err(|error| CallError::invalid("operations", format!("is not valid JSON: {error}")))?
        .unwrap_or_default())
}

async fn napkin_undo(cx: Cx, request: NapkinUndoRequest) -> Result<NapkinUndoResponse> {
    Ok(step_back(&cx, Direction::Undo, request).await?.into())
}

async fn napkin_redo(cx: Cx, request: NapkinRedoRequest) -> Result<NapkinRedoResponse> {
    let NapkinRedoRequest { session_id, any_author, skip, version_id, include_description, .. } = request;
    let alike = NapkinUndoRequest {
        session_id,
        any_author,
        skip,
        version_id,
        include_description,
        ..Default::default()
    };
    Ok(step_back(&cx, Direction::Redo, alike).await?.into())
}

async fn step_back(cx: &Cx, direction: Direction, request: NapkinUndoRequest) -> Result<Outcome> {
    let version: Option<Id<VersionNo>> = cx.optional_id(request.version_id.as_deref())?;
    let session = match (version, request.session_id.as_deref()) {
        (Some(version), None) => version.session,
        (_, named) => sketch_session(cx, named).await?,
    };
    let which = match version {
        Some(foreign) if foreign.session != session => return Err(foreign.not_found().into()),
        Some(_) if request.skip > 0 => return Err(CallError::invalid("skip", "cannot go with `version_id`")),
        Some(version) => WhichStep::Made(version.part),
        None => WhichStep::Latest { any_author: request.any_author, skip: request.skip as usize },
    };
    let edited =
        sketch::step_back(&cx.at(session), &cx.sessions().sketches, who_draws(cx), direction, which).await?;
    outcome(cx, session, edited, request.include_description()).await
}

async fn import_sketch(cx: Cx, request: ImportSketchRequest) -> Result<ImportSketchResponse> {
    let describes = request.include_description();
    let napkin = given_file(&cx, request.napkin, request.relay).await?;
    let napkin = napkin.ok_or_else(|| CallError::invalid("napkin", "or `relay` is required"))?;
    let session = sketch_session(&cx, request.session_id.as_deref()).await?;
    let edited = sketch::import(&cx.at(session), &cx.sessions().sketches, who_draws(&cx), napkin).await?;
    Ok(outcome(&cx, session, edited, describes).await?.into())
}

async fn trace_frame(cx: Cx, request: TraceFrameRequest) -> Result<TraceFrameResponse> {
    let (session, describes) =
        (sketch_session(&cx, request.session_id.as_deref()).await?, request.include_description());
    let edited =
        sketch::trace_frame(&cx.at(session), &cx.sessions().sketches, who_draws(&cx), request.frame_id)
            .await?;
    Ok(outcome(&cx, session, edited, describes).await?.into())
}

async fn capture_page(cx: Cx, request: CapturePageRequest) -> Result<CapturePageResponse> {
    let (session, describes) =
        (sketch_session(&cx, request.session_id.as_deref()).await?, request.include_description());
    let source = match (&request.version_id, &request.url) {
        (Some(version), None) => CaptureSource::Version(cx.parse(version)?),
        (None, Some(url)) => source_at(&cx, url).await?,
        _ => return Err(CallError::invalid("url", "or `version_id` is required, and only one of them")),
    };
    let of = CaptureOf { source, frame: request.frame_id, width: request.width, trace: request.trace };
    let edited =
        sketch::capture_page(&cx.at(session), &cx.sessions().sketches, cx.renderer(), who_draws(&cx), of)
            .await?;
    Ok(outcome(&cx, session, edited, describes).await?.into())
}

async fn source_at(cx: &Cx, url: &str) -> Result<CaptureSource> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| CallError::invalid("url", "must be an http or https URL"))?;
    if let Some(session) = url.path().strip_prefix("/s/").and_then(|id| id.strip_suffix('/')?.parse().ok()) {
        return review_at(cx, session, &url).await;
    }
    let settings = &cx.gateway.settings;
    let listed = &settings.sketches.capture_allow;
    let refusal = |message| CallError::new(ErrorCode::Forbidden, message);
    if !settings.is_hosted() && cx.caller.visit.is_none() {
        let hosts = same_site(&url).with_origin(&url).with(listed);
        return Ok(CaptureSource::Url(url, hosts));
    }
    // A link can be passed on, so even the owner's reaches nothing that only this machine can.
    let is_at_home = !settings.is_hosted() && settings.public_url.is_none() && !cx.caller.is_guest();
    let hosts = if is_at_home { same_site(&url).with(listed) } else { listed.clone() };
    match hosts.admits(&url).await {
        true => Ok(CaptureSource::Url(url, hosts)),
        false if is_at_home => Err(refusal(
            "The canvas captures only public sites that it can reach, and the hosts in --capture-allow. For a local \
             address, run `agentic-html sketch capture <url> --frame-id <frame>`, or ask your agent.",
        )),
        false => {
            Err(refusal("This server captures only the hosts that its operator lists in --capture-allow."))
        }
    }
}

/// Where a site usually redirects to: https, with or without `www`.
fn same_site(url: &Url) -> AllowList {
    let bare = url.domain().map(|domain| domain.trim_start_matches("www."));
    bare.and_then(|bare| format!("{bare},www.{bare}").parse().ok()).unwrap_or_default()
}

async fn review_at(cx: &Cx, session: SessionId, url: &Url) -> Result<CaptureSource> {
    let token = url.query_pairs().find(|(name, _)| name == "token").map(|(_, token)| token);
    let pass = Pass::find(&*cx.gateway.store, session, &token.unwrap_or_default()).await?;
    let as_guest = pass.ok_or_else(|| session.not_found())?.is_a_guests();
    Ok(CaptureSource::Review { session, as_guest })
}
