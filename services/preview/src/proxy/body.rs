//! What a response holds, and changing it as it streams.

use std::future::ready;

use axum::{
    body::Body,
    http::{HeaderMap, StatusCode, header},
};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::headers::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Media {
    Page,
    /// Or a stylesheet.
    Script,
    /// Or a font, a sound or a video.
    Picture,
    Data,
    Unnamed,
}

impl Media {
    pub(super) fn of(response: &HeaderMap) -> Self {
        let named = text(response, header::CONTENT_TYPE).to_ascii_lowercase();
        match named.split(';').next().unwrap_or_default().trim().split_once('/') {
            Some(("text", "html")) => Self::Page,
            Some((_, "javascript" | "x-javascript" | "ecmascript" | "css")) => Self::Script,
            // Lists of media types take a TypeScript file for this video format.
            None | Some((_, "octet-stream" | "mp2t")) => Self::Unnamed,
            Some(("image" | "font" | "audio" | "video", _)) => Self::Picture,
            Some(_) => Self::Data,
        }
    }

    pub(super) fn is_code(self) -> bool {
        matches!(self, Self::Page | Self::Script)
    }
}

/// It has a body, which is whole and not compressed.
pub(super) fn is_readable(status: StatusCode, response: &HeaderMap) -> bool {
    !matches!(status.as_u16(), 101 | 204..=206 | 304)
        && matches!(text(response, header::CONTENT_ENCODING), "" | "identity")
}

/// `filter` gets each chunk as it arrives, and then `None`.
pub(super) fn filtered(
    body: Body,
    mut filter: impl FnMut(Option<&[u8]>) -> Vec<u8> + Send + 'static,
) -> Body {
    let chunks = body.into_data_stream().map_ok(Some).chain(stream::once(ready(Ok(None))));
    Body::from_stream(
        chunks.map_ok(move |chunk| filter(chunk.as_deref())).try_filter(|it| ready(!it.is_empty())),
    )
}
