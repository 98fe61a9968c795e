//! A Node process that stays up between rounds, so that cheerio is timed warm and without its start-up.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use agentic_html_engine::Patch;
use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::rig::Rig;

pub(crate) struct Cheerio {
    node: Child,
    replies: BufReader<ChildStdout>,
}

impl Cheerio {
    pub(crate) fn start() -> Result<Self> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/cheerio.js");
        let mut node =
            Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(node.stdout.take().context("node has no output")?);
        Ok(Self { node, replies })
    }

    /// Node needs some 20 MiB of HTML through cheerio before its compiler has finished with it.
    pub(crate) fn warm_up(&mut self, rig: &Rig, html: &str, patches: &[Patch]) -> Result<()> {
        let rounds = rig.size(0, 20usize << 20).div_ceil(html.len() * patches.len());
        (0..rounds).try_for_each(|_| self.edit(html, patches).map(drop))
    }

    /// Loads, edits and serialises once for each patch. Gives the last version, and the milliseconds by Node's clock.
    pub(crate) fn edit(&mut self, html: &str, patches: &[Patch]) -> Result<(String, f64)> {
        let edit = |Patch { selector, action, content, name, .. }: &Patch| json!({ "selector": selector, "action": action.as_str(), "content": content, "name": name });
        let request = json!({ "html": html, "edits": patches.iter().map(edit).collect::<Value>() });
        self.node
            .stdin
            .as_mut()
            .context("node has no input")?
            .write_all(format!("{request}\n").as_bytes())?;

        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let reply: Value = serde_json::from_str(&line)?;
        let html = reply["html"].as_str().map(str::to_owned);
        html.zip(reply["ms"].as_f64()).context("cheerio's reply is incomplete")
    }
}

impl Drop for Cheerio {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.node.wait();
    }
}
