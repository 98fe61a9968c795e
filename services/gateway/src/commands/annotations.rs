//! Sending notes, reading them and waiting for them.

use std::time::Duration;

use agentic_html_model::{Note, NoteNo};
use agentic_html_proto::{
    studio::v1::{ExpectNoteRequest, ExpectNoteResponse},
    v1::*,
};
use agentic_html_session::{
    Sessions, notes,
    site::{StyleHints, unloaded_warnings},
};

use super::{Cx, Result, cursor, note_input, note_output, sketch::session_of_kind};
use crate::{present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers
        .with(submit_annotations)
        .with(wait_for_submission)
        .with(get_annotations)
        .with(expect_note)
        .with(save_draft)
        .with(list_drafts)
        .with(delete_draft)
}

/// A hosted server spends a browser only on notes that a person is writing.
fn hints(cx: &Cx) -> Option<&StyleHints> {
    (cx.caller.visit.is_some() || !cx.gateway.settings.is_hosted()).then_some(&cx.sessions().style_hints)
}

async fn submit_annotations(cx: Cx, request: SubmitAnnotationsRequest) -> Result<SubmitAnnotationsResponse> {
    let version = cx.id(&request.version_id)?;
    let notes = request.annotations.into_iter().enumerate();
    let notes = notes.map(|(index, note)| note_input::note(&cx, note, format!("annotations[{index}]")));
    let notes = notes.collect::<Result<_>>()?;
    let sent = notes::submit(&cx.at(version), hints(&cx), version, notes).await?;
    Ok(SubmitAnnotationsResponse {
        count: present::count(sent.notes.len()),
        receipts: sent.notes.iter().map(|id| Receipt { annotation_id: id.to_string() }).collect(),
        sealed: true,
        held: sent.held,
    })
}

async fn wait_for_submission(cx: Cx, request: WaitForSubmissionRequest) -> Result<WaitForSubmissionResponse> {
    let session = session_of_kind(&cx, request.session_id.as_deref(), DocumentKind::Page).await?;
    let timeout = Duration::from_secs(request.timeout_s().into());
    let Sessions { wakeups, audience, .. } = cx.sessions();
    let waited = notes::wait(&cx.at(session), wakeups, audience, request.after_seq, timeout).await?;
    Ok(WaitForSubmissionResponse {
        submitted: waited.submitted,
        finished: waited.finished,
        last_seq: waited.last_seq,
        viewers: present::count(waited.viewers),
        version_id: waited.head.to_string(),
        annotations: note_output::annotations_with_source(&cx, waited.notes).await?,
        session_id: session.to_string(),
        truncated: waited.truncated,
        warnings: unloaded_warnings(&cx.at(session), waited.head).await?,
    })
}

async fn get_annotations(cx: Cx, request: GetAnnotationsRequest) -> Result<GetAnnotationsResponse> {
    let version = cx.id(&request.version_id)?;
    let is_wanted = |note: &Note| request.status.is_none() || note_output::status(note) == request.status();
    let page = (cursor(request.cursor.as_deref())?.unwrap_or(NoteNo(0)), request.limit() as usize);
    let listing = notes::list_some(&cx.at(version), version, request.all, is_wanted, page).await?;
    Ok(GetAnnotationsResponse {
        next_cursor: listing.next.map(|next| next.to_string()),
        annotations: note_output::annotations(&cx, listing.notes).await?,
        version_id: request.version_id,
        count: present::count(listing.count),
        latest_version_id: listing.head.to_string(),
        newer_pending: present::count(listing.newer_pending),
    })
}

async fn expect_note(cx: Cx, request: ExpectNoteRequest) -> Result<ExpectNoteResponse> {
    let version = cx.id(&request.version_id)?;
    let note = note_input::note(&cx, request.annotation.unwrap_or_default(), "annotation".into())?;
    notes::expect(&cx.at(version), hints(&cx), version, note).await?;
    Ok(ExpectNoteResponse {})
}

async fn save_draft(cx: Cx, request: SaveDraftRequest) -> Result<SaveDraftResponse> {
    let version = cx.id(&request.version_id)?;
    let note = note_input::note(&cx, request.annotation.unwrap_or_default(), "annotation".into())?;
    Ok(SaveDraftResponse {
        draft_id: notes::save_draft(&cx.at(version), hints(&cx), version, note).await?.to_string(),
    })
}

async fn list_drafts(cx: Cx, request: ListDraftsRequest) -> Result<ListDraftsResponse> {
    let session = session_of_kind(&cx, request.session_id.as_deref(), DocumentKind::Page).await?;
    let (head, drafts) = notes::drafts(&cx.at(session)).await?;
    let drafts = note_output::annotations(&cx, drafts).await?;
    Ok(ListDraftsResponse { session_id: session.to_string(), version_id: head.to_string(), drafts })
}

async fn delete_draft(cx: Cx, request: DeleteDraftRequest) -> Result<DeleteDraftResponse> {
    let draft = cx.id(&request.draft_id)?;
    notes::delete_draft(&cx.at(draft), draft).await?;
    Ok(DeleteDraftResponse { success: true })
}
