//! The calls that only the studio makes, for its viewer.

use agentic_html_model::{Admission, DocumentKind, Id, VersionNo};
use agentic_html_preview::label_of_version;
use agentic_html_proto::studio::v1::*;
use agentic_html_session::{Sessions, events, review, site};
use agentic_html_store::StoreError;

use super::{Cx, Result};
use crate::{present, preview_ports, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(get_viewer).with(name_viewer).with(get_frame)
}

async fn get_viewer(cx: Cx, _: GetViewerRequest) -> Result<GetViewerResponse> {
    let Admission { key, viewer, credential } = cx.admission().await?;
    let last_seq =
        events::page(&*cx.gateway.store, &key.tenant, Some(key.session), u64::MAX, 1).await?.latest_seq;
    let record = cx.gateway.store.session(&key).await?.ok_or(StoreError::NoSession)?;
    let (frame_url, path) = match record.kind {
        DocumentKind::Page => {
            let head = cx.at(key.session).snapshot(key.session.id(record.head)).await?;
            (Some(frame_url(&cx, &viewer.grant, None).await?), Some(head.entry.clone()))
        }
        DocumentKind::Sketch(_) => (None, None),
    };
    Ok(GetViewerResponse {
        session_id: key.session.to_string(),
        name: record.name,
        viewer: present::author(&viewer.author),
        name_is_fixed: credential.grant.names_its_holder(),
        frame_url,
        path,
        finished: record.review.is_none_or(|review| review.finished),
        last_seq,
    })
}

async fn name_viewer(cx: Cx, request: NameViewerRequest) -> Result<NameViewerResponse> {
    let (admission, Sessions { wakeups, audience, .. }) = (cx.admission().await?, cx.sessions());
    review::name_viewer(&cx.at(admission.key.session), wakeups, audience, admission, &request.name).await?;
    Ok(NameViewerResponse {})
}

async fn get_frame(cx: Cx, request: GetFrameRequest) -> Result<GetFrameResponse> {
    let (Admission { key, viewer, .. }, version) =
        (cx.admission().await?, cx.optional_id::<Id<VersionNo>>(request.version_id.as_deref())?);
    let session = cx.at(key.session);
    let shown = version.unwrap_or(key.session.id(session.record().await?.head));
    let (_, path) = site::file(&session, shown, request.path.as_deref()).await?;
    let label =
        version.map_or_else(|| viewer.grant.clone(), |version| label_of_version(&viewer.grant, version.part));
    Ok(GetFrameResponse { url: frame_url(&cx, &label, Some(&path)).await? })
}

async fn frame_url(cx: &Cx, label: &str, path: Option<&str>) -> Result<String> {
    let visit = cx.caller.visit.as_ref().ok_or(StoreError::Revoked)?;
    let key = cx.call.key(cx.session(None).await?);
    let (path, port) =
        (site::url_of(&cx.at(key.session), path).await?, preview_ports::lease(&cx.gateway, &key).await?);
    Ok(cx.gateway.origins.frame_url(&visit.origin, port, label, &path))
}
