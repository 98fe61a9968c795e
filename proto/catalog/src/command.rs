//! The commands, each as its RPC's options describe it.

use std::sync::LazyLock;

use agentic_html_proto::v1::{CommandOptions, ErrorCode, Role};
use prost_reflect::{MessageDescriptor, MethodDescriptor};

use crate::{
    ApiError,
    descriptors::{self, Field, comment, fields, pool},
    wording::{closest, quoted},
};

/// The gRPC service's full name.
pub const SERVICE: &str = "agentic_html.v1.AgenticHtmlService";
const STUDIO_SERVICE: &str = "agentic_html.studio.v1.StudioService";
const TOOL_PREFIX: &str = "agentic_html_";

#[derive(Debug)]
pub struct Command {
    /// As in `POST /v1/tools/<name>`.
    pub name: String,
    pub description: String,
    /// A shorter description, for MCP's list of tools.
    pub brief: Option<String>,
    pub method: MethodDescriptor,
    /// The CLI's subcommand, such as `["run", "start"]`.
    pub words: Vec<String>,
    /// The parameters that the CLI takes by position, in order.
    pub positionals: Vec<String>,
    /// The MCP profile. `None` for a command that is not an MCP tool.
    pub profile: Option<String>,
    pub role: Role,
    pub mutates: bool,
    pub destructive: bool,
    /// It always needs a browser.
    pub renders: bool,
    /// A call may stay open with nothing to do.
    pub waits: bool,
    /// The local home page's key admits to it.
    pub for_home_page: bool,
    /// A caller without a key may use it, where the relay is open to all.
    pub for_anyone: bool,
    /// It reaches hosts beyond the server.
    pub open_world: bool,
    /// The code for a session or version that does not exist.
    pub not_found: ErrorCode,
}

impl Command {
    fn of(method: MethodDescriptor) -> Option<Self> {
        let options: CommandOptions = descriptors::option(&method.options(), "command")?;
        let (positionals, words): (Vec<_>, Vec<_>) =
            options.cli.split(' ').partition(|word| word.starts_with(['<', '[']));
        Some(Self {
            name: descriptors::snake_case(method.name()),
            description: comment(&method.parent_file(), method.path()),
            words: words.into_iter().map(str::to_owned).collect(),
            positionals: positionals
                .iter()
                .map(|name| name.trim_matches(['<', '>', '[', ']']).into())
                .collect(),
            role: options.role(),
            mutates: options.mutates,
            destructive: options.destructive,
            renders: options.renders,
            waits: options.waits,
            for_home_page: options.for_home_page,
            for_anyone: options.for_anyone,
            open_world: options.open_world,
            not_found: crate::error::code_named(&options.not_found).unwrap_or(ErrorCode::VersionNotFound),
            brief: Some(options.brief).filter(|brief| !brief.is_empty()),
            profile: Some(options.profile).filter(|profile| !profile.is_empty()),
            method,
        })
    }

    pub fn input(&self) -> MessageDescriptor {
        self.method.input()
    }

    pub fn parameters(&self) -> &'static [Field] {
        fields(&self.input())
    }

    /// It is about accounts, and about no session.
    pub fn is_admin(&self) -> bool {
        self.words.first().is_some_and(|word| word == "admin")
    }

    pub fn tool_name(&self) -> String {
        // These have the names that the canvas registers through WebMCP.
        let prefix = if self.name.starts_with("napkin_") { "" } else { TOOL_PREFIX };
        format!("{prefix}{}", self.name)
    }

    /// The name as a heading: "Apply patch".
    pub fn title(&self) -> String {
        let mut title = self.name.replace('_', " ").replace("html", "HTML").replace("dom", "DOM");
        title[..1].make_ascii_uppercase();
        title
    }
}

/// Every command, in the service's order.
pub fn commands() -> &'static [Command] {
    static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| commands_of(SERVICE));
    &COMMANDS
}

/// Those that only a studio can call. No transport lists them.
pub fn studio_commands() -> &'static [Command] {
    static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| commands_of(STUDIO_SERVICE));
    &COMMANDS
}

fn commands_of(service: &str) -> Vec<Command> {
    let service = pool().get_service_by_name(service).expect("the protos define the service");
    service.methods().filter_map(Command::of).collect()
}

/// [`find`], among the studio's own commands too.
pub fn find_for_studio(name: &str) -> Result<&'static Command, ApiError> {
    studio_commands().iter().find(|command| command.name == name).map_or_else(|| find(name), Ok)
}

/// The command with this name or MCP tool name.
pub fn find(name: &str) -> Result<&'static Command, ApiError> {
    let bare = name.strip_prefix(TOOL_PREFIX).unwrap_or(name);
    commands().iter().find(|command| command.name == bare).ok_or_else(|| {
        let hint = match closest(bare, commands().iter().map(|command| command.name.as_str())) {
            Some(known) => format!("Did you mean `{known}`?"),
            None => "MCP's tools/list and GET /v1/tools list them.".to_owned(),
        };
        ApiError::new(ErrorCode::UnknownTool, format!("There is no command {}. {hint}", quoted(name)))
    })
}

/// The command whose request this is.
pub fn taking<T: prost::Name>(_request: &T) -> &'static Command {
    let command = commands().iter().find(|command| command.input().name() == T::NAME);
    command.expect("the type is a command's request")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A call that is not routed works on one node, and fails in a cluster.
    #[test]
    fn every_id_of_a_session_routes_its_call() {
        let of_no_session = [
            "frame_id",
            "frameId",
            "key_id",
            "link_id",
            "member_id",
            "tenant_id",
            "webhook_id",
            "delivery_id",
        ];
        for command in commands() {
            for field in command.parameters().iter().filter(|field| field.name.ends_with("_id")) {
                assert_ne!(
                    field.rules.routes,
                    of_no_session.contains(&&*field.name),
                    "{}.{}",
                    command.name,
                    field.name
                );
            }
        }
    }
}
