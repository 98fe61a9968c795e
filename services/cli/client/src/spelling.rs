//! How commands and their parameters are typed, for help and for messages.

use agentic_html_catalog::{self as catalog, Command, Field};
use prost_reflect::Kind;

/// Descriptions name other commands as tools, which is not how they are typed here.
pub fn with_cli_names(description: &str) -> String {
    // A path or a selector is one word, so that a name inside it stays as the user wrote it.
    let is_gap = |letter: char| letter.is_whitespace() || letter == '(';
    let pieces = description.split_inclusive(is_gap).map(|piece| {
        let word = piece.trim_end_matches(|letter| is_gap(letter) || ".,:;)".contains(letter));
        let named = catalog::commands().iter().find(|command| command.name == word.trim_matches('`'));
        match named.filter(|command| command.name.contains('_')) {
            Some(command) => format!("`{}`{}", command.words.join(" "), &piece[word.len()..]),
            None => piece.to_owned(),
        }
    });
    pieces.collect()
}

/// As in `run finish <run_id> --status <status>`.
pub fn synopsis(command: &Command) -> String {
    // These two are not `required` only because leaving them out has an error code of its own.
    let is_needed =
        |field: &Field| field.rules.required || matches!(field.name.as_str(), "patches" | "annotations");
    let is_required =
        |name: &str| command.parameters().iter().any(|field| field.name == name && is_needed(field));
    let positionals = command
        .positionals
        .iter()
        .map(|name| if is_required(name) { format!("<{name}>") } else { format!("[{name}]") });
    let flags = command
        .parameters()
        .iter()
        .filter(|field| is_needed(field) && !command.positionals.contains(&field.name))
        .map(|field| format!("--{} <{}>", flag_name(&field.name), field.name));
    command.words.iter().cloned().chain(positionals).chain(flags).collect::<Vec<_>>().join(" ")
}

pub fn type_name(field: &Field) -> String {
    let name = match field.descriptor.kind() {
        _ if field.rules.raw_json => "any JSON".to_owned(),
        Kind::Enum(values) => {
            let spellings = catalog::enum_spellings(&values).iter().map(|(_, spelling)| spelling.as_str());
            spellings.collect::<Vec<_>>().join(", ")
        }
        Kind::Message(message) => message.name().to_owned(),
        Kind::Bool => "boolean".to_owned(),
        Kind::Bytes => "base64".to_owned(),
        Kind::String => "string".to_owned(),
        _ => "number".to_owned(),
    };
    if field.descriptor.is_list() { format!("array of {name}") } else { name }
}

pub fn flag_name(parameter: &str) -> String {
    parameter.replace("Id", "-id").replace('_', "-")
}

pub fn first_sentence(description: &str) -> &str {
    description.split_once(". ").map_or(description, |(first, _)| first).trim_end_matches('.')
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tool_is_renamed_only_where_it_stands_alone() {
        assert_eq!(
            super::with_cli_names(
                "Call apply_patch (or `start_run`), not docs/apply_patch.html or #start_run."
            ),
            "Call `patch apply` (or `run start`), not docs/apply_patch.html or #start_run."
        );
    }
}
