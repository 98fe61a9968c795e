//! Where each coding agent looks for a project's skills and MCP servers.

use jsonc_parser::{ParseOptions, cst::CstRootNode, json};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::NAME;

/// Those that we or our libraries read, besides our own and the few that Codex always passes on.
const OTHER_VARIABLES: [&str; 10] = [
    "XDG_CACHE_HOME",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "ALL_PROXY",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
];

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Agent {
    /// Claude Code
    Claude,
    Codex,
    Cursor,
    /// VS Code, with Copilot
    Vscode,
}

impl Agent {
    pub(super) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// In the project or the home folder, a sign that it is in use.
    pub(super) fn own_folder(self) -> String {
        format!(".{}", self.name())
    }

    pub(super) fn skill_folder(self) -> String {
        let skills = match self {
            Self::Claude => ".claude/skills",
            Self::Codex => ".agents/skills",
            Self::Cursor => ".cursor/skills",
            Self::Vscode => ".github/skills",
        };
        format!("{skills}/{NAME}")
    }

    pub(super) fn settings_file(self) -> &'static str {
        match self {
            Self::Claude => ".mcp.json",
            Self::Codex => ".codex/config.toml",
            Self::Cursor => ".cursor/mcp.json",
            Self::Vscode => ".vscode/mcp.json",
        }
    }

    /// Its settings with our server added. All else stays as it was written, an entry of that name included.
    /// `variables` are those that hold our settings.
    pub(super) fn with_server(self, settings: &str, variables: &[String]) -> Result<String, String> {
        let text = settings.trim_start_matches('\u{feff}');
        let edited = match self {
            Self::Claude => in_json(text, "mcpServers", &[]),
            Self::Codex => in_toml(text, variables),
            // An editor may start its servers in any folder.
            Self::Cursor => in_json(text, "mcpServers", &["--project", "${workspaceFolder}"]),
            Self::Vscode => in_json(text, "servers", &["--project", "${workspaceFolder}"]),
        };
        Ok(edited?.map_or_else(
            || settings.to_owned(),
            |edited| settings[..settings.len() - text.len()].to_owned() + &edited,
        ))
    }
}

/// `None` if the server is there already.
fn in_json(text: &str, key: &str, flags: &[&str]) -> Result<Option<String>, String> {
    let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| error.to_string())?;
    let servers = root.object_value_or_create().and_then(|settings| settings.object_value_or_create(key));
    let servers = servers.ok_or_else(|| format!("it must be an object, and so must its `{key}`"))?;
    if servers.get(NAME).is_some() {
        return Ok(None);
    }
    let args = [&["mcp"], flags].concat();
    servers.append(NAME, json!({ "type": "stdio", "command": NAME, "args": args }));
    Ok(Some(root.to_string()))
}

/// Codex gives a server only the variables that its entry names, so one that names none gains them.
fn in_toml(text: &str, variables: &[String]) -> Result<Option<String>, String> {
    let mut settings: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| error.message().to_owned())?;
    let servers = settings.entry("mcp_servers").or_insert_with(|| {
        let mut servers = Table::new();
        servers.set_implicit(true);
        servers.into()
    });
    let servers = servers.as_table_like_mut().ok_or("its `mcp_servers` must be a table")?;
    let server = servers.entry(NAME).or_insert_with(|| {
        Item::Table(Table::from_iter([("command", value(NAME)), ("args", value(Array::from_iter(["mcp"])))]))
    });
    let lacks_them =
        |server: &&mut dyn TableLike| server.contains_key("command") && !server.contains_key("env_vars");
    let Some(server) = server.as_table_like_mut().filter(lacks_them) else { return Ok(None) };
    let mut names = Array::from_iter(variables.iter().map(String::as_str).chain(OTHER_VARIABLES));
    names.iter_mut().step_by(3).for_each(|name| name.decor_mut().set_prefix("\n  "));
    names.set_trailing("\n");
    server.insert("env_vars", value(names));
    Ok(Some(settings.to_string()))
}
