//! Whatever makes the decisions: a model behind an API, or any command.

use std::{
    process::Stdio,
    time::{Duration, SystemTime},
};

use agentic_html_client::{http, platform};
use agentic_html_microformats::{ActionError, HostError, SelectOptions, State, select_tools};
use serde_json::{Value as Json, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use url::Url;

use super::{
    provider::Provider,
    reply::{decision, decision_in},
};
use crate::site::{Reply, Retries, Web};

const TIMEOUT: Duration = Duration::from_secs(600);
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
        let (model, base_url) = (model.as_deref().unwrap_or_default(), base_url.as_ref());
        let (api, key, prompt) = (provider.api(base_url), provider.key()?, prompt(state));
        let mut retries = Retries::new(true);
        let reply = loop {
            let reply =
                Reply::to(api.request(&self.web.client, base_url, key.as_deref(), model, &prompt)).await;
            let answered = reply.as_ref().ok();
            if !(answered.is_none_or(invites_retry) && retries.wait(answered.and_then(asked_wait)).await) {
                break reply?;
            }
        };
        let body = serde_json::from_slice(&reply.body).unwrap_or(Json::Null);
        if !reply.status.is_success() {
            let general = error_in(&reply).message;
            let (status, why) =
                (reply.status.as_u16(), body["error"]["message"].as_str().unwrap_or(&general));
            let wait = asked_wait(&reply).map(|seconds| format!(" It asks for a wait of {seconds} seconds."));
            let wait = wait.unwrap_or_default();
            return Err(format!("The model's endpoint answered with HTTP {status}: {why}{wait}").into());
        }
        Ok(decision(api, &body)?)
    }
}

fn error_in(reply: &Reply) -> ActionError {
    ActionError::from_response(&reply.to_response(), SystemTime::now())
}

/// The rule of both providers' SDKs.
fn invites_retry(reply: &Reply) -> bool {
    let by_status = matches!(reply.status.as_u16(), 408 | 409 | 429 | 500..);
    let said = reply.header("x-should-retry").and_then(|word| word.parse().ok());
    !reply.status.is_success() && said.unwrap_or(by_status)
}

/// In seconds.
fn asked_wait(reply: &Reply) -> Option<f64> {
    let milliseconds = reply.header("retry-after-ms").and_then(|number| number.parse::<u32>().ok());
    milliseconds.map(|number| f64::from(number) / 1000.0).or_else(|| error_in(reply).retry_after)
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
