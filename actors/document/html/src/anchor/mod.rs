//! What a note points at, and where that is after an edit.

use serde::{Deserialize, Serialize};

use crate::Quote;

/// An element of one version, or some words in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    pub selector: String,
    /// The selected words, or the start of the element's text. `None` when it has no text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<Quote>,
    pub tag: String,
    /// The start of the element's source.
    pub summary: String,
    /// The note is on the quoted words, not on the whole element.
    #[serde(default)]
    pub text_selection: bool,
}
