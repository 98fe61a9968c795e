//! The patches of one call, and its options.

use agentic_html_model::{Id, VersionNo};

use super::route::NotedPatch;
use crate::verify::VerifyOptions;

pub struct Batch {
    pub base: Id<VersionNo>,
    pub patches: Vec<NotedPatch>,
    pub atomic: bool,
    pub fork: bool,
    /// `None` leaves pixels alone.
    pub verify: Option<VerifyOptions>,
    pub require_verified: bool,
    /// Resolves each note whose patches all applied, unless the verdict failed.
    pub resolve: bool,
}

impl Batch {
    /// With every option off.
    pub fn new(base: Id<VersionNo>, patches: Vec<NotedPatch>) -> Self {
        Self {
            base,
            patches,
            atomic: false,
            fork: false,
            verify: None,
            require_verified: false,
            resolve: false,
        }
    }
}
