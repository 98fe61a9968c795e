//! One caller's patches over HTTP, each on disk before its reply.

use std::{fs, time::Instant};

use agentic_html_engine::{Action, Patch};
use anyhow::{Result, ensure};
use serde_json::json;

use super::by_contender;
use crate::{
    client::{Client, Transport, text},
    load::{Operation, Session},
    pages,
    peers::{cheerio::Cheerio, npm_tool::NpmTool},
    report::{Report, ms_since},
    rig::Rig,
    server::Server,
};

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (server, real) = (Server::local(rig)?, rig.size(pages::SMALL, pages::MEDIUM).read()?);
    let (client, targets) = (server.client(None)?, pages::targets(&real)?);
    let uploaded = Session::open(vec![client.clone()], real.clone(), targets[..].into()).await?;
    let file = server.project().join("page.html");
    fs::write(&file, &real)?;
    let opened = client.call("preview_html", json!({ "file_path": file })).await?;
    let [id, head] = ["session_id", "version_id"].map(|field| text(&opened, field));
    let on_file = Session::adopt(vec![client.clone()], id?, head?, targets[..].into());

    let count = rig.size(2, 15);
    let set_text =
        |selector: &String| Patch { content: Some("Change".into()), ..Patch::new(selector, Action::SetText) };
    let (mut cheerio, patches) =
        (Cheerio::start()?, targets.iter().take(count).map(set_text).collect::<Vec<_>>());
    cheerio.warm_up(rig, &real, &patches)?;

    // The npm tool's gate refuses any edit to most real pages.
    let plain = pages::plain(real.len());
    let npm_tool = NpmTool::open(rig, &plain).await?;
    let mut ours = Rewriter { client: &client, head: client.open(plain).await?.version_id, edits: 0 };
    let mut theirs = Rewriter { client: &npm_tool.client, head: npm_tool.first_version.clone(), edits: 0 };

    let mut rounds = Vec::new();
    for _ in 0..=rig.size(1, 5) {
        rounds.push([
            mean_ms(count, async || uploaded.perform(Transport::Http, Operation::Patch).await).await?,
            mean_ms(count, async || on_file.perform(Transport::Http, Operation::Patch).await).await?,
            cheerio.edit(&real, &patches)?.1 / patches.len() as f64,
            mean_ms(count, async || ours.rewrite_a_heading().await).await?,
            // It takes seconds.
            mean_ms(1, async || theirs.rewrite_a_heading().await).await?,
        ]);
    }
    uploaded.audit().await?;
    on_file.audit().await?;
    let head = on_file.versions().await.pop().unwrap_or_default();
    ensure!(fs::read_to_string(file)? == client.export(&head).await?, "the file is not the head");

    // The first round only warms things up.
    let [uploaded, on_file, cheerio, ours, theirs] = by_contender(&rounds[1..]);
    let mut report = Report::default();
    report.add_median("A durable patch", &uploaded, "ms");
    report.add_ratio("cheerio ÷ durable patch", &cheerio, &uploaded).at_least(5.0);
    report.add_median("The same, also written to a local file", &on_file, "ms");
    report.add_ratio("cheerio ÷ that", &cheerio, &on_file);
    report.add_ratio("The npm tool ÷ durable patch, on a plain page", &theirs, &ours).at_least(20.0);
    Ok(report)
}

pub(super) async fn mean_ms(count: usize, mut call: impl AsyncFnMut() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    for _ in 0..count {
        call().await?;
    }
    Ok(ms_since(start) / count as f64)
}

/// Makes the one kind of edit that both tools have, on a plain page.
struct Rewriter<'a> {
    client: &'a Client,
    head: String,
    edits: usize,
}

impl Rewriter<'_> {
    async fn rewrite_a_heading(&mut self) -> Result<()> {
        self.edits += 1;
        let (id, words) = (format!("h{}", self.edits * 7 % 80), format!("Change {}", self.edits));
        let patch = json!({ "selector": format!("#{id}"), "action": "replace", "content": format!("<h2 id=\"{id}\">{words}</h2>") });
        let made =
            self.client.call("apply_patch", json!({ "version_id": self.head, "patches": [patch] })).await?;
        ensure!(made["applied_count"] == 1, "the patch was not applied: {made}");
        self.head = text(&made, "new_version_id")?;
        Ok(())
    }
}
