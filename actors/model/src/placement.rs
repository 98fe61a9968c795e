//! Where a note points.

use agentic_html_engine::{Anchor, Quote};
use serde::{Deserialize, Serialize};

use crate::Rect;

/// The elements that a note points at, in one version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub main: Pin,
    pub more: Vec<Pin>,
    /// What lay under a circled region.
    pub hits: Vec<Pin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredPin", into = "StoredPin")]
pub struct Pin {
    /// What the reviewer pointed at.
    pub original: Anchor,
    /// `None` when the element is gone.
    pub current: Option<Anchor>,
    pub seen_at: Option<Rect>,
}

// The engine's types are free to change. These are not.

#[derive(Serialize, Deserialize)]
struct StoredPin {
    original: StoredAnchor,
    current: Option<StoredAnchor>,
    seen_at: Option<Rect>,
}

#[derive(Serialize, Deserialize)]
struct StoredAnchor {
    selector: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    quote: Option<StoredQuote>,
    tag: String,
    summary: String,
    #[serde(default)]
    text_selection: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredQuote {
    exact: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    prefix: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    suffix: Option<String>,
}

impl From<StoredPin> for Pin {
    fn from(StoredPin { original, current, seen_at }: StoredPin) -> Self {
        Self { original: original.into(), current: current.map(Into::into), seen_at }
    }
}

impl From<Pin> for StoredPin {
    fn from(Pin { original, current, seen_at }: Pin) -> Self {
        Self { original: original.into(), current: current.map(Into::into), seen_at }
    }
}

impl From<StoredAnchor> for Anchor {
    fn from(StoredAnchor { selector, quote, tag, summary, text_selection }: StoredAnchor) -> Self {
        let quote = quote.map(|StoredQuote { exact, prefix, suffix }| Quote { exact, prefix, suffix });
        Self { selector, quote, tag, summary, text_selection }
    }
}

impl From<Anchor> for StoredAnchor {
    fn from(Anchor { selector, quote, tag, summary, text_selection }: Anchor) -> Self {
        let quote = quote.map(|Quote { exact, prefix, suffix }| StoredQuote { exact, prefix, suffix });
        Self { selector, quote, tag, summary, text_selection }
    }
}
