//! The guide that teaches an agent the loop. Its references are written from the catalog, so they
//! describe the binary that prints them.

use std::fs;

use agentic_html_gateway::{
    ApiError,
    catalog::{self, Field},
};
use agentic_html_proto::v1::ErrorCode;
use prost_reflect::{Kind, MessageDescriptor};
use serde_json::json;

use crate::{
    failure::Failure,
    files,
    output::Output,
    platform,
    server::VERSION,
    syntax::{synopsis, type_name},
};

const NAME: &str = "agentic-html";
const GUIDE: &str = include_str!("../skill/SKILL.md");

struct Page {
    name: &'static str,
    path: &'static str,
    write: fn() -> String,
}

const PAGES: [Page; 4] = [
    Page { name: NAME, path: "SKILL.md", write: || GUIDE.to_owned() },
    Page { name: "commands", path: "references/commands.md", write: commands },
    Page { name: "troubleshooting", path: "references/troubleshooting.md", write: error_codes },
    Page {
        name: "transports",
        path: "references/transports.md",
        write: || include_str!("../skill/references/transports.md").to_owned(),
    },
];

#[derive(Debug, clap::Subcommand)]
#[command(arg_required_else_help = false)]
pub(crate) enum Command {
    /// List the guide and its references
    List,
    /// Print the guide, or one of its references
    Get {
        /// A name or file from `skills list`
        #[arg(default_value = NAME)]
        name: String,
    },
    /// Write the guide to your cache folder and print where, to copy or link into an agent's skills
    Path {
        #[arg(hide = true, value_parser = [NAME])]
        name: Option<String>,
    },
}

pub(crate) fn run(command: &Command, output: Output) -> Result<(), Failure> {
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
        Command::Path { .. } => {
            let cache = platform::cache_folder()
                .ok_or_else(|| Failure::new(ErrorCode::FileNotAccessible, "Set HOME or XDG_CACHE_HOME."))?;
            let folder = cache.join(NAME).join("skills").join(NAME);
            fs::create_dir_all(folder.join("references"))
                .map_err(|error| Failure::io(&format!("make {}", folder.display()), &error))?;
            for page in PAGES {
                files::write_atomically(&folder.join(page.path), (page.write)().as_bytes())?;
            }
            let path = folder.to_string_lossy();
            output.data(&json!({ "name": NAME, "path": path }), |text| text.line(&path))
        }
    }
}

fn commands() -> String {
    let mut page = format!(
        "# Commands of agentic-html {VERSION}\n\nOver HTTP a command is `POST /v1/tools/<name>`, and over MCP it \
         is `agentic_html_<name>`, but `napkin_*` has no prefix. On the command line each parameter is a flag in kebab case.\n"
    );
    let mut objects = Vec::new();
    for command in catalog::commands() {
        let returned: Vec<_> =
            catalog::fields(&command.method.output()).iter().map(|field| &*field.name).collect();
        let availability = if command.profile.is_some() { "" } else { " It is not an MCP tool." };
        page += &format!("\n## {}\n\n`agentic-html {}`\n\n", command.name, synopsis(command));
        page += &format!("{}{availability}\n\n", command.description);
        page += &table(command.parameters(), &mut objects);
        page += &format!("\nReturns `{}`.\n", returned.join("`, `"));
    }
    page += "\n# Objects\n";
    // Writing one object's table may name more.
    let mut written = 0;
    while let Some(object) = objects.get(written).cloned() {
        page += &format!("\n## {}\n\n{}", object.name(), table(catalog::fields(&object), &mut objects));
        written += 1;
    }
    page
}

/// Adds to `objects` those that the fields hold.
fn table(fields: &[Field], objects: &mut Vec<MessageDescriptor>) -> String {
    let mut table = "| Name | Type | Default | Meaning |\n|---|---|---|---|\n".to_owned();
    for field in fields {
        let default = if field.rules.required { "required" } else { &field.rules.default };
        table +=
            &format!("| `{}` | {} | {default} | {} |\n", field.name, type_name(field), field.description());
        if let Kind::Message(object) = field.descriptor.kind()
            && !objects.contains(&object)
        {
            objects.push(object);
        }
    }
    table
}

fn error_codes() -> String {
    let mut page = "# Error codes\n\nAn error is `{code, message, details?, retryable?}`, and its message says what \
                    to do next. `agentic-html doctor` checks the set-up.\n\n| Code | HTTP | Meaning |\n|---|---|---|\n"
        .to_owned();
    let codes =
        catalog::pool().get_enum_by_name("agentic_html.v1.ErrorCode").expect("the protos define ErrorCode");
    let file = codes.parent_file();
    let comments = file.file_descriptor_proto().source_code_info.iter().flat_map(|info| &info.location);
    for (number, name) in catalog::enum_spellings(&codes) {
        let (Some(value), Ok(code)) = (codes.get_value(*number), ErrorCode::try_from(*number)) else {
            continue;
        };
        let comment = comments.clone().find(|location| location.path == value.path());
        let meaning: Vec<_> =
            comment.iter().flat_map(|at| at.leading_comments().split_whitespace()).collect();
        page +=
            &format!("| `{name}` | {} | {} |\n", ApiError::new(code, "").http_status(), meaning.join(" "));
    }
    page
}
