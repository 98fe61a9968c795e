//! A change of words that a reviewer makes without the agent. It is a patch like any other.

use agentic_html_browser::Renderer;
use agentic_html_engine::{Action, Patch, WordingError};
use agentic_html_model::{Id, VersionNo};

use super::{Batch, NotedPatch, Report, apply};
use crate::{
    Error, Made, Result, Session,
    notes::{AnchorInput, page_of},
    site,
};

pub struct Rewording {
    pub base: Id<VersionNo>,
    pub path: Option<String>,
    pub anchor: AnchorInput,
    pub old_text: Option<String>,
    pub new_text: String,
}

pub async fn fix_wording(
    session: &Session,
    renderer: &Renderer,
    rewording: Rewording,
) -> Result<Made<Report>> {
    let (Rewording { base, path, mut anchor, old_text, new_text }, limits) = (rewording, *session.limits());
    limits.check_text(&new_text)?;
    let selector = anchor.selector.clone();
    let site::Page { path, document, capture, .. } =
        page_of(session, base, path.as_deref(), selector.as_deref(), vec![&mut anchor]).await?;
    let capture = capture.map(|capture| capture.blob);
    let patch = session.cores().run(move || {
        let element = anchor.element(&document, "anchor_element")?;
        // Comparing two texts can take the product of their lengths.
        limits.check_text(&document.region(element, limits.comment_chars.saturating_add(1)).text)?;
        if capture.is_some() {
            let (content, old_content) =
                (Some(new_text), old_text.map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")));
            return Ok(Patch {
                content,
                old_content,
                ..Patch::new(document.selector(element), Action::SetText)
            });
        }
        document.rewording(element, old_text.as_deref(), &new_text).map_err(|fault| {
            let parameter = if fault == WordingError::Differs { "old_text" } else { "new_text" };
            Error::invalid(parameter, fault.to_string())
        })
    });
    let patch = NotedPatch { path: Some(path), capture, ..NotedPatch::new(patch.await??) };
    apply(session, renderer, Batch::new(base, vec![patch])).await
}
