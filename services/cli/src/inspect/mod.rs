//! `agentic-html inspect`: what a file, a URL or a stored version offers to agents.

mod report;
mod source;

use std::process::ExitCode;

use agentic_html_catalog::ApiError;
use agentic_html_client::{Failure, Output, Project};
use agentic_html_gateway::{CallError, inspection};
use agentic_html_microformats::{Level, to_json_pretty, validate};
use agentic_html_proto::v1::{ErrorCode, View};
use serde_json::Value as Json;

use self::{report::Report, source::Source};

/// Leaves 1 to mean that the page was read and has errors.
const UNREADABLE: u8 = 2;

#[derive(Debug, clap::Args)]
#[command(after_help = "Without a view, prints a report. The exit status is 1 if the report, --graph, \
                        --compact or --validate finds errors, and 2 if the page cannot be read.")]
pub(crate) struct Options {
    /// A file, an http or https URL, or a version id
    target: Option<String>,
    /// A task, in words. Resources that it is clearly not about are left out of graphs and tool lists
    #[arg(long, value_name = "TEXT")]
    intent: Option<String>,
    /// Where the page is served from [default: a URL's own, after redirects]
    #[arg(long, value_name = "URL")]
    origin: Option<String>,
    /// Title, authors, dates and outline, each with its source
    #[arg(long, help_heading = "Views")]
    content: bool,
    /// The actions as WebMCP tool descriptors
    #[arg(long, help_heading = "Views")]
    webmcp: bool,
    /// Resources, actions and metadata
    #[arg(long, help_heading = "Views")]
    graph: bool,
    /// The graph, with repeated actions written once
    #[arg(long, help_heading = "Views")]
    compact: bool,
    /// Mistakes in the annotations
    #[arg(long, help_heading = "Views")]
    validate: bool,
    /// The actions as OpenAI functions
    #[arg(long, help_heading = "Views")]
    openai: bool,
    /// The actions as Anthropic tools
    #[arg(long, help_heading = "Views")]
    anthropic: bool,
    /// The actions as MCP tools
    #[arg(long, help_heading = "Views")]
    mcp: bool,
}

impl Options {
    fn view(&self) -> Option<View> {
        let views = [
            (self.content, View::Content),
            (self.webmcp, View::Webmcp),
            (self.graph, View::Graph),
            (self.compact, View::Compact),
            (self.validate, View::Validate),
            (self.openai, View::Openai),
            (self.anthropic, View::Anthropic),
            (self.mcp, View::Mcp),
        ];
        views.into_iter().find_map(|(is_asked_for, view)| is_asked_for.then_some(view))
    }
}

pub(crate) async fn run(options: &Options, project: Result<Project, Failure>, output: Output) -> ExitCode {
    inspect(options, project, output).await.unwrap_or_else(|failure| {
        output.failure(&failure);
        ExitCode::from(UNREADABLE)
    })
}

async fn inspect(
    options: &Options,
    project: Result<Project, Failure>,
    output: Output,
) -> Result<ExitCode, Failure> {
    let usage =
        "There is nothing to inspect.\n\nUsage: agentic-html inspect <file, URL or version_id> [OPTIONS]";
    let target = options.target.as_deref().ok_or_else(|| Failure::new(ErrorCode::InvalidParams, usage))?;
    options.origin.as_deref().map(inspection::check_origin).transpose().map_err(ApiError::from)?;
    let source = output.with_progress("Reading the page", Source::load(target, project)).await?;
    let origin = options.origin.as_deref().or(source.url.as_deref());
    let issues = match options.view() {
        None | Some(View::Graph | View::Compact | View::Validate) => {
            validate(&source.page, origin).map_err(CallError::from).map_err(ApiError::from)?
        }
        Some(_) => Vec::new(),
    };
    if let Some(view) = options.view() {
        let (data, selection) = inspection::view(&source.page, view, options.intent.as_deref(), origin)
            .map_err(ApiError::from)?;
        if let Some(selection) = selection {
            output.status(&selection.reason);
        }
        match view {
            _ if output.json => print(&data, output),
            View::Content => output.data(&data, |text| report::content(text, &data)),
            View::Webmcp => output.data(&data, |text| report::tools(text, &data)),
            View::Validate => output.data(&data, |text| report::issues(text, &issues)),
            _ => print(&data, output),
        }?;
    } else {
        let report = Report::new(target, &source, &issues).map_err(ApiError::from)?;
        output.data(&report.to_json(), |text| report.describe(text))?;
    }
    let has_errors = issues.iter().any(|issue| issue.level == Level::Error);
    Ok(if has_errors { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn print(data: &Json, output: Output) -> Result<(), Failure> {
    let text = to_json_pretty(data).expect("a JSON value can be written as JSON") + "\n";
    output.document(text.as_bytes())
}
