//! Images that a session holds: those that reviewers attach, and those that are rendered.

use agentic_html_browser::{self as browser, RenderError, Subject};
use agentic_html_store::{Hash, Id, ImageUse, NoteKind, NoteNo, Rect, SessionId, VersionNo, Viewport, Write};
use futures_util::FutureExt;

use crate::{Address, Call, Error, Page, PlacedNote, Result, Sessions};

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

/// A render that the session now holds.
pub struct Screenshot {
    pub id: Id<Hash>,
    pub image: browser::Image,
}

/// Renders that have ids, and are yet to be stored.
pub(crate) struct NewImages {
    session: SessionId,
    writes: Vec<Write>,
}

impl NewImages {
    pub(crate) fn new(session: SessionId) -> Self {
        Self { session, writes: Vec::new() }
    }

    pub(crate) fn add(&mut self, image: &browser::Image) -> Id<Hash> {
        let hash = Hash::of(&image.png);
        self.writes.push(Write::Image(ImageUse::Render, hash, image.png[..].into()));
        self.session.id(hash)
    }
}

impl Sessions {
    pub async fn image(&self, call: &Call, id: Id<Hash>) -> Result<Image> {
        let blob = self.node.store.blob(&call.key(id.session), id.part).await?;
        blob.and_then(Image::recognise).ok_or_else(|| id.not_found())
    }

    /// A picture of a version, or of one of its elements.
    pub async fn screenshot(
        &self,
        call: &Call,
        version: Id<VersionNo>,
        selector: Option<String>,
        viewport: Option<Viewport>,
        fragment: &str,
    ) -> Result<Screenshot> {
        let (min, max) = (browser::Viewport::MIN_SIDE, browser::Viewport::MAX_SIDE);
        let unfit = || Error::invalid("viewport", format!("must be from {min} to {max} px on each side"));
        let viewport = viewport.map(|it| browser::Viewport::new(it.width, it.height).ok_or_else(unfit));
        let page = self.page(call, version).await?;
        let document = page.document.clone();
        let element = self.compute(move || selector.map(|it| document.resolve(&it)).transpose()).await?;
        let element = element.map_err(|cause| Error::Anchor { parameter: "selector".into(), cause })?;
        let subject = element.map_or(Subject::Page, Subject::Element);
        self.shoot(call, &page, fragment, viewport.transpose()?, subject).await
    }

    /// A picture of what a note points at, as the reviewer's window would show it in that version.
    pub async fn note_screenshot(
        &self,
        call: &Call,
        version: Id<VersionNo>,
        id: Id<NoteNo>,
    ) -> Result<Screenshot> {
        let PlacedNote { note, placement, .. } = self.note_in(call, version, id).await?;
        let (page, body) = (self.page(call, version).await?, &note.body);
        let (document, anchor) = (page.document.clone(), placement.main.current.clone());
        let element = self.compute(move || document.resolve(&anchor?.selector).ok()).await?;

        let circled = body.region.filter(|_| body.kind == NoteKind::Region);
        let subject = match (circled.map(rect), element, placement.main.seen_at.map(rect)) {
            (Some(region), Some(element), Some(seen_at)) => Subject::Beside { element, seen_at, region },
            (Some(region), ..) => Subject::Region(region),
            _ if body.kind == NoteKind::Page => Subject::Page,
            (None, Some(element), _) => Subject::Element(element),
            (None, None, _) => return Err(RenderError::Gone.into()),
        };
        let viewport = body.viewport.map(|it| browser::Viewport::nearest(it.width, it.height));
        self.shoot(call, &page, body.fragment.as_deref().unwrap_or_default(), viewport, subject).await
    }

    async fn shoot(
        &self,
        call: &Call,
        page: &Page,
        fragment: &str,
        viewport: Option<browser::Viewport>,
        subject: Subject,
    ) -> Result<Screenshot> {
        let viewport = viewport.unwrap_or_else(|| self.renderer.default_viewport());
        let staged = self.staged(call, page, fragment).await?;
        let image = self.renderer.screenshot(call.tenant.as_str(), &staged, viewport, subject).await?;
        let mut new_images = NewImages::new(page.id.session);
        let id = new_images.add(&image);
        self.keep(call, new_images).await?;
        Ok(Screenshot { id, image })
    }

    pub(crate) async fn keep(&self, call: &Call, NewImages { session, writes }: NewImages) -> Result<()> {
        self.turn(call, session, |mut turn| {
            writes.into_iter().for_each(|write| turn.write(write));
            async move { turn.commit().await }.boxed()
        })
        .await
    }
}

fn rect(Rect { x, y, width, height }: Rect) -> browser::Rect {
    browser::Rect::new(x as f32, y as f32, width as f32, height as f32)
}
