//! The calls that only the studio makes, for its viewer.

use agentic_html_preview::{decoded_path, label_of_version};
use agentic_html_proto::studio::v1::*;
use agentic_html_store::{Admission, DocumentKind, Id, StoreError, VersionNo};
use url::Url;

use super::{Cx, Result, opening, review_url};
use crate::{CallError, present, preview_ports, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(get_viewer).with(name_viewer).with(get_frame).with(follow_link)
}

async fn get_viewer(cx: Cx, _: GetViewerRequest) -> Result<GetViewerResponse> {
    let Admission { key, viewer, credential } = cx.admission().await?;
    let last_seq = cx.sessions().activity(&cx.call, Some(key.session), u64::MAX, 1).await?.latest_seq;
    let record = cx.gateway.store.session(&key).await?.ok_or(StoreError::NoSession)?;
    let frame_url = match record.kind {
        DocumentKind::Page => Some(frame_url(&cx, &viewer.grant).await?),
        DocumentKind::Sketch(_) => None,
    };
    Ok(GetViewerResponse {
        session_id: key.session.to_string(),
        name: record.name,
        viewer: present::author(&viewer.author),
        name_is_fixed: credential.grant.names_its_holder(),
        frame_url,
        finished: record.review.is_none_or(|review| review.finished),
        last_seq,
    })
}

async fn name_viewer(cx: Cx, request: NameViewerRequest) -> Result<NameViewerResponse> {
    cx.sessions().name_viewer(&cx.call, cx.admission().await?, &request.name).await?;
    Ok(NameViewerResponse {})
}

async fn get_frame(cx: Cx, request: GetFrameRequest) -> Result<GetFrameResponse> {
    let version: Id<VersionNo> = cx.id(&request.version_id)?;
    cx.sessions().page(&cx.call, version).await?;
    let label = label_of_version(&cx.admission().await?.viewer.grant, version.part);
    Ok(GetFrameResponse { url: frame_url(&cx, &label).await? })
}

async fn frame_url(cx: &Cx, label: &str) -> Result<String> {
    let visit = cx.caller.visit.as_ref().ok_or(StoreError::Revoked)?;
    let key = cx.call.key(cx.session(None).await?);
    let (path, port) = (cx.sessions().page_path(&key).await?, preview_ports::lease(&cx.gateway, &key).await?);
    Ok(cx.gateway.origins.frame_url(&visit.origin, port, label, &path))
}

async fn follow_link(cx: Cx, request: FollowLinkRequest) -> Result<FollowLinkResponse> {
    let Admission { key, viewer, .. } = cx.admission().await?;
    let url = Url::parse(&request.url);
    let url = url.map_err(|_| CallError::invalid("url", "must be a URL on the page's own origin"))?;
    let path = decoded_path(url.path());
    let path = path.strip_prefix(&format!("{}/", viewer.grant)).unwrap_or(&path).to_owned();
    let call = opening(&cx).await?;
    let opened = cx.sessions().follow_link(&call, key.session, path).await?;
    Ok(FollowLinkResponse { url: review_url(&cx, &call, &opened).await? })
}
