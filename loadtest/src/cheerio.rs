//! A Node process that stays up between rounds, so that cheerio is timed warm and without its start-up.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use agentic_html_engine::Patch;
use serde_json::{Value, json};

use crate::Outcome;

pub(crate) struct Cheerio {
    node: Child,
    replies: BufReader<ChildStdout>,
}

impl Cheerio {
    pub(crate) fn start() -> Outcome<Self> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/cheerio.js");
        let mut node =
            Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(node.stdout.take().ok_or("node has no output")?);
        Ok(Self { node, replies })
    }

    /// Loads, edits and serialises once for each patch. Gives the last version, and the seconds by Node's clock.
    pub(crate) fn edit(&mut self, html: &str, patches: &[Patch]) -> Outcome<(String, f64)> {
        let edit = |Patch { selector, action, content, name, .. }: &Patch| json!({ "selector": selector, "action": action.as_str(), "content": content, "name": name });
        let request = json!({ "html": html, "edits": patches.iter().map(edit).collect::<Value>() });
        self.node.stdin.as_mut().ok_or("node has no input")?.write_all(format!("{request}\n").as_bytes())?;

        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let reply: Value = serde_json::from_str(&line)?;
        let html = reply["html"].as_str().map(str::to_owned);
        Ok(html.zip(reply["seconds"].as_f64()).ok_or("cheerio's reply is incomplete")?)
    }
}

impl Drop for Cheerio {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.node.wait();
    }
}
