use agentic_html_browser::{self as browser, RenderError, Renderer, Subject};
use agentic_html_model::{Hash, Id, NoteKind, NoteNo, VersionNo, Viewport};

use crate::{
    Address, Error, Result, Session, app, images, placements,
    site::{self, Page},
};

/// A render that the session now holds.
pub struct Screenshot {
    pub id: Id<Hash>,
    pub image: browser::Image,
    /// It shows only the top of its subject.
    pub truncated: bool,
    pub warnings: Vec<String>,
}

/// A picture of a page, or of one of its elements.
pub async fn screenshot(
    session: &Session,
    renderer: &Renderer,
    page: Page,
    selector: Option<String>,
    viewport: Option<Viewport>,
    fragment: &str,
) -> Result<Screenshot> {
    let (viewport, document) = (site::window(renderer, viewport)?, page.document.clone());
    let element = session.cores().run(move || selector.map(|it| document.resolve(&it)).transpose()).await?;
    let element = element.map_err(|cause| Error::Anchor { parameter: "selector".into(), cause })?;
    shoot(session, renderer, page, fragment, viewport, element.map_or(Subject::Page, Subject::Element)).await
}

/// A picture of what a note points at, as the reviewer's window would show it in that version.
pub async fn screenshot_of_note(
    session: &Session,
    renderer: &Renderer,
    version: Id<VersionNo>,
    id: Id<NoteNo>,
) -> Result<Screenshot> {
    let (snapshot, state) = (session.snapshot(version).await?, session.state().await?);
    let tracked = state.sent_note(id)?;
    let placement = placements::of_note(session, &state, &snapshot, tracked).await?;
    let (placement, body) = (placement.ok_or_else(|| id.not_found())?, &tracked.note.body);
    let path = snapshot.page_of(&tracked.note).to_owned();
    let anchor = placement.main.current.clone();
    let (page, element) = match &body.capture {
        Some(seen) => {
            let anchor = anchor.ok_or(RenderError::Gone)?;
            let (capture, element) =
                Box::pin(app::picturing(session, &snapshot, &tracked.note, seen, anchor)).await?;
            (Page::of_capture(snapshot, path, capture), element)
        }
        None => {
            let document = session.usable_document(&snapshot, &path).await?.ok_or(RenderError::Gone)?;
            let page = Page { snapshot, path, document: document.clone(), capture: None };
            (page, session.cores().run(move || document.resolve(&anchor?.selector).ok()).await?)
        }
    };

    let circled = body.region.filter(|_| body.kind == NoteKind::Region);
    let subject = match (circled.map(Into::into), element, placement.main.seen_at.map(Into::into)) {
        (Some(region), Some(element), Some(seen_at)) => Subject::Beside { element, seen_at, region },
        (Some(region), ..) => Subject::Region(region),
        _ if body.kind == NoteKind::Page => Subject::Page,
        (None, Some(element), _) => Subject::Element(element),
        (None, None, _) => return Err(RenderError::Gone.into()),
    };
    let viewport = site::nearest_window(renderer, body.viewport);
    shoot(session, renderer, page, body.fragment.as_deref().unwrap_or_default(), viewport, subject).await
}

async fn shoot(
    session: &Session,
    renderer: &Renderer,
    page: Page,
    fragment: &str,
    viewport: browser::Viewport,
    subject: Subject,
) -> Result<Screenshot> {
    let staged = page.staged(session, fragment).await?;
    let browser::Screenshot { image, truncated, warnings } =
        Box::pin(renderer.capture(session.key.tenant.as_str(), &staged, viewport, subject)).await?;
    let hash = Hash::of(&image.png);
    images::keep_renders(session, vec![(hash, image.clone())]).await?;
    Ok(Screenshot { id: session.id().id(hash), image, truncated, warnings })
}
