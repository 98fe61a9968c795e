//! cheerio, which edits a page's tree and serialises it.

use agentic_html_engine::Patch;
use anyhow::Result;
use serde_json::json;

use super::node::Node;
use crate::rig::Rig;

pub(crate) struct Cheerio(Node);

impl Cheerio {
    pub(crate) fn start() -> Result<Self> {
        Node::start("cheerio.js").map(Self)
    }

    /// Node needs some 20 MiB of HTML through cheerio before its compiler has finished with it.
    pub(crate) fn warm_up(&mut self, rig: &Rig, html: &str, patches: &[Patch]) -> Result<()> {
        let rounds = rig.size(0, 20usize << 20).div_ceil(html.len() * patches.len());
        (0..rounds).try_for_each(|_| self.edit(html, patches).map(drop))
    }

    /// Loads, edits and serialises once for each patch. Gives the last version, and the milliseconds by Node's clock.
    pub(crate) fn edit(&mut self, html: &str, patches: &[Patch]) -> Result<(String, f64)> {
        let edit = |Patch { selector, action, content, name, .. }: &Patch| json!({ "selector": selector, "action": action.as_str(), "content": content, "name": name });
        self.0.edit(html, patches.iter().map(edit))
    }
}
