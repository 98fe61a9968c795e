//! The command line: the catalog's commands, and the few that are about this machine.

mod generated;
#[cfg(test)]
mod surface;
mod values;

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use agentic_html_catalog::{self as catalog, ApiError};
use agentic_html_client::{
    Failure,
    call::Call,
    check,
    hosted_server::{self, HostedServer},
    skills,
    spelling::synopsis,
};
use agentic_html_proto::v1::ErrorCode;
use clap::{
    ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand,
    builder::StyledStr,
    error::{ContextKind, ContextValue, ErrorKind},
};
use clap_complete::Shell;
use serde_json::json;

use crate::{
    admin::Database,
    inspect, mcp, operate, server,
    usage::{culprit, usage_error},
};

const ABOUT: &str = "\
Point at a live page and leave notes; an agent patches exactly that.

The loop:
  agentic-html preview site                    prints a URL for a page or a folder, where a person leaves notes
  agentic-html wait                            blocks until they send some, and prints them
  agentic-html patch apply --version-id <version_id> --resolve --patches \\
      '[{\"selector\": \"h1\", \"action\": \"set_text\", \"content\": \"Hello\", \"annotation_id\": \"<id>\"}]'
  agentic-html edit record --resolve --annotation-ids <id>
                                               records an edit that another tool made

An accepted patch is written to the file, and changes no other byte of it.";

const AFTERWORD: &str = "\
Commands use the project's server, and start one in the background if need be.
Agents: `agentic-html skills get` teaches the loop, and `agentic-html mcp` serves it as tools.";

#[derive(Debug, Parser)]
#[command(name = "agentic-html", bin_name = "agentic-html", version, after_help = AFTERWORD, max_term_width = 110)]
struct Globals {
    /// Print data as JSON on stdout, or {error} on stderr
    #[arg(long, global = true, help_heading = "Global options", overrides_with = "json")]
    json: bool,
    /// The project [default: the nearest folder with .html-editor or .git, else this one]
    #[arg(
        long,
        global = true,
        env = "AGENTIC_HTML_PROJECT",
        value_name = "FOLDER",
        help_heading = "Global options"
    )]
    project: Option<PathBuf>,

    #[command(flatten)]
    remote: hosted_server::Options,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Action {
    #[command(skip)]
    Call(Call, Option<Database>),
    #[command(skip)]
    Help(StyledStr),
    /// Run the project's server in the foreground, open to local programs without a key
    Serve(Box<server::Options>),
    /// Stop the project's server. Versions and notes are kept
    Stop,
    /// Copy the project's sessions into a tenant of a hosted server's database. It stops the project's server
    MoveToTenant(server::Relocation),
    /// Upload a built site to its review on --server, and exit with 2 until that is settled. For pull requests
    Check(check::Options),
    /// Serve the commands as MCP tools on stdin and stdout
    Mcp(mcp::Options),
    /// Show what a file, a URL or a version offers to agents through Agentic Microformats
    Inspect(inspect::Options),
    /// Have a model do a task on a site that has Agentic Microformats
    Operate(Box<operate::Options>),
    /// Check the set-up, and say how to fix what is wrong
    Doctor,
    /// Read or install the guide for agents
    #[command(subcommand)]
    Skills(skills::Command),
    /// Try the whole loop on a sample site, with an agent that follows a few rules and needs no model
    Demo,
    /// Print a script that completes commands and flags in a shell
    Completions { shell: Shell },
}

#[derive(Debug)]
pub(crate) struct Invocation {
    pub(crate) action: Action,
    pub(crate) project: Option<PathBuf>,
    pub(crate) server: Option<HostedServer>,
}

/// Known before parsing, so that a usage error can be JSON too.
pub(crate) fn wants_json(words: &[OsString]) -> bool {
    words.iter().take_while(|word| *word != "--").any(|word| word == "--json")
}

fn grammar(in_full: impl Fn(&catalog::Command) -> bool) -> clap::Command {
    Action::augment_subcommands(generated::add_commands(Globals::command(), in_full))
        .about(ABOUT)
        .long_about(None)
}

fn whole_grammar() -> clap::Command {
    grammar(|_| true)
}

/// The variables that `mcp` reads, and the local server that it starts.
pub(crate) fn variables_of_mcp() -> Vec<String> {
    let grammar = grammar(|_| false);
    let commands = ["mcp", "serve"].into_iter().filter_map(|name| grammar.find_subcommand(name));
    let flags = commands.chain([&grammar]).flat_map(clap::Command::get_arguments);
    let mut names: Vec<_> = flags.filter_map(|flag| Some(flag.get_env()?.to_str()?.to_owned())).collect();
    names.sort();
    names.dedup();
    names
}

