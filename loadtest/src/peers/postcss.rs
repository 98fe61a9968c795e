//! PostCSS, which edits a stylesheet's tree and prints it.

use anyhow::Result;
use serde_json::json;

use super::node::Node;

pub(crate) struct Postcss(Node);

impl Postcss {
    pub(crate) fn start() -> Result<Self> {
        Node::start("postcss.js").map(Self)
    }

    /// Parses, adds the declaration and prints once for each rule. Gives the last version, and the milliseconds.
    pub(crate) fn declare(
        &mut self,
        css: &str,
        selectors: &[&str],
        [name, value]: [&str; 2],
    ) -> Result<(String, f64)> {
        self.0.edit(css, selectors.iter().map(|it| json!({ "selector": it, "prop": name, "value": value })))
    }
}
