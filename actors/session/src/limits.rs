use crate::{Limit, Result};

/// The limits that an operator can set.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub page_bytes: usize,
    pub depth: usize,
    pub nodes: usize,
    /// Of one version's assets together.
    pub asset_bytes: u64,
    /// In one call.
    pub patches: usize,
    /// In one submission.
    pub notes: usize,
    pub comment_chars: usize,
    /// Of parsed pages kept in memory.
    pub cache_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            page_bytes: 16 << 20,
            depth: 2048,
            nodes: 1_000_000,
            asset_bytes: 200 << 20,
            patches: 1000,
            notes: 100,
            comment_chars: 4000,
            cache_bytes: 256 << 20,
        }
    }
}

impl Limits {
    pub fn of_page(&self) -> agentic_html_engine::Limits {
        agentic_html_engine::Limits {
            max_bytes: self.page_bytes,
            max_depth: self.depth,
            max_nodes: self.nodes,
        }
    }

    pub fn of_files(&self) -> agentic_html_files::Limits {
        agentic_html_files::Limits { page: self.of_page(), asset_bytes: self.asset_bytes }
    }

    pub(crate) fn of_assets(&self) -> Limit {
        Limit::new("asset_bytes", usize::try_from(self.asset_bytes).unwrap_or(usize::MAX), "bytes of assets")
    }

    /// Holds for comments and for every other text that a person reads.
    pub fn check_text(&self, text: &str) -> Result<()> {
        Limit::new("comment_chars", self.comment_chars, "characters in one text").check(text.chars().count())
    }
}
