//! Sketches on this machine: the server's flags for them, and an MCP session on one file.

mod file;

use agentic_html_browser::AllowList;
use agentic_html_gateway::SketchSettings;

pub(crate) use self::file::{file_tools, serve_file};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Sketches")]
#[group(id = "sketches")]
pub(crate) struct Options {
    /// The hosts whose pages a hosted or public server captures into sketches [default: none]
    #[arg(long, env = "AGENTIC_HTML_CAPTURE_ALLOW", value_name = "HOST,…|none")]
    capture_allow: Option<AllowList>,
    /// Let anyone send to a hosted server's relay, and read a link, without a key
    #[arg(long, env = "AGENTIC_HTML_ANONYMOUS_RELAY", value_parser = clap::builder::BoolishValueParser::new())]
    anonymous_relay: bool,
}

impl Options {
    pub(crate) fn settings(&self) -> SketchSettings {
        SketchSettings {
            capture_allow: self.capture_allow.clone().unwrap_or_default(),
            anonymous_relay: self.anonymous_relay,
        }
    }
}
