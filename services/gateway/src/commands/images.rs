//! The commands that deal in pixels.

use agentic_html_proto::v1::*;
use agentic_html_session::{
    Error, images,
    verify::{self, Screenshot, VerifyOptions},
};
use base64::{Engine, prelude::BASE64_STANDARD};

use super::{Cx, Result, note_input};
use crate::{present, registry::Handlers};

const PNG: &str = "image/png";

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(get_image).with(screenshot).with(get_annotation_screenshot).with(verify_versions)
}

async fn get_image(cx: Cx, request: GetImageRequest) -> Result<GetImageResponse> {
    let id = cx.id(&request.image_id)?;
    let image = images::get(&cx.at(id), id).await?;
    Ok(GetImageResponse {
        image_id: request.image_id,
        media_type: image.media_type.into(),
        content_base64: image.bytes,
    })
}

async fn screenshot(cx: Cx, request: ScreenshotRequest) -> Result<ScreenshotResponse> {
    let ScreenshotRequest { version_id, selector, viewport, fragment, path } = request;
    let (session, page) = cx.page(&version_id, path.as_deref(), selector.as_deref()).await?;
    let (viewport, fragment) = (viewport.map(note_input::viewport), fragment.unwrap_or_default());
    let Screenshot { id, image, truncated, warnings } =
        verify::screenshot(&session, cx.renderer(), page, selector, viewport, &fragment).await?;
    Ok(ScreenshotResponse {
        image_id: id.to_string(),
        media_type: PNG.into(),
        content_base64: image.png.into(),
        width: image.width,
        height: image.height,
        truncated,
        warnings,
    })
}

async fn get_annotation_screenshot(
    cx: Cx,
    GetAnnotationScreenshotRequest { version_id, annotation_id }: GetAnnotationScreenshotRequest,
) -> Result<GetAnnotationScreenshotResponse> {
    let version = cx.id(&version_id)?;
    let shot =
        verify::screenshot_of_note(&cx.at(version), cx.renderer(), version, cx.id(&annotation_id)?).await;
    let reply = GetAnnotationScreenshotResponse { version_id, annotation_id, ..Default::default() };
    match shot {
        Ok(Screenshot { id, image, warnings, .. }) => Ok(GetAnnotationScreenshotResponse {
            available: true,
            image_id: Some(id.to_string()),
            data_url: Some(format!("data:{PNG};base64,{}", BASE64_STANDARD.encode(image.png))),
            warnings,
            ..reply
        }),
        Err(Error::Render(cause)) if !cause.is_transient() => {
            Ok(GetAnnotationScreenshotResponse { reason: Some(Error::Render(cause).to_string()), ..reply })
        }
        Err(error) => Err(error.into()),
    }
}

async fn verify_versions(cx: Cx, request: VerifyVersionsRequest) -> Result<VerifyVersionsResponse> {
    let VerifyVersionsRequest { version_a, version_b, expect, fragment } = request;
    let versions = [cx.id(&version_a)?, cx.id(&version_b)?];
    let verification = verify::versions(
        &cx.at(versions[1]),
        cx.renderer(),
        versions,
        VerifyOptions { expect, fragment, routes: Vec::new() },
    )
    .await?;
    Ok(VerifyVersionsResponse { verification: Some(present::verification(verification)) })
}
