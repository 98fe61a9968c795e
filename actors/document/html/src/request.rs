//! What a caller asks for, and why a single patch may be turned down.

use crate::{Quote, ResolveError};

/// One change to a page or a stylesheet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Patch {
    /// Empty when the target is a rule, or a whole stylesheet.
    pub selector: String,
    /// The byte of the file at which a rule starts, in a stylesheet or in a page's `<style>`.
    pub rule: Option<usize>,
    pub action: Action,
    pub content: Option<String>,
    /// The element's source as the caller last saw it; for [`Action::ReplaceText`], the source to replace.
    pub old_content: Option<String>,
    pub quote: Option<Quote>,
    /// The attribute to set or remove.
    pub name: Option<String>,
    /// With `position`, where [`Action::Move`] puts the element.
    pub destination: Option<String>,
    pub position: Option<Position>,
    /// Every match of the selector, and for [`Action::ReplaceText`] every occurrence.
    pub all: bool,
    /// How many elements the selector should match; in CSS, how often `old_content` should occur.
    pub count: Option<usize>,
    /// The patch's index in a batch for several files. Only messages use it.
    pub number: Option<usize>,
}

impl Patch {
    pub fn new(selector: impl Into<String>, action: Action) -> Self {
        Self {
            selector: selector.into(),
            rule: None,
            action,
            content: None,
            old_content: None,
            quote: None,
            name: None,
            destination: None,
            position: None,
            all: false,
            count: None,
            number: None,
        }
    }

    /// How messages refer to the patch at this index of its batch.
    pub(crate) fn label(&self, index: usize) -> String {
        let target = match self.rule {
            Some(_) => " on a rule".to_owned(),
            None if self.selector.is_empty() => String::new(),
            None => format!(" `{}`", crate::text::abridge(&self.selector, 80)),
        };
        format!("patches[{}] ({}{target})", self.number.unwrap_or(index), self.action.as_str())
    }

    /// A field that the action cannot do without.
    pub(crate) fn required<T>(&self, field: &str, value: Option<T>) -> Result<T, Refusal> {
        let reason = || format!("{} needs `{field}`; send the patch again with it", self.action.as_str());
        value.ok_or_else(|| Refusal::new(FailureCode::MissingContent, reason()))
    }

    pub(crate) fn content(&self) -> Result<&str, Refusal> {
        self.required("content", self.content.as_deref())
    }

    /// What [`Action::ReplaceText`] looks for.
    pub(crate) fn old_text(&self) -> Result<&str, Refusal> {
        self.required("old_content", self.old_content.as_deref().filter(|old| !old.is_empty()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Replace,
    Delete,
    InsertBefore,
    InsertAfter,
    Prepend,
    Append,
    ModifyStyle,
    SetText,
    ReplaceText,
    SetAttribute,
    RemoveAttribute,
    Move,
}

impl Action {
    pub const ALL: [Self; 12] = [
        Self::Replace,
        Self::Delete,
        Self::InsertBefore,
        Self::InsertAfter,
        Self::Prepend,
        Self::Append,
        Self::ModifyStyle,
        Self::SetText,
        Self::ReplaceText,
        Self::SetAttribute,
        Self::RemoveAttribute,
        Self::Move,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Replace => "replace",
            Self::Delete => "delete",
            Self::InsertBefore => "insert_before",
            Self::InsertAfter => "insert_after",
            Self::Prepend => "prepend",
            Self::Append => "append",
            Self::ModifyStyle => "modify_style",
            Self::SetText => "set_text",
            Self::ReplaceText => "replace_text",
            Self::SetAttribute => "set_attribute",
            Self::RemoveAttribute => "remove_attribute",
            Self::Move => "move",
        }
    }
}

/// One of an element's four edges.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Before,
    After,
    Prepend,
    Append,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PatchFailure {
    pub index: usize,
    pub code: FailureCode,
    pub reason: String,
    /// Selectors of elements that may have been meant.
    pub candidates: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum FailureCode {
    AnchorNotFound,
    AnchorAmbiguous,
    AnchorQuoteMismatch,
    ContentMismatch,
    MissingContent,
    ApplyError,
}

impl FailureCode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::AnchorNotFound => "ANCHOR_NOT_FOUND",
            Self::AnchorAmbiguous => "ANCHOR_AMBIGUOUS",
            Self::AnchorQuoteMismatch => "ANCHOR_QUOTE_MISMATCH",
            Self::ContentMismatch => "PATCH_CONTENT_MISMATCH",
            Self::MissingContent => "PATCH_MISSING_CONTENT",
            Self::ApplyError => "PATCH_APPLY_ERROR",
        }
    }
}

/// A [`PatchFailure`] that does not know its index yet.
#[derive(Debug, Clone)]
pub(crate) struct Refusal {
    pub code: FailureCode,
    pub reason: String,
    pub candidates: Vec<String>,
}

impl Refusal {
    pub(crate) fn new(code: FailureCode, reason: impl Into<String>) -> Self {
        Self { code, reason: reason.into(), candidates: Vec::new() }
    }

    pub(crate) fn cannot_apply(reason: impl Into<String>) -> Self {
        Self::new(FailureCode::ApplyError, reason)
    }

    pub(crate) fn overlap(earlier: &str, line: usize) -> Self {
        Self::cannot_apply(format!(
            "the patches overlap: this one and {earlier} change the same source, at line {line}; merge the two, or \
             send this one in a later call"
        ))
    }

    pub(crate) fn of_patch(self, index: usize) -> PatchFailure {
        PatchFailure { index, code: self.code, reason: self.reason, candidates: self.candidates }
    }
}

impl From<ResolveError> for Refusal {
    fn from(error: ResolveError) -> Self {
        let reason = error.to_string();
        let (code, candidates) = match error {
            ResolveError::Invalid { .. } => (FailureCode::AnchorNotFound, Vec::new()),
            ResolveError::NotFound { candidates, .. } => (FailureCode::AnchorNotFound, candidates),
            ResolveError::Ambiguous { candidates, .. } => (FailureCode::AnchorAmbiguous, candidates),
        };
        Self { code, reason, candidates }
    }
}
