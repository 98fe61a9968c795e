//! The commands that deal in pixels.

use agentic_html_proto::v1::*;
use agentic_html_session::{self as session, Address};
use agentic_html_store::{Id, NoteNo};

use super::{Cx, Result, present};
use crate::{ApiError, registry::Handlers};

const NO_RENDERER: &str = "This release has no renderer. Look at the page in its preview.";

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(get_image).with(screenshot).with(get_annotation_screenshot).with(verify_versions)
}

async fn get_image(cx: Cx, request: GetImageRequest) -> Result<GetImageResponse> {
    let image = cx.sessions().image(&cx.call, cx.id(&request.image_id)?).await?;
    Ok(GetImageResponse {
        image_id: request.image_id,
        media_type: image.media_type.into(),
        content_base64: image.bytes,
    })
}

async fn screenshot(cx: Cx, request: ScreenshotRequest) -> Result<ScreenshotResponse> {
    cx.sessions().page(&cx.call, cx.id(&request.version_id)?).await?;
    Err(ApiError::new(ErrorCode::Unavailable, NO_RENDERER))
}

async fn get_annotation_screenshot(
    cx: Cx,
    GetAnnotationScreenshotRequest { version_id, annotation_id }: GetAnnotationScreenshotRequest,
) -> Result<GetAnnotationScreenshotResponse> {
    let listing = cx.sessions().notes(&cx.call, cx.id(&version_id)?, true).await?;
    let id: Id<NoteNo> = cx.id(&annotation_id)?;
    let is_it = |placed: &&session::PlacedNote| placed.version.session.id(placed.note.number) == id;
    listing.notes.iter().find(is_it).ok_or_else(|| id.not_found())?;
    let reason = Some(NO_RENDERER.into());
    Ok(GetAnnotationScreenshotResponse {
        available: false,
        version_id,
        annotation_id,
        reason,
        ..Default::default()
    })
}

async fn verify_versions(cx: Cx, request: VerifyVersionsRequest) -> Result<VerifyVersionsResponse> {
    for version in [&request.version_a, &request.version_b] {
        cx.sessions().page(&cx.call, cx.id(version)?).await?;
    }
    Ok(VerifyVersionsResponse {
        verification: Some(present::verification(session::Verification::unavailable())),
    })
}
