//! Images that a session holds: those that reviewers attach, and those that are rendered.

use agentic_html_browser as browser;
use agentic_html_model::{Hash, Id};
use agentic_html_store::BlobUse;

use crate::{Address, Result, Session};

pub struct Image {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Image {
    /// Only raster formats: an SVG could carry script.
    pub(crate) fn recognise(bytes: Vec<u8>) -> Option<Self> {
        let media_type = match bytes.as_slice() {
            [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "image/gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            _ => return None,
        };
        Some(Self { media_type, bytes })
    }
}

/// `id` may be of any of the tenant's sessions.
pub async fn get(session: &Session, id: Id<Hash>) -> Result<Image> {
    let blob = session.store().blob(&session.call.key(id.session), id.part).await?;
    blob.and_then(Image::recognise).ok_or_else(|| id.not_found())
}

pub(crate) async fn keep_renders(session: &Session, renders: Vec<(Hash, browser::Image)>) -> Result<()> {
    let mut writes = Vec::new();
    for (hash, image) in renders {
        writes.push(session.stage(BlobUse::Render, hash, image.png[..].into()).await?);
    }
    let keep = session.decide(|turn| {
        turn.write_all(writes);
        Ok(())
    });
    keep.await
}
