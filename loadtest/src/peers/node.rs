//! A Node process that stays up between rounds, so that a library is timed warm and without its start-up.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};

pub(super) struct Node {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Node {
    pub(super) fn start(script: &str) -> Result<Self> {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(script);
        let mut process =
            Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(process.stdout.take().context("node has no output")?);
        Ok(Self { process, replies })
    }

    /// The text after the edits, and the milliseconds by Node's clock.
    pub(super) fn edit(&mut self, text: &str, edits: impl Iterator<Item = Json>) -> Result<(String, f64)> {
        let request = json!({ "text": text, "edits": edits.collect::<Json>() });
        let input = self.process.stdin.as_mut().context("node has no input")?;
        input.write_all(format!("{request}\n").as_bytes())?;

        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let reply: Json =
            serde_json::from_str(&line).context("node failed; try `npm ci --prefix loadtest`")?;
        let text = reply["text"].as_str().map(str::to_owned);
        text.zip(reply["ms"].as_f64()).context("node's reply is incomplete")
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
