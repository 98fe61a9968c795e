//! What the capture of a running app's page says of a note's element.

use agentic_html_model::{Note, Trace};

use super::input::{AnchorInput, page_of};
use crate::{Result, Session, app};

/// Where an element is written now. The anchor must name its capture.
pub async fn trace(session: &Session, mut anchor: AnchorInput) -> Result<Trace> {
    let head = session.state().await?.head();
    let page = page_of(session, head, None, None, vec![&mut anchor]).await?;
    let element = anchor.element(&page.document, "node")?;
    match &page.capture {
        Some(capture) => app::trace_of(session, capture, element, &page.snapshot).await,
        None => Ok(Trace::default()),
    }
}

/// The element as the reviewer's page had it.
pub async fn source_html(
    session: &Session,
    note: &Note,
    selector: &str,
    most_chars: usize,
) -> Result<Option<String>> {
    let Some(seen) = &note.body.capture else { return Ok(None) };
    let page = app::load(session, seen.blob).await?;
    Ok(page
        .and_then(|it| Some(it.document.region(it.document.resolve(selector).ok()?, most_chars).outer_html)))
}
