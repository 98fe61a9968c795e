//! `@tengxiaohtx/agentic-html`, the tool that this one replaces.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use agentic_html_backends::free_port;
use anyhow::{Result, bail};
use serde_json::json;
use tempfile::TempDir;

use crate::{
    client::{Client, text},
    rig::Rig,
    server::Process,
};

/// Its server, with one page open.
pub(crate) struct NpmTool {
    pub client: Client,
    pub first_version: String,
    _process: Process,
    project: TempDir,
}

impl NpmTool {
    pub(crate) async fn open(rig: &Rig, html: &str) -> Result<Self> {
        let (project, port) = (rig.scratch()?, free_port());
        let page = project.path().join("page.html");
        fs::write(&page, html)?;
        let mut serve = command_in(project.path());
        serve.args(["serve", "--port", &port.to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
        let (process, client) =
            (Process(serve.spawn()?), Client::new(format!("http://127.0.0.1:{port}"), None)?);
        for _ in 0..600 {
            let open = json!({ "file_path": page, "watch": false, "port": free_port() });
            if let Ok(opened) = client.call("preview_html", open).await {
                return Ok(Self {
                    client,
                    first_version: text(&opened, "version_id")?,
                    _process: process,
                    project,
                });
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        bail!("the npm tool did not start; `npm ci --prefix loadtest` installs it")
    }

    pub(crate) fn command(&self) -> Command {
        command_in(self.project.path())
    }
}

fn command_in(project: &Path) -> Command {
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules/.bin/agentic-html")).current_dir(project);
    node
}
