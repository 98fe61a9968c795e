//! The calls that only the studio makes, for its viewer.

use agentic_html_model::{Admission, DocumentKind, Id, VersionNo};
use agentic_html_notifications::mail::subscriptions;
use agentic_html_preview::label_of_version;
use agentic_html_proto::studio::v1::*;
use agentic_html_session::{Session, Sessions, edits, events, review, site};
use agentic_html_store::StoreError;

use super::{Cx, Result};
use crate::{present, preview_ports, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(get_viewer).with(name_viewer).with(get_frame).with(report_unloaded).with(get_reach)
}

async fn get_viewer(cx: Cx, _: GetViewerRequest) -> Result<GetViewerResponse> {
    let Admission { key, viewer, credential } = cx.admission().await?;
    let last_seq =
        events::page(&*cx.gateway.store, &key.tenant, Some(key.session), u64::MAX, 1).await?.latest_seq;
    let record = cx.gateway.store.session(&key).await?.ok_or(StoreError::NoSession)?;
    let (frame_url, frame_root, path) = match record.kind {
        DocumentKind::Page => {
            let head = cx.at(key.session).snapshot(key.session.id(record.head)).await?;
            let url = page_url(&cx, &cx.at(key.session), &viewer.grant, None).await?;
            (
                Some(url),
                Some(frame_url(&cx, &viewer.grant, "").await?),
                Some(record.dev_server().map_or(&head.entry, |server| &server.route).clone()),
            )
        }
        DocumentKind::Sketch(_) => (None, None, None),
    };
    Ok(GetViewerResponse {
        session_id: key.session.to_string(),
        dev_server: record.dev_server().map(|server| server.origin()),
        is_guest: cx.caller.is_guest(),
        has_mail: cx.gateway.mailer().is_some() && subscriptions::is_offered_to(&credential),
        read_only: viewer.read_only,
        name: record.name,
        viewer: present::author(&viewer.author),
        name_is_fixed: credential.grant.names_its_holder(),
        frame_url,
        frame_root,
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
    let path = match version.is_none() && session.dev_server().await?.is_some() {
        true => request.path,
        false => Some(site::file(&session, shown, request.path.as_deref()).await?.1),
    };
    let label =
        version.map_or_else(|| viewer.grant.clone(), |version| label_of_version(&viewer.grant, version.part));
    Ok(GetFrameResponse { url: page_url(&cx, &session, &label, path.as_deref()).await? })
}

async fn report_unloaded(cx: Cx, request: ReportUnloadedRequest) -> Result<ReportUnloadedResponse> {
    let version = cx.id(&request.version_id)?;
    site::report_unloaded(&cx.at(version), version, request.path, &request.urls).await?;
    Ok(ReportUnloadedResponse {})
}

async fn get_reach(cx: Cx, request: GetReachRequest) -> Result<GetReachResponse> {
    let note = cx.id(&request.annotation_id)?;
    let edits::Reach { files, pages } = edits::reach(&cx.at(note), note).await?;
    Ok(GetReachResponse { files: Vec::from_iter(files), pages })
}

async fn page_url(cx: &Cx, session: &Session, label: &str, path: Option<&str>) -> Result<String> {
    let url = site::url_of(session, path).await?;
    match session.dev_server().await? {
        // A route is escaped already, and may have a query.
        Some(_) => Ok(frame_url(cx, label, "").await? + &url),
        None => frame_url(cx, label, &url).await,
    }
}

async fn frame_url(cx: &Cx, label: &str, url_path: &str) -> Result<String> {
    let visit = cx.caller.visit.as_ref().ok_or(StoreError::Revoked)?;
    let port =
        preview_ports::lease(&cx.gateway, &visit.origin, &cx.call.key(cx.session(None).await?)).await?;
    Ok(cx.gateway.origins.frame_url(&visit.origin, port, label, url_path))
}
