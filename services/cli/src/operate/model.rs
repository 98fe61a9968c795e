//! Whatever makes the decisions: a model behind an API, or any command.

use std::{process::Stdio, time::Duration};

use agentic_html_client::{http, platform};
use agentic_html_microformats::{ActionError, HostError, SelectOptions, State, select_tools};
use serde_json::{Value as Json, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use url::Url;

use super::provider::{Provider, decision_in};
use crate::site::{Reply, Web};

const TIMEOUT: Duration = Duration::from_secs(300);
const MAX_DECISION_BYTES: u64 = 1 << 20;
/// A smaller graph is sent whole, as narrowing can leave out what a later step needs.
const MAX_WHOLE_GRAPH_BYTES: usize = 60_000;

#[derive(Debug, clap::Args)]
#[group(id = "model options")]
#[command(next_help_heading = "Who decides")]
pub(super) struct Options {
    /// The model's name. The key comes from OPENAI_API_KEY or ANTHROPIC_API_KEY
    #[arg(long, value_name = "NAME", required_unless_present = "command")]
    model: Option<String>,
    /// The API that the model's endpoint speaks
    #[arg(long, value_enum, default_value = "openai")]
    provider: Provider,
    /// The endpoint [default: https://api.openai.com/v1 or https://api.anthropic.com]
    #[arg(long, value_name = "URL", value_parser = http::parse_url)]
    base_url: Option<Url>,
    /// A shell command in place of a model. Each turn it reads the state and prints a decision, as JSON
    #[arg(long, conflicts_with_all = ["model", "provider", "base_url"])]
    command: Option<String>,
}

pub(super) struct Model<'a> {
    options: &'a Options,
    web: Web,
}

impl<'a> Model<'a> {
    pub(super) fn new(options: &'a Options) -> Result<Self, HostError> {
        Ok(Self { options, web: Web::new()? })
    }

    pub(super) async fn decide(&self, state: &State<'_>) -> Result<Json, HostError> {
        let decision = async {
            match &self.options.command {
                Some(command) => run(command, state).await,
                None => self.ask(state).await,
            }
        };
        let late = |_| format!("There was no reply in {} seconds.", TIMEOUT.as_secs());
        tokio::time::timeout(TIMEOUT, decision).await.map_err(late)?
    }

    async fn ask(&self, state: &State<'_>) -> Result<Json, HostError> {
        let Options { model, provider, base_url, .. } = self.options;
        let model = model.as_deref().unwrap_or_default();
        let request =
            provider.request(&self.web.client, base_url.as_ref(), provider.key()?, model, &prompt(state));
        let reply = Reply::to(request).await?;
        let body = serde_json::from_slice(&reply.body).unwrap_or(Json::Null);
        if !reply.status.is_success() {
            let general =
                ActionError::from_response(&reply.to_response(), std::time::SystemTime::now()).message;
            let why = body["error"]["message"].as_str().unwrap_or(&general);
            return Err(format!("The model's endpoint answered with HTTP {}: {why}", reply.status).into());
        }
        Ok(provider.decision(&body).ok_or("The endpoint's reply is not in the provider's format.")?)
    }
}

/// The state without its tools, which say nothing that the graph does not.
fn prompt(state: &State<'_>) -> String {
    let mut graph = state.graph.compact();
    if graph.to_string().len() > MAX_WHOLE_GRAPH_BYTES {
        graph = select_tools(state.graph, state.task, SelectOptions::default()).compact();
    }
    let State { url, content, history, steps_left, task, observed_at, .. } = state;
    let page = json!({ "url": url, "observedAt": observed_at, "graph": graph, "content": content });
    json!({ "task": task, "page": page, "history": history, "stepsLeft": steps_left }).to_string()
}

async fn run(command: &str, state: &State<'_>) -> Result<Json, HostError> {
    let mut shell = platform::shell_command(command);
    let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    let (mut stdin, stdout) =
        child.stdin.take().zip(child.stdout.take()).ok_or("The command has no pipes.")?;
    let (input, mut printed) = (format!("{}\n", json!(state)), Vec::new());
    // A command need not read the state.
    let write = async move { stdin.write_all(input.as_bytes()).await };
    let read = async { stdout.take(MAX_DECISION_BYTES).read_to_end(&mut printed).await };
    tokio::join!(write, read).1?;
    match child.wait().await? {
        status if status.success() => Ok(decision_in(&String::from_utf8_lossy(&printed))),
        status => Err(format!("The command ended with {status}.").into()),
    }
}
