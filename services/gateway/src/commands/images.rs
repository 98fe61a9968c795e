//! The commands that deal in pixels.

use agentic_html_proto::v1::*;
use agentic_html_session::{Error, Screenshot, VerifyOptions};
use agentic_html_store as store;
use base64::{Engine, prelude::BASE64_STANDARD};

use super::{Cx, Result};
use crate::{present, registry::Handlers};

const PNG: &str = "image/png";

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
    let ScreenshotRequest { version_id, selector, viewport, fragment } = request;
    let viewport = viewport.map(|Viewport { width, height }| store::Viewport { width, height });
    let (version, fragment) = (cx.id(&version_id)?, fragment.unwrap_or_default());
    let Screenshot { id, image } =
        cx.sessions().screenshot(&cx.call, version, selector, viewport, &fragment).await?;
    Ok(ScreenshotResponse {
        image_id: id.to_string(),
        media_type: PNG.into(),
        content_base64: image.png.into(),
        width: image.width,
        height: image.height,
    })
}

async fn get_annotation_screenshot(
    cx: Cx,
    GetAnnotationScreenshotRequest { version_id, annotation_id }: GetAnnotationScreenshotRequest,
) -> Result<GetAnnotationScreenshotResponse> {
    let shot = cx.sessions().note_screenshot(&cx.call, cx.id(&version_id)?, cx.id(&annotation_id)?).await;
    let reply = GetAnnotationScreenshotResponse { version_id, annotation_id, ..Default::default() };
    match shot {
        Ok(Screenshot { id, image }) => Ok(GetAnnotationScreenshotResponse {
            available: true,
            image_id: Some(id.to_string()),
            data_url: Some(format!("data:{PNG};base64,{}", BASE64_STANDARD.encode(image.png))),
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
    let verification =
        cx.sessions().verify_versions(&cx.call, versions, VerifyOptions { expect, fragment }).await?;
    Ok(VerifyVersionsResponse { verification: Some(present::verification(verification)) })
}
