//! The skill that teaches an agent the loop.

mod agents;
mod install;
mod references;
mod script;

use agentic_html_catalog::ApiError;
use agentic_html_proto::v1::ErrorCode;
use serde_json::json;

pub use self::script::installer;
use crate::{failure::Failure, files, output::Output, platform, project::Project};

const NAME: &str = "agentic-html";
const GUIDE: &str = include_str!("../../../skill/SKILL.md");

struct Page {
    name: &'static str,
    path: &'static str,
    write: fn() -> String,
}

const PAGES: [Page; 7] = [
    Page { name: NAME, path: "SKILL.md", write: || GUIDE.to_owned() },
    Page { name: "commands", path: "references/commands.md", write: references::commands },
    Page { name: "troubleshooting", path: "references/troubleshooting.md", write: references::error_codes },
    Page {
        name: "transports",
        path: "references/transports.md",
        write: || include_str!("../../../skill/references/transports.md").to_owned(),
    },
    Page {
        name: "microformats",
        path: "references/microformats.md",
        write: || include_str!("../../../skill/references/microformats.md").to_owned(),
    },
    Page {
        name: "relay",
        path: "scripts/relay.sh",
        write: || include_str!("../../../skill/scripts/relay.sh").to_owned(),
    },
    Page {
        name: "codex",
        path: "agents/openai.yaml",
        write: || include_str!("../../../skill/agents/openai.yaml").to_owned(),
    },
];

#[derive(Debug, clap::Subcommand)]
#[command(arg_required_else_help = false)]
pub enum Command {
    /// List the guide and its references
    List,
    /// Print the guide, or one of its references
    Get {
        /// A name or file from `skills list`
        #[arg(default_value = NAME)]
        name: String,
    },
    /// Set up the skill and the MCP server in this project, for Claude Code, Codex, Cursor or VS Code
    Install(install::Options),
    /// Write the guide to your cache folder and print where, to copy or link into an agent's skills
    Path {
        #[arg(hide = true, value_parser = [NAME])]
        name: Option<String>,
    },
}

/// `variables` are those that hold the settings of `mcp`, and of the server that it starts.
pub fn run(
    command: &Command,
    project: impl FnOnce() -> Result<Project, Failure>,
    variables: &[String],
    output: Output,
) -> Result<(), Failure> {
    match command {
        Command::List => {
            let description = GUIDE.lines().find_map(|line| line.strip_prefix("description: "));
            let skill =
                json!({ "name": NAME, "description": description, "files": PAGES.map(|page| page.path) });
            output.data(&json!({ "skills": [skill] }), |text| {
                text.table(PAGES.iter().map(|page| [page.name.to_owned(), page.path.to_owned()]));
            })
        }
        Command::Get { name } => {
            let page = PAGES.iter().find(|page| page.name == name || page.path == name).ok_or_else(|| {
                ApiError::invalid(
                    "name",
                    format!("must be one of: {}", PAGES.map(|page| page.name).join(", ")),
                )
            })?;
            let content = (page.write)();
            output.data(&json!({ "name": page.name, "content": content }), |text| text.block(&content))
        }
        Command::Install(options) => install::run(options, &project()?, variables, output),
        Command::Path { .. } => {
            let cache = platform::cache_folder()
                .ok_or_else(|| Failure::new(ErrorCode::FileNotAccessible, "Set HOME or XDG_CACHE_HOME."))?;
            let folder = cache.join(NAME).join("skills").join(NAME);
            for page in PAGES {
                files::write_in_new_folders(&folder.join(page.path), (page.write)().as_bytes())?;
            }
            let path = folder.to_string_lossy();
            output.data(&json!({ "name": NAME, "path": path }), |text| text.line(&path))
        }
    }
}
