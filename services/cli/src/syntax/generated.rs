//! The catalog's commands as clap's.
//!
//! Clap only sorts words into parameters. Every value is text and nothing is required, because the
//! server judges them, and so a mistake gets the same error through every transport.

use std::{ffi::OsString, path::PathBuf};

use agentic_html_catalog::{self as catalog, Command, Field};
use agentic_html_client::spelling::{first_sentence, flag_name, synopsis, type_name, with_cli_names};
use clap::{Arg, ArgAction, value_parser};
use prost_reflect::Kind;

use super::values::Shape;

pub(super) const OUT: &str = "out";
pub(super) const DATABASE_URL: &str = "database-url";
pub(super) const BUCKET: &str = "bucket";

pub(super) fn add_commands(mut root: clap::Command, in_full: impl Fn(&Command) -> bool) -> clap::Command {
    for command in catalog::commands() {
        let define = |blank| if in_full(command) { define(blank, command) } else { blank };
        let about = with_cli_names(first_sentence(&command.description));
        root = match command.words.as_slice() {
            [word] => edit(root, word, |blank| define(blank.about(about))),
            [group, word] => edit(root, group, |group| edit(group, word, |blank| define(blank.about(about)))),
            [top, group, word] => edit(root, top, |top| {
                edit(top, group, |group| {
                    let group = edit(group, word, |blank| define(blank.about(about)));
                    let topic = topic(group.get_name()).to_owned();
                    group.about(topic).subcommand_required(true)
                })
            }),
            _ => root,
        };
    }
    root.mut_subcommands(|group| {
        let members: Vec<_> = group.get_subcommands().map(clap::Command::get_name).collect();
        let members = members.join(", ");
        match group.get_about().map(ToString::to_string) {
            Some(_) if members.is_empty() => group,
            Some(about) => group.about(format!("{about}, or: {members}")).disable_help_subcommand(true),
            None => {
                let about = format!("{}: {members}", topic(group.get_name()));
                group.about(about).subcommand_required(true)
            }
        }
    })
}

fn topic(group: &str) -> &str {
    match group {
        "admin" => "Tenants and keys of a hosted server",
        "key" => "API keys",
        "member" => "People who may sign in",
        "share" => "Links for outside reviewers",
        "tenant" => "Teams and their quotas",
        "webhook" => "Events sent to other programs",
        "annotations" => "The reviewer's notes",
        "assets" => "A page's stylesheets, images and other files",
        "branch" => "The latest version and the lock",
        "drafts" => "Notes that are not sent yet",
        "edit" => "Edits made with other tools",
        "microformats" => "A page's data-agent-* annotations, read by the server",
        "patch" => "Edit elements and CSS rules",
        "review" => "The review as a whole",
        "run" => "Lock a site and report progress",
        "sessions" => "The pages and sites that have been opened",
        "sketch" => "Wireframes, before there is a page",
        "relay" => "Hand a sketch over by a link",
        "versions" => "A site's history",
        other => other,
    }
}

pub(super) fn is_named(command: &Command, typed: &[OsString]) -> bool {
    let mut typed = typed.iter();
    command.words.iter().all(|word| typed.any(|typed| typed == word.as_str()))
}

/// Changes a subcommand, adding it first if need be.
fn edit(
    parent: clap::Command,
    name: &str,
    change: impl FnOnce(clap::Command) -> clap::Command,
) -> clap::Command {
    match parent.find_subcommand(name) {
        Some(_) => parent.mut_subcommand(name, change),
        None => parent.subcommand(change(clap::Command::new(name.to_owned()))),
    }
}

