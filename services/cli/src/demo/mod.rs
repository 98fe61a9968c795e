//! `agentic-html demo`: the whole loop on a sample page, with a rule-based agent that uses the public commands.

mod rules;

use agentic_html_catalog as catalog;
use agentic_html_gateway::new_secret;
use serde_json::{Value as Json, json};

use crate::{
    client::Client, desktop, failure::Failure, files, output::Output, platform::StopSignals,
    project::Project, server,
};

const PAGE: &str = include_str!("../../demo/index.html");

pub(crate) async fn run(output: Output) -> Result<(), Failure> {
    let folder = tempfile::TempDir::with_prefix("agentic-html-demo-")
        .map_err(|error| Failure::io("make a folder", &error))?;
    let project = Project::find(Some(folder.path()))?;
    let file = project.root.join("index.html");
    files::write_atomically(&file, PAGE.as_bytes())?;
    let mut signals = StopSignals::listen().map_err(|error| Failure::io("listen for signals", &error))?;

    let agent = Agent { client: Client::new(project.clone(), Some(new_secret()))?, output };
    let mut opened = agent.call("preview_html", json!({ "file_path": file })).await?;
    opened["file_path"] = json!(file);
    let url = opened["url"].as_str().unwrap_or_default();
    output.data(&opened, |text| {
        text.line(format!("Open {url}"));
        text.line("Click something, say what should change, and press Send.");
        text.line(rules::ABILITIES);
        text.line(format!(
            "The edits go to {}, which is deleted when you press Done or Ctrl-C.",
            file.display()
        ));
    })?;
    desktop::offer(url, output);

    let outcome = tokio::select! {
        outcome = agent.work() => outcome,
        () = signals.next() => Ok(()),
    };
    server::stop_quietly(&project).await?;
    outcome
}

struct Agent {
    client: Client,
    output: Output,
}

impl Agent {
    async fn call(&self, command: &str, arguments: Json) -> Result<Json, Failure> {
        self.client.call(catalog::find(command)?, arguments).await
    }

    async fn work(&self) -> Result<(), Failure> {
        loop {
            let waited = self.call("wait_for_submission", json!({})).await?;
            if waited["finished"] == true {
                return Ok(());
            }
            let Some(note) = waited["annotations"].get(0) else { continue };
            match self.answer(note, &waited["version_id"]).await {
                // The reviewer cancelled the run, or changed the page meanwhile.
                Err(failure) if matches!(failure.code(), "RUN_ALREADY_FINISHED" | "BASE_VERSION_STALE") => {}
                outcome => outcome?,
            }
        }
    }

    async fn answer(&self, note: &Json, version: &Json) -> Result<(), Failure> {
        let replies = note["replies"].as_array().into_iter().flatten();
        let latest = replies
            .rev()
            .find(|reply| reply["from"] == "reviewer")
            .map_or(&note["comment"], |reply| &reply["message"]);
        let mut patches = rules::patches_for(latest.as_str().unwrap_or_default());
        if patches.is_empty() {
            let question = json!({ "annotation_id": note["id"], "message": rules::ABILITIES, "ask": true });
            return self.call("reply_to_annotation", question).await.map(drop);
        }
        // A circled region has the elements under it, and a note on the whole page has none.
        let selectors = [&note["hit_elements"][0]["selector"], &note["anchor_element"]["selector"]];
        let selector = selectors.into_iter().find_map(Json::as_str).unwrap_or("body");
        for patch in &mut patches {
            (patch["selector"], patch["annotation_id"]) = (selector.into(), note["id"].clone());
        }

        let run = self.call("start_run", json!({ "base_version_id": version })).await?["run_id"].take();
        let step = "The demo agent, which has rules and no model, is changing the page";
        self.call("report_step", json!({ "run_id": run, "kind": "tool", "summary": step })).await?;
        let ending = match self
            .call("apply_patch", json!({ "version_id": version, "patches": patches, "run_id": run }))
            .await
        {
            Ok(made) => {
                self.call("resolve_annotation", json!({ "annotation_id": note["id"] })).await?;
                self.output.data(&made, |text| text.diff(made["diff"].as_str().unwrap_or_default()))?;
                json!({ "run_id": run, "status": "committed" })
            }
            Err(refusal) => {
                let failure = json!({ "reason": "gate", "message": refusal.message(), "offending_annotation_ids": [note["id"]] });
                json!({ "run_id": run, "status": "failed", "failure": failure })
            }
        };
        self.call("finish_run", ending).await.map(drop)
    }
}
