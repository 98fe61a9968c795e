//! The commands that the studio adds to an agent's.

use agentic_html_model::SessionId;
use agentic_html_proto::v1::*;
use agentic_html_session::{
    edits::{self, Rewording},
    open::{self, Dropped},
    review,
};
use agentic_html_store::Present;

use super::{Cx, Result, assets::uploads, note_input, opening, review_url};
use crate::{CallError, present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers
        .with(get_presence)
        .with(fix_wording)
        .with(fork_version)
        .with(preview_upload)
        .with(resume_preview)
        .with(get_home_url)
}

async fn get_presence(cx: Cx, request: GetPresenceRequest) -> Result<GetPresenceResponse> {
    let session = cx.session(request.session_id.as_deref()).await?;
    cx.at(session).record().await?;
    Ok(presence(session, &cx.sessions().audience.present(&cx.call.key(session))))
}

pub(crate) fn presence(session: SessionId, Present { viewers, agent, .. }: &Present) -> GetPresenceResponse {
    let agent = match agent {
        agentic_html_store::AgentPresence::Away => AgentPresence::Away,
        agentic_html_store::AgentPresence::Listening => AgentPresence::Listening,
        agentic_html_store::AgentPresence::Busy => AgentPresence::Busy,
    };
    let viewers = viewers.iter().filter_map(present::author).collect();
    GetPresenceResponse { session_id: session.to_string(), viewers, agent: agent.into() }
}

async fn fix_wording(cx: Cx, request: FixWordingRequest) -> Result<FixWordingResponse> {
    let FixWordingRequest { version_id, anchor_element, old_text, new_text, path, .. } = request;
    let (base, anchor) = (cx.id(&version_id)?, note_input::anchor(anchor_element.unwrap_or_default()));
    let made =
        edits::fix_wording(&cx.at(base), cx.renderer(), Rewording { base, path, anchor, old_text, new_text })
            .await?;
    Ok(FixWordingResponse {
        new_version_id: made.version.to_string(),
        diff: made.report.diff,
        write_back: present::write_back(&cx.call, made.write_back),
    })
}

async fn fork_version(cx: Cx, request: ForkVersionRequest) -> Result<ForkVersionResponse> {
    let original = cx.id(&request.version_id)?;
    let made = agentic_html_session::versions::fork(&cx.at(original), original).await?;
    Ok(ForkVersionResponse { version_id: made.version.to_string() })
}

async fn preview_upload(cx: Cx, request: PreviewUploadRequest) -> Result<PreviewUploadResponse> {
    let call = opening(&cx).await?;
    let (new, wakeups) = (cx.sessions().new_session(&call), &cx.sessions().wakeups);
    let dropped = open::open_dropped(&new, wakeups, uploads(request.files), request.page).await;
    let opened = match dropped.map_err(CallError::of_opening)? {
        Dropped::Opened(opened) => opened,
        Dropped::Choice(pages) => return Ok(PreviewUploadResponse { pages, ..Default::default() }),
    };
    let session = opened.head.session;
    cx.mark_used(session);
    Ok(PreviewUploadResponse {
        url: Some(review_url(&cx, &call, &opened).await?),
        session_id: Some(session.to_string()),
        version_id: Some(opened.head.to_string()),
        pages: Vec::new(),
        warnings: opened.warnings,
    })
}

async fn resume_preview(cx: Cx, request: ResumePreviewRequest) -> Result<ResumePreviewResponse> {
    let session = cx.session(request.session_id.as_deref()).await?;
    let call = opening(&cx).await?;
    let opened = review::resume(&cx.sessions().session(&call, session)).await?;
    Ok(ResumePreviewResponse {
        url: review_url(&cx, &call, &opened).await?,
        session_id: session.to_string(),
        version_id: opened.head.to_string(),
    })
}

async fn get_home_url(cx: Cx, _: GetHomeUrlRequest) -> Result<GetHomeUrlResponse> {
    if cx.gateway.settings.is_hosted() {
        return Err(CallError::new(
            ErrorCode::Forbidden,
            "A hosted server has no home page. Use list_sessions.",
        ));
    }
    let url = format!("{}/#key={}", cx.gateway.origins.url(), cx.gateway.settings.home_key());
    Ok(GetHomeUrlResponse { url })
}
