//! One session of one server, and the calls that every release has.

use std::{
    fs,
    path::Path,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use crate::{
    client::{Client, Request, Transport, text},
    pages,
    server::Server,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Upload,
    File,
    FileAmongSources,
    Sketch,
}

impl Source {
    pub(super) fn is_file(self) -> bool {
        matches!(self, Self::File | Self::FileAmongSources)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Call {
    Open,
    Region,
    Outline,
    Find,
    Export,
    Patch,
    GrpcPatch,
    VerifiedPatch,
    Run,
    Draw,
    Note,
}

pub(super) struct Subject<'a> {
    project: &'a Path,
    client: &'a Client,
    source: Source,
    html: &'a str,
    targets: Vec<String>,
    session: String,
    head: String,
    calls: usize,
}

impl<'a> Subject<'a> {
    pub(super) async fn open(
        server: &'a Server,
        client: &'a Client,
        source: Source,
        html: &'a str,
    ) -> Result<Self> {
        let (project, targets) = (server.project(), pages::targets(html)?);
        let mut subject = Self {
            project,
            client,
            source,
            html,
            targets,
            session: String::new(),
            head: String::new(),
            calls: 0,
        };
        if source == Source::FileAmongSources {
            write_sources(project)?;
        }
        subject.perform(Call::Open).await?;
        Ok(subject)
    }

    pub(super) async fn perform(&mut self, call: Call) -> Result<()> {
        self.calls += 1;
        let (selector, version) = (self.targets[self.calls % self.targets.len()].clone(), &self.head);
        let read = async |command, arguments| self.client.call(command, arguments).await.map(drop);
        match call {
            Call::Open => self.start_anew().await,
            Call::Region => read("get_region", json!({ "version_id": version, "selector": selector })).await,
            Call::Outline => read("get_document_outline", json!({ "version_id": version })).await,
            Call::Find => {
                read("find_elements", json!({ "version_id": version, "text": "the", "limit": 20 })).await
            }
            Call::Export => self.client.export(version).await.map(drop),
            Call::Patch => self.patch(&selector, json!({})).await.map(drop),
            Call::GrpcPatch => {
                let request = Request::SetText { text: &format!("Change {}.", self.calls), verify: false };
                let made = self.client.send(Transport::Grpc, version, &selector, request).await?;
                self.head = made.context("no version was made")?;
                Ok(())
            }
            Call::VerifiedPatch => {
                let verdict = self.patch(&selector, json!({ "verify": true })).await?["verification"].take();
                let is_rendered =
                    ["passed", "failed", "inconclusive"].iter().any(|it| verdict["status"] == *it);
                ensure!(is_rendered, "nothing was rendered: {verdict}");
                Ok(())
            }
            Call::Run => self.run(&selector).await,
            Call::Draw => {
                let (x, y) = (self.calls % 200, self.calls % 300);
                self.draw(json!([{ "type": "moveElement", "frameId": "frame-1", "elementId": "block-2", "x": x, "y": y }])).await
            }
            Call::Note => self.note(&selector).await,
        }
    }

    /// Each page has bytes of its own, so no server has them stored or parsed already.
    async fn start_anew(&mut self) -> Result<()> {
        let html = format!("{}<!-- {} -->", self.html, self.calls);
        let opened = match self.source {
            Source::Upload => self.client.call("preview_html", json!({ "html": html })).await?,
            Source::File | Source::FileAmongSources => {
                // A folder of its own, or each watcher would hear of every other page.
                let path = tempfile::Builder::new()
                    .prefix("page")
                    .tempdir_in(self.project)?
                    .keep()
                    .join("page.html");
                fs::write(&path, html)?;
                self.client.call("preview_html", json!({ "file_path": path })).await?
            }
            Source::Sketch => self.client.call("create_sketch", json!({})).await?,
        };
        (self.session, self.head) = (text(&opened, "session_id")?, text(&opened, "version_id")?);
        if self.source == Source::Sketch {
            let block = |n| json!({ "type": "addElement", "frameId": "$0", "blockType": "button", "x": 8, "y": n * 10 });
            self.draw(std::iter::once(json!({ "type": "addFrame" })).chain((0..40).map(block)).collect())
                .await?;
        }
        Ok(())
    }

    async fn patch(&mut self, selector: &str, mut arguments: Json) -> Result<Json> {
        let words = format!("Change {}.", self.calls);
        arguments["patches"] = json!([{ "selector": selector, "action": "set_text", "content": words }]);
        arguments["version_id"] = json!(self.head);
        let made = self.client.call("apply_patch", arguments).await?;
        self.head = text(&made, "new_version_id")?;
        Ok(made)
    }

    async fn run(&mut self, selector: &str) -> Result<()> {
        let run =
            text(&self.client.call("start_run", json!({ "base_version_id": self.head })).await?, "run_id")?;
        self.client
            .call("report_step", json!({ "run_id": run, "kind": "tool", "summary": "Rewording" }))
            .await?;
        self.patch(selector, json!({ "run_id": run })).await?;
        let ending = json!({ "run_id": run, "status": "committed", "output_version_id": self.head });
        self.client.call("finish_run", ending).await.map(drop)
    }

    async fn draw(&self, operations: Json) -> Result<()> {
        let batch =
            json!({ "session_id": self.session, "operations": operations, "include_description": false });
        let drawn = self.client.call("napkin_apply_operations", batch).await?;
        ensure!(drawn["ok"] == true, "the batch was refused: {drawn}");
        Ok(())
    }

    async fn note(&self, selector: &str) -> Result<()> {
        let sent = self.client.send(Transport::Http, &self.head, selector, Request::Note("Shorter")).await?;
        let note = sent.context("the note has no id")?;
        let heard = self
            .client
            .call("wait_for_submission", json!({ "session_id": self.session, "timeout_s": 5 }))
            .await?;
        ensure!(heard["annotations"][0]["id"] == note, "the wait did not give the note: {heard}");
        self.client.call("get_annotations", json!({ "version_id": self.head, "status": "pending" })).await?;
        self.client.call("resolve_annotation", json!({ "annotation_id": note })).await.map(drop)
    }
}

/// 200 files in 20 folders, which were last saved an hour ago.
fn write_sources(project: &Path) -> Result<()> {
    for index in 0..200 {
        let folder = project.join(format!("src/part{}", index / 10));
        let file = folder.join(format!("{index}.js"));
        fs::create_dir_all(folder)?;
        fs::write(&file, format!("export const value = {index};\n").repeat(100))?;
        fs::File::open(file)?.set_modified(SystemTime::now() - Duration::from_hours(1))?;
    }
    Ok(())
}