pub(crate) fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut whole_grammar(), "agentic-html", &mut script);
    // For bash, clap_complete spells the hyphen of our name in two ways, and then no subcommand matches.
    String::from_utf8_lossy(&script).replace("agentic__subcmd__html", "agentic__html")
}

pub(crate) fn parse(words: Vec<OsString>) -> Result<Invocation, Failure> {
    let words = values::attach_values(words);
    // Only a command that was typed needs its parameters and their help.
    let grammar = grammar(|command| generated::is_named(command, &words));
    let matches = match grammar.try_get_matches_from(&words) {
        Ok(matches) => matches,
        Err(error) if names_only_a_group(&error) && !wants_json(&words) => return help_for(words),
        Err(error) if error.use_stderr() => return Err(explain(&error, &words).into()),
        Err(help) => {
            return Ok(Invocation { action: Action::Help(help.render()), project: None, server: None });
        }
    };
    if matches.subcommand().is_none() {
        return help_for(words);
    }
    let action = match find_call(&matches)? {
        Some(call) => call,
        None => Action::from_arg_matches(&matches).map_err(|error| usage_error(&error))?,
    };
    Ok(Invocation {
        action,
        project: matches.get_one::<PathBuf>("project").cloned(),
        server: HostedServer::named_in(&matches)?,
    })
}

fn names_only_a_group(error: &clap::Error) -> bool {
    matches!(error.kind(), ErrorKind::MissingSubcommand | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand)
}

fn help_for(words: Vec<OsString>) -> Result<Invocation, Failure> {
    let words = words.into_iter().take_while(|word| word != "--");
    parse(words.chain(["--help".into()]).collect())
}

fn find_call(mut matches: &ArgMatches) -> Result<Option<Action>, Failure> {
    let mut path = Vec::new();
    let named = |path: &[&str]| catalog::commands().iter().find(|command| command.words == path);
    while let Some((word, inner)) = matches.subcommand() {
        // `preview page.html close` must not close whichever session was last used.
        if let Some(outer) = named(&path)
            && values::arguments(outer, matches)? != json!({})
        {
            let message = format!("`{} {word}` takes its arguments after `{word}`.", path.join(" "));
            return Err(Failure::new(ErrorCode::InvalidParams, message));
        }
        path.push(word);
        matches = inner;
    }
    let Some(command) = named(&path) else { return Ok(None) };
    let out = matches.try_get_one::<PathBuf>(generated::OUT).ok().flatten().cloned();
    let [url, bucket] = [generated::DATABASE_URL, generated::BUCKET]
        .map(|id| matches.try_get_one::<String>(id).ok().flatten().cloned());
    let mut arguments = values::arguments(command, matches)?;
    if let Some(format) = out.as_deref().and_then(|file| format_of(command, file))
        && arguments["format"].is_null()
    {
        arguments["format"] = format.into();
    }
    Ok(Some(Action::Call(Call { command, arguments, out }, url.map(|url| Database { url, bucket }))))
}

/// The format that an export's file name asks for.
fn format_of(command: &catalog::Command, file: &Path) -> Option<&'static str> {
    let formats: &[_] = match command.name.as_str() {
        "export_sketch" => &[("png", "png"), ("svg", "svg"), ("md", "markdown"), ("html", "html")],
        "export_version" => &[("zip", "zip")],
        _ => &[],
    };
    let extension = file.extension()?;
    formats.iter().find_map(|&(known, format)| extension.eq_ignore_ascii_case(known).then_some(format))
}

/// Under `--json`, an unknown flag gets the error that an unknown parameter gets through every transport.
fn explain(error: &clap::Error, words: &[OsString]) -> ApiError {
    let unknown_parameter = || {
        let flag =
            culprit(error).filter(|_| error.kind() == ErrorKind::UnknownArgument && wants_json(words))?;
        let commands = catalog::commands().iter().filter(|command| generated::is_named(command, words));
        let command = commands.max_by_key(|command| command.words.len())?;
        catalog::from_json(&command.input(), json!({ flag: null })).err()
    };
    let tool_name = || {
        let ContextValue::String(word) = error.get(ContextKind::InvalidSubcommand)? else { return None };
        let typed = synopsis(catalog::find(word).ok()?);
        Some(ApiError::new(ErrorCode::UnknownTool, format!("Here `{word}` is typed `agentic-html {typed}`.")))
    };
    unknown_parameter().or_else(tool_name).unwrap_or_else(|| usage_error(error))
}
