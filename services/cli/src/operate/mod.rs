//! `agentic-html operate`: a model does a task on an annotated site, and a person keeps the last word.

mod model;
mod provider;
mod reply;

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use agentic_html_client::{
    Failure, Output, http,
    render::{BAD, CAUTION, PLAIN, Text},
};
use agentic_html_microformats::{
    Control, Episode, Executor, HostError, Mode, Operator, Page, Prepared, Request, Response, State, Step,
    Task, operate,
};
use serde_json::{Value as Json, json};
use url::Url;

use self::model::Model;
use crate::site::{self, Site};

#[derive(Debug, clap::Args)]
#[command(after_help = "Actions that need confirmation are put to you at the terminal. Without one, they \
                        are refused. The exit status is 1 if there is no answer.")]
pub(crate) struct Options {
    /// The page to start from
    #[arg(value_parser = http::parse_url)]
    url: Url,
    /// What to do, in words
    #[arg(long, value_name = "TEXT")]
    task: String,
    /// The most decisions to take
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u16).range(1..))]
    max_steps: u16,
    #[command(flatten)]
    model: model::Options,
    #[command(flatten)]
    site: site::Options,
}

pub(crate) async fn run(options: &Options, output: Output) -> Result<ExitCode, Failure> {
    let unreachable = |error| site::unreachable(&options.url, &error);
    let mut task = Task::new(&options.task, options.url.as_str());
    task.max_steps = options.max_steps.into();
    let model = Model::new(&options.model).map_err(unreachable)?;
    let site = Site::new(&options.url, &options.site).map_err(unreachable)?;
    let mut agent = Agent { site, model, output, url: String::new(), steps_shown: 0 };
    let episode = operate(&mut agent, &task).await;
    agent.site.close().await;
    let episode = episode.map_err(unreachable)?;
    agent.show(&episode.steps);
    output.data(&json!(episode), |text| conclude(text, &episode))?;
    Ok(if episode.answer.is_some() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn conclude(text: &mut Text, episode: &Episode) {
    match &episode.answer {
        Some(answer) => text.block(answer),
        None if episode.exhausted => {
            text.parts(&[(BAD, "No answer: the steps ran out. --max-steps allows more.")]);
        }
        None => text.parts(&[(BAD, "No answer: the model failed.")]),
    }
}

struct Agent<'a> {
    site: Site,
    model: Model<'a>,
    output: Output,
    /// The page on which the last decision was made.
    url: String,
    steps_shown: usize,
}

impl Agent<'_> {
    fn say(&self, write: impl FnOnce(&mut Text)) {
        let mut text = Text::new(agentic_html_client::output::wants_colour(&io::stderr()));
        write(&mut text);
        self.output.status(text.as_str().trim_end());
    }

    fn show(&mut self, history: &[Step]) {
        for step in history.iter().skip(self.steps_shown).filter(|_| !self.output.json) {
            let words =
                ["type", "tool", "target", "url"].map(|key| step.action[key].as_str().unwrap_or_default());
            let [refused, error] = [&step.refused, &step.error].map(|it| it.as_deref().unwrap_or_default());
            let number = format!("{}.", step.n);
            let parts = [number.as_str()].into_iter().chain(words).map(|word| (PLAIN, word));
            self.say(|text| text.parts(&parts.chain([(CAUTION, refused), (BAD, error)]).collect::<Vec<_>>()));
        }
        self.steps_shown = history.len();
    }
}

impl Executor for Agent<'_> {
    async fn send(&mut self, request: &Request) -> Result<Response, HostError> {
        self.site.send(request).await
    }

    async fn confirm(&mut self, tool: &str, prepared: &Prepared) -> bool {
        if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return false;
        }
        self.say(|text| {
            text.block(&site::question(&self.url, tool, prepared));
            text.parts(&[(CAUTION, "Go ahead? [y/N]")]);
        });
        let answer = tokio::task::spawn_blocking(|| io::stdin().lines().next()).await;
        matches!(answer, Ok(Some(Ok(line))) if matches!(line.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    fn mode(&self) -> Mode {
        self.site.mode()
    }

    async fn drive(&mut self, control: &Control) -> Result<(), HostError> {
        self.site.drive(control).await
    }
}

impl Operator for Agent<'_> {
    async fn fetch(&mut self, url: &str) -> Result<Page, HostError> {
        self.site.fetch(url).await
    }

    async fn refresh(&mut self, url: &str) -> Result<Page, HostError> {
        self.site.refresh(url).await
    }

    async fn decide(&mut self, state: &State<'_>) -> Result<Json, HostError> {
        self.show(state.history);
        state.url.clone_into(&mut self.url);
        self.model.decide(state).await
    }
}
