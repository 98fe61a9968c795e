//! A change of words that a reviewer makes without the agent. It is a patch like any other.

use agentic_html_engine::WordingError;
use agentic_html_store::{Id, VersionNo};

use super::AnchorInput;
use crate::{Batch, Call, Error, Made, NotedPatch, Report, Result, Sessions};

pub struct Rewording {
    pub base: Id<VersionNo>,
    pub anchor: AnchorInput,
    pub old_text: Option<String>,
    pub new_text: String,
}

impl Sessions {
    pub async fn fix_wording(&self, call: &Call, rewording: Rewording) -> Result<Made<Report>> {
        let Rewording { base, anchor, old_text, new_text } = rewording;
        self.limits().check_text(&new_text)?;
        let (document, limits) = (self.page(call, base).await?.document.clone(), *self.limits());
        let patch = self.compute(move || {
            let element = anchor.element(&document, "anchor_element")?;
            // Comparing two texts can take the product of their lengths.
            limits.check_text(&document.region(element, limits.comment_chars.saturating_add(1)).text)?;
            document.rewording(element, old_text.as_deref(), &new_text).map_err(|fault| {
                let parameter = if fault == WordingError::Differs { "old_text" } else { "new_text" };
                Error::invalid(parameter, fault.to_string())
            })
        });
        let patches = vec![NotedPatch { patch: patch.await??, note: None }];
        self.apply_patch(call, Batch { patches, ..Batch::on(base) }).await
    }
}
