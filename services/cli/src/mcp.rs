//! `agentic-html mcp`: the MCP transport on stdio, in front of the project's server.

use agentic_html_catalog::Command;
use agentic_html_client::{Client, Failure, Output, Project, http, spelling::first_sentence};
use agentic_html_mcp::{self as mcp, Dispatch, Parts, Profiles};
use agentic_html_model::new_secret;
use serde_json::{Value as Json, json};

use crate::server;

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// The profiles to offer, with commas: core, annotation, patch, version, run, microformats, sketch, or all
    #[arg(long, value_name = "PROFILES", env = "AGENTIC_HTML_TOOLS", default_value_t = Profiles::default().to_string())]
    tools: String,
    /// Print the tools and exit
    #[arg(long)]
    pub(crate) list_tools: bool,
    /// Offer the actions of this annotated site as tools, in place of the editor's
    #[arg(long, value_name = "URL", value_parser = http::parse_url)]
    pub(crate) site: Option<url::Url>,
    /// Work on this .napkin file alone, with no server. It is made if it does not exist
    #[arg(long, value_name = "FILE", conflicts_with = "site")]
    pub(crate) napkin: Option<std::path::PathBuf>,
    #[command(flatten)]
    pub(crate) site_options: Box<crate::site::Options>,
}

#[derive(Clone)]
struct Forward(Client);

impl Dispatch for Forward {
    async fn call(
        &self,
        command: &'static Command,
        arguments: Json,
        _: Option<&Parts>,
    ) -> Result<Json, Json> {
        self.0.call(command, arguments).await.map_err(|failure| failure.0)
    }
}

pub(crate) async fn serve(options: &Options, project: Project) -> Result<(), Failure> {
    let client = server::client(project, Some(new_secret()))?;
    mcp::serve_stdio(Forward(client), options.tools.parse()?).await.map_err(Failure::mcp_connection)
}

pub(crate) fn list_tools(options: &Options, output: Output) -> Result<(), Failure> {
    let profiles =
        if options.napkin.is_some() { crate::sketch::file_tools() } else { options.tools.parse()? };
    let tools: Vec<_> = profiles.commands().map(mcp::tool).collect();
    output.data(&json!({ "tools": tools }), |text| {
        text.table(
            profiles
                .commands()
                .map(|command| [command.tool_name(), first_sentence(&command.description).into()]),
        );
    })
}
