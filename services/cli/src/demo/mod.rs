//! `agentic-html demo`: the whole loop on a sample site, with a rule-based agent that uses the public commands.

mod agent;
mod rules;

use std::time::Duration;

use agentic_html_catalog::typed_to_json;
use agentic_html_client::{Failure, Output, Project, desktop, files, local, platform::StopSignals};
use agentic_html_model::new_secret;
use agentic_html_proto::v1::{
    ClosePreviewRequest, ClosePreviewResponse, PreviewHtmlRequest, PreviewHtmlResponse,
};

use self::agent::Agent;
use crate::server;

const SITE: [(&str, &str); 3] = [
    ("index.html", include_str!("../../demo/index.html")),
    ("prices.html", include_str!("../../demo/prices.html")),
    ("site.css", include_str!("../../demo/site.css")),
];

/// How long the open studios get to learn that the review is over.
const CLOSING: Duration = Duration::from_secs(1);

pub(crate) async fn run(output: Output) -> Result<(), Failure> {
    let folder = tempfile::TempDir::with_prefix("agentic-html-demo-")
        .map_err(|error| Failure::io("make a folder", &error))?;
    let project = Project::find(Some(folder.path()))?;
    for (name, text) in SITE {
        files::write_atomically(&project.root.join(name), text.as_bytes())?;
    }
    let mut signals = StopSignals::listen().map_err(|error| Failure::io("listen for signals", &error))?;

    let (client, site) =
        (server::client(project.clone(), Some(new_secret()))?, project.root.display().to_string());
    let opened: PreviewHtmlResponse =
        client.ask(&PreviewHtmlRequest { file_path: Some(site.clone()), ..Default::default() }).await?;
    let mut data = typed_to_json(&opened);
    data["file_path"] = project.root.join(&opened.path).to_string_lossy().into();
    output.data(&data, |text| {
        text.line(format!("Open {}", opened.url));
        text.line("Click something, say what should change, and press Send.");
        text.line(rules::ABILITIES);
        text.line(format!("The edits go to {site}, which is deleted when you press Done or Ctrl-C."));
    })?;
    desktop::offer(&opened.url, output);

    let agent = Agent { client, output };
    let outcome = tokio::select! {
        outcome = agent.work() => outcome,
        () = signals.next() => Ok(()),
    };
    // A studio whose server just stops would go on trying to reconnect.
    if agent.client.ask::<ClosePreviewResponse>(&ClosePreviewRequest::default()).await.is_ok() {
        tokio::time::sleep(CLOSING).await;
    }
    local::stop_quietly(&project).await?;
    output.status("The demo is over. To review a page of your own, run: agentic-html preview index.html");
    outcome
}
