//! What was checked of an edit beyond the gate.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub verdict: Verdict,
    pub summary: String,
    pub unexpected_changes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The trees were compared, and pixels were not asked for.
    DomOnly,
    Unavailable,
}

impl Verification {
    pub(crate) fn of_trees(unexpected_changes: usize) -> Self {
        let summary = match unexpected_changes {
            0 => "The tree changed only at the targets. Pixels were not compared.",
            _ => "The tree changed outside the targets.",
        };
        Self { verdict: Verdict::DomOnly, summary: summary.into(), unexpected_changes }
    }

    pub fn unavailable() -> Self {
        let summary = "This release has no renderer, so pixels were not compared. Look at the preview.";
        Self { verdict: Verdict::Unavailable, summary: summary.into(), unexpected_changes: 0 }
    }

    pub fn passed(&self) -> bool {
        self.verdict == Verdict::DomOnly && self.unexpected_changes == 0
    }
}