fn define(blank: clap::Command, command: &Command) -> clap::Command {
    let mut defined = blank
        .long_about(with_cli_names(&command.description))
        .override_usage(format!("agentic-html {} [OPTIONS]", synopsis(command)));
    for (place, name) in command.positionals.iter().enumerate() {
        let field = command.parameters().iter().find(|field| field.name == *name);
        let help = format!("{} [or: --{}]", field.map(help).unwrap_or_default(), flag_name(name));
        defined = defined.arg(Arg::new(positional_id(place)).value_name(name.clone()).help(help));
    }
    for field in command.parameters() {
        defined = defined.args(flags(field, command.positionals.contains(&field.name)));
    }
    if ["content_base64", "data_url", "napkin"]
        .iter()
        .any(|name| command.method.output().get_field_by_name(name).is_some())
    {
        let out = Arg::new(OUT).long(OUT).value_name("FILE").value_parser(value_parser!(PathBuf));
        defined = defined.arg(out.help("Write the bytes to this file, whole or not at all; - is stdout"));
    }
    if command.is_admin() {
        let url =
            Arg::new(DATABASE_URL).long(DATABASE_URL).env("AGENTIC_HTML_DATABASE_URL").hide_env_values(true);
        defined = defined
            .arg(url.value_name("URL").help("Work straight on this PostgreSQL database, as its operator"));
        let bucket = Arg::new(BUCKET).long(BUCKET).env("AGENTIC_HTML_BUCKET").hide_env_values(true);
        defined = defined
            .arg(bucket.value_name("URL").help("With --database-url: the bucket that keeps its large files"));
    }
    if command.name == "wait_for_submission" {
        let help = "Give up after this many seconds. Without it, wait until notes arrive, the review \
                    ends, or the last viewer has been gone a minute";
        defined = defined.mut_arg("timeout_s", |timeout| timeout.help(help));
    }
    defined.after_long_help(shapes(command))
}

fn flags(field: &Field, is_positional: bool) -> Vec<Arg> {
    let long = flag_name(&field.name);
    let mut flag = Arg::new(field.name.clone()).long(long.clone()).help(help(field)).hide(is_positional);
    if field.name.contains(char::is_uppercase) {
        flag = flag.visible_alias(field.name.clone());
    } else if !field.rules.alias.is_empty() {
        flag = flag.alias(field.rules.alias.replace('_', "-"));
    }
    let placeholder = match Shape::of(field) {
        Shape::Switch => {
            let off = Arg::new(negated_id(field)).long(format!("no-{long}")).action(ArgAction::SetTrue);
            let on =
                flag.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL");
            let is_on_by_default =
                field.default().map_or(field.descriptor.supports_presence(), |default| default == true);
            let off = off.help(format!("The same as --{long}=false")).hide(!is_on_by_default);
            return vec![on, off.conflicts_with(field.name.clone())];
        }
        Shape::Number => "N",
        Shape::Words => "A,B|JSON|@FILE|-",
        Shape::Structure | Shape::AnyJson => "JSON|@FILE|-",
        Shape::Page if field.name == "napkin" => "JSON|@FILE|-",
        Shape::Page => "HTML|@FILE|-",
        Shape::Bytes => "BASE64|@FILE|-",
        Shape::Word => "TEXT",
    };
    vec![flag.value_name(placeholder)]
}

fn help(field: &Field) -> String {
    let mut help = with_cli_names(&field.description());
    if field.descriptor.kind().as_enum().is_some() {
        help += &format!(" [one of: {}]", type_name(field));
    }
    if let Some(default) = field.default() {
        help += &format!(" [default: {default}]");
    }
    help
}

/// The fields of the objects that a command's JSON parameters hold.
fn shapes(command: &Command) -> String {
    let mut text = String::new();
    for parameter in command.parameters() {
        let Kind::Message(message) = parameter.descriptor.kind() else { continue };
        let shape = if parameter.descriptor.is_list() { "an array of objects" } else { "an object" };
        text += &format!("--{} is {shape} with:\n", flag_name(&parameter.name));
        for field in catalog::fields(&message) {
            let required = if field.rules.required { "; required" } else { "" };
            let description = with_cli_names(&field.description());
            text += &format!("\n{} ({}{required})\n{description}\n", field.name, type_name(field));
        }
    }
    text
}

pub(super) fn positional_id(place: usize) -> String {
    format!("positional {place}")
}

pub(super) fn negated_id(field: &Field) -> String {
    format!("no {}", field.name)
}
