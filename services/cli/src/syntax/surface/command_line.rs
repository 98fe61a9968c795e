//! The command line as `--help` shows it.

use std::collections::BTreeSet;

use agentic_html_catalog::{self as catalog, Command};

pub(super) fn facts() -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    add_grammar(&crate::syntax::whole_grammar(), "cli", &mut facts);
    for command in catalog::commands() {
        let path = format!("cli {}", command.words.join(" "));
        let places = (1..).zip(&command.positionals);
        facts.extend(places.map(|(place, name)| format!("{path} ${place} is {name}")));

        // The reference gives these as one rule, and the parameters have facts of their own.
        let flags = parameter_flags(command, &path);
        if flags.is_subset(&facts) {
            facts.retain(|fact| !flags.contains(fact));
            facts.insert(format!("{path} has a flag for each parameter"));
        }
    }
    facts
}

fn add_grammar(command: &clap::Command, path: &str, facts: &mut BTreeSet<String>) {
    for flag in command.get_arguments().filter(|flag| !flag.is_hide_set()) {
        let variable = flag.get_env().map(|variable| format!(" {}", variable.display())).unwrap_or_default();
        facts.extend(flag.get_long().map(|long| format!("{path} --{long}{variable}")));
    }
    for inner in command.get_subcommands().filter(|inner| !inner.is_hide_set()) {
        let path = format!("{path} {}", inner.get_name());
        add_grammar(inner, &path, facts);
        facts.insert(path);
    }
}

fn parameter_flags(command: &Command, path: &str) -> BTreeSet<String> {
    let names = command.parameters().iter().map(|field| &field.name);
    let names = names.filter(|name| !command.positionals.contains(name));
    names.map(|name| format!("{path} --{}", name.replace('_', "-"))).collect()
}
