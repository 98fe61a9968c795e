//! The commands that change one sent note and return it.

use agentic_html_model as model;
use agentic_html_proto::v1::*;
use agentic_html_session::notes::{self, NoteAction};

use super::{Cx, Result, note_input, note_output};
use crate::registry::Handlers;

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(resolve).with(accept).with(reopen).with(retry).with(withdraw).with(reply).with(reanchor)
}

async fn act(cx: &Cx, id: &str, action: NoteAction) -> Result<Option<Annotation>> {
    let id = cx.id(id)?;
    let placed = notes::act(&cx.at(id), id, action).await?;
    Ok(note_output::annotations(cx, vec![placed]).await?.pop())
}

async fn resolve(cx: Cx, request: ResolveAnnotationRequest) -> Result<ResolveAnnotationResponse> {
    Ok(ResolveAnnotationResponse { annotation: act(&cx, &request.annotation_id, NoteAction::Resolve).await? })
}

async fn accept(cx: Cx, request: AcceptAnnotationRequest) -> Result<AcceptAnnotationResponse> {
    Ok(AcceptAnnotationResponse { annotation: act(&cx, &request.annotation_id, NoteAction::Accept).await? })
}

async fn reopen(cx: Cx, request: ReopenAnnotationRequest) -> Result<ReopenAnnotationResponse> {
    Ok(ReopenAnnotationResponse { annotation: act(&cx, &request.annotation_id, NoteAction::Reopen).await? })
}

async fn retry(cx: Cx, request: RetryAnnotationRequest) -> Result<RetryAnnotationResponse> {
    Ok(RetryAnnotationResponse { annotation: act(&cx, &request.annotation_id, NoteAction::Reopen).await? })
}

async fn withdraw(cx: Cx, request: DropAnnotationRequest) -> Result<DropAnnotationResponse> {
    let action = NoteAction::Drop { retry_others: request.retry };
    Ok(DropAnnotationResponse { annotation: act(&cx, &request.annotation_id, action).await? })
}

async fn reply(cx: Cx, request: ReplyToAnnotationRequest) -> Result<ReplyToAnnotationResponse> {
    let from = match request.from() {
        Side::Agent => Some(model::Side::Agent),
        Side::Reviewer => Some(model::Side::Reviewer),
        _ => None,
    };
    let action = NoteAction::Reply { message: request.message, ask: request.ask, from };
    Ok(ReplyToAnnotationResponse { annotation: act(&cx, &request.annotation_id, action).await? })
}

async fn reanchor(cx: Cx, request: ReanchorAnnotationRequest) -> Result<ReanchorAnnotationResponse> {
    let anchor = note_input::anchor(request.anchor_element.unwrap_or_default());
    let action = NoteAction::Reanchor { anchor, seen_in: cx.optional_id(request.version_id.as_deref())? };
    Ok(ReanchorAnnotationResponse { annotation: act(&cx, &request.annotation_id, action).await? })
}
