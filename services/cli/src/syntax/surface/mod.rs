//! Guards what programs rely on. Each line of `tests/released/surface.txt` is a fact that must stay true.

mod libraries;

use std::{collections::BTreeSet, fs};

use agentic_html_gateway::{
    ApiError,
    catalog::{self, Command},
};
use agentic_html_proto::v1::ErrorCode;
use prost_reflect::MessageDescriptor;

const BASELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/released/surface.txt");

fn of_command(command: &Command) -> Vec<String> {
    let method = &command.method;
    let rpc = format!(
        "command {} rpc {}({}) {}",
        command.name,
        method.name(),
        method.input().name(),
        method.output().name()
    );
    let tool = command
        .profile
        .iter()
        .map(|profile| format!("command {} tool {} in {profile}", command.name, command.tool_name()));
    let places = (1..)
        .zip(&command.positionals)
        .map(|(place, name)| format!("cli {} ${place} is {name}", command.words.join(" ")));
    let role = format!("command {} needs {}", command.name, command.role.as_str_name());
    [rpc, role].into_iter().chain(tool).chain(places).collect()
}

fn of_message(message: &MessageDescriptor) -> Vec<String> {
    let mut facts = vec![format!("message {}", message.name())];
    for field in catalog::fields(message) {
        let (proto, rules) = (field.descriptor.field_descriptor_proto(), &field.rules);
        let kind = proto
            .type_name
            .as_deref()
            .and_then(|name| name.rsplit('.').next())
            .unwrap_or(proto.r#type().as_str_name());
        let count = [("repeated ", field.descriptor.is_list()), ("optional ", proto.proto3_optional())];
        let count: String = count.iter().filter(|(_, holds)| *holds).map(|(word, _)| *word).collect();
        let subject = format!("message {} field {}", message.name(), field.name);
        facts.push(format!("{subject} is {count}{kind} {} = {}", proto.name(), proto.number()));
        facts.extend((!rules.alias.is_empty()).then(|| format!("{subject} alias {}", rules.alias)));
        facts.extend(field.default().map(|default| format!("{subject} default {default}")));
        facts.extend(rules.min.map(|min| format!("{subject} takes {min} or more")));
        facts.extend(rules.max.map(|max| format!("{subject} takes {max} or less")));
        facts.extend(rules.required.then(|| format!("{subject} required")));
    }
    facts
}

fn error_statuses() -> Vec<String> {
    let codes = catalog::pool().get_enum_by_name("agentic_html.v1.ErrorCode").unwrap();
    let statuses = catalog::enum_spellings(&codes).iter().map(|(number, spelling)| {
        let error = ApiError::new(ErrorCode::try_from(*number).unwrap(), "");
        let http = error.http_status();
        format!("error {spelling} is HTTP {http} and gRPC {:?}", tonic::Status::from(error).code())
    });
    statuses.collect()
}

fn of_grammar(command: &clap::Command, path: &str, facts: &mut BTreeSet<String>) {
    for flag in command.get_arguments().filter(|flag| !flag.is_hide_set()) {
        let variable = flag.get_env().map(|variable| format!(" {}", variable.display())).unwrap_or_default();
        facts.extend(flag.get_long().map(|long| format!("{path} --{long}{variable}")));
    }
    for inner in command.get_subcommands() {
        let path = format!("{path} {}", inner.get_name());
        of_grammar(inner, &path, facts);
        facts.insert(path);
    }
}

fn surface() -> BTreeSet<String> {
    let is_ours = |package: &str| package == "agentic_html.v1";
    let mut facts: BTreeSet<_> = catalog::commands().iter().flat_map(of_command).collect();
    facts.extend(
        catalog::pool().all_messages().filter(|it| is_ours(it.package_name())).flat_map(|it| of_message(&it)),
    );
    for values in catalog::pool().all_enums().filter(|it| is_ours(it.package_name())) {
        let spellings = catalog::enum_spellings(&values).iter();
        facts.extend(
            spellings.map(|(number, spelling)| format!("enum {} {spelling} = {number}", values.name())),
        );
    }
    facts.extend(error_statuses());
    facts.extend(libraries::facts());
    of_grammar(&super::whole_grammar(), "cli", &mut facts);
    facts
}

/// A promise that no longer holds, or a new demand on a message that callers already send.
fn breaks<'a>(released: &BTreeSet<&'a str>, now: &BTreeSet<&'a str>) -> Vec<&'a str> {
    let is_demand = |fact: &str| fact.ends_with(" required");
    let is_old =
        |fact: &str| fact.split_once(" field ").is_some_and(|(message, _)| released.contains(message));
    let withdrawn = released.difference(now).filter(|fact| !is_demand(fact));
    withdrawn
        .chain(now.difference(released).filter(|fact| is_demand(fact) && is_old(fact)))
        .copied()
        .collect()
}

#[test]
fn what_was_released_still_holds_and_what_is_new_is_recorded() {
    let (baseline, surface) = (fs::read_to_string(BASELINE).unwrap(), surface());
    let (released, now) = (baseline.lines().collect(), surface.iter().map(String::as_str).collect());
    assert_eq!(breaks(&released, &now), [""; 0], "these would break programs written for an earlier release");
    if std::env::var_os("AGENTIC_HTML_RECORD").is_some() {
        return fs::write(BASELINE, now.iter().flat_map(|fact| [fact, "\n"]).collect::<String>()).unwrap();
    }
    let added: Vec<_> = now.difference(&released).collect();
    assert!(
        added.is_empty(),
        "if these are meant to be public for good, run with AGENTIC_HTML_RECORD=1: {added:#?}"
    );
}

#[test]
fn a_removal_and_a_new_demand_are_breaks_but_an_addition_is_not() {
    let released =
        BTreeSet::from(["message A", "message A field x is B x = 1", "message A field x required"]);
    let now = BTreeSet::from([
        "message A",
        "message A field y required",
        "message C",
        "message C field z required",
    ]);
    assert_eq!(breaks(&released, &now), ["message A field x is B x = 1", "message A field y required"]);
}
